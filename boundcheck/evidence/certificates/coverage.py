"""Which claims a certificate can cover. Whatever is not known here by name is refused."""

from dataclasses import fields
from typing import Any, NamedTuple

from boundcheck.claims import algorithms, quantities
from boundcheck.claims import assumptions as a
from boundcheck.claims.claim import Claim
from boundcheck.claims.kinds.one_step import TwoPoints
from boundcheck.claims.quantities import Mode
from boundcheck.evidence.certificates.signs import Unproved


class Needs(NamedTuple):
    """A quantity is at most the sum of a stability term and an optimization term."""

    stability: bool
    optimization: bool
    of_mean: bool = False  # the argument for this holds in expectation only


NEEDS = {
    quantities.ArgumentStability: Needs(True, False),
    quantities.UniformStability: Needs(True, False),
    quantities.WeakStability: Needs(True, False, of_mean=True),
    quantities.GeneralizationGap: Needs(True, False, of_mean=True),
    quantities.WeakPDGeneralization: Needs(True, False, of_mean=True),
    quantities.OptimizationError: Needs(False, True),
    quantities.DualityGap: Needs(False, True),
    quantities.WeakPDEmpiricalRisk: Needs(False, True, of_mean=True),
    quantities.ExcessRisk: Needs(True, True, of_mean=True),
    quantities.PrimalGeneralization: Needs(True, False, of_mean=True),
    quantities.ExcessPrimalRisk: Needs(True, True, of_mean=True),
    quantities.WeakPDRisk: Needs(True, True, of_mean=True),
}
PLAIN_ALGORITHMS = [getattr(algorithms, name) for name in ("SGD", "GD", "SGDA", "GDA", "PPM", "ERM", "ESP")]
_RULES = [
    *(algorithms.HeavyBall, algorithms.Nesterov, algorithms.Extragradient, algorithms.OGDA, algorithms.AGDA),
    *(algorithms.StochasticHeavyBall, algorithms.StochasticNesterov, algorithms.StochasticExtragradient),
    *(algorithms.StochasticOGDA, algorithms.Custom),
]
_ASSUMPTIONS = [
    *(a.Convex, a.ConvexConcave, a.StronglyConvex, a.StronglyConcave, a.WeaklyConvexConcave, a.Lipschitz, a.Smooth),
    *(a.Bounded, a.Nonnegative, a.RadiusW, a.RadiusV, a.Unconstrained),
    *(a.EmpiricalConvex, a.EmpiricalConvexConcave, a.EmpiricalStronglyConvex, a.EmpiricalStronglyConcave),
    *(a.PopulationConvex, a.PopulationConvexConcave, a.PopulationStronglyConvex, a.PopulationStronglyConcave),
]
_FIELDS = {
    *("momentum", "rule", "parameters", "batch", "sampling", "same_draw", "step_v"),
    *("id", "title", "source", "note", "bound", "where", "mode", "integers", "sequences", "varying", "derivation"),
    *("assume", "value", "algorithm", "step", "output", "regularizer", "quantity", "two_sided", "minimax"),
}


def recognise(claim: Any) -> None:
    """A field that is not known here must have its default, so a claim that gains a new meaning is refused."""
    if type(claim) is TwoPoints:
        parts: list[tuple[Any, Any]] = [(claim, [TwoPoints])]
        if any(claim.reads_instance(entry.expression) for entry in claim.entries if entry.key == "where"):
            raise Unproved("no certificate covers a side condition on the two points")
    elif type(claim) is Claim:
        parts = [(claim, [Claim]), (claim.algorithm, PLAIN_ALGORITHMS + _RULES), (claim.quantity, NEEDS)]
    else:
        raise Unproved("no certificate covers this kind of statement")
    for part, kinds in [*parts, *((each, _ASSUMPTIONS) for each in claim.assume)]:
        if type(part) not in kinds:
            raise Unproved(f"no certificate covers {type(part).__name__}")
        for field in fields(part):
            if field.name not in _FIELDS and getattr(part, field.name) != field.default:
                raise Unproved(f"no certificate covers a claim that sets {field.name!r}")
    if type(claim) is Claim and NEEDS[type(claim.quantity)].of_mean and claim.mode is not Mode.EXPECTATION:
        raise Unproved(f"certificates cover {claim.quantity.name!r} in expectation only")
    if claim.assumes(a.Unconstrained) and (
        claim.assumes(a.RadiusW, a.RadiusV)
        or (claim.assumes(a.StronglyConvex, a.StronglyConcave) and claim.assumes(a.Lipschitz, a.Bounded))
    ):
        raise Unproved("nothing meets the assumptions")
