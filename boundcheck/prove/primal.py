"""Instances from the primal of a semidefinite program. A game gets one program for each player, and no coupling."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice, product
from math import hypot

import numpy as np
import sympy

from boundcheck.arithmetic import arrays
from boundcheck.arithmetic.real import Real, precision
from boundcheck.claims import quantities
from boundcheck.claims.statement import Statement
from boundcheck.claims.symbols import Condition, T, delta, n
from boundcheck.errors import BoundcheckError, NoWitness
from boundcheck.evidence.answers import Answers
from boundcheck.evidence.certificates.algebra import is_tame
from boundcheck.evidence.certificates.checking import PRECISION, at, is_possible
from boundcheck.evidence.certificates.model import Constants
from boundcheck.evidence.certificates.runs import MAX_UPDATES, Scaled
from boundcheck.evidence.certificates.setting import Setting
from boundcheck.evidence.certificates.signs import Unproved
from boundcheck.evidence.certificates.sizes import MAX_DRAWS, Fixed
from boundcheck.evidence.replay import examine
from boundcheck.evidence.witness import Witness
from boundcheck.measure.case import Engine
from boundcheck.measure.runs import run_reference
from boundcheck.problems.instance import Instance
from boundcheck.problems.problem import Block, Problem, V
from boundcheck.prove.attainable import Law, Side, laws
from boundcheck.prove.hills import has_hill, hill
from boundcheck.prove.interpolation import Interpolant
from boundcheck.prove.sdp import Sdp
from boundcheck.prove.sharpening import at_most, is_resolved, sharpenings
from boundcheck.prove.sizes import typical_length

SLACKS = (1e-6, 3e-5)  # in every inequality, which keeps the iterates off the kinks of a loss that is not smooth
HORIZONS = 3  # that are tried where the claim leaves T free
MAX_VECTORS = 63  # in the basis of a program
MAX_VECTORS_UNASKED = 26  # at a horizon that the claim does not fix

_QUANTITIES = (
    *(quantities.ArgumentStability, quantities.UniformStability, quantities.WeakStability),
    *(quantities.OptimizationError, quantities.DualityGap),
)
_COARSE = 1e-5  # the eigenvalues that a smooth instance can usually do without
_INSIDE = Fraction(1, 10**5)  # the share by which sizes stay below their limits, for the solver's errors
_ROUNDING = Fraction(1, 10**10)  # and curvatures within theirs

Values = dict[str, sympy.Expr]


def fixes_horizon(claim: Statement) -> bool:
    """Whether `where` leaves T one value, small enough for a semidefinite program to settle the claim."""
    with suppress(BoundcheckError):
        return bool(_sizes(claim)) and (horizon := Setting(claim)(T).fraction) is not None and horizon <= MAX_UPDATES
    return False


def worst_cases(claim: Statement) -> Iterator[tuple[Values, Instance]]:
    """Admissible cases that exceed the bound in floats, at most one for each size. Only replay gives a verdict."""
    with suppress(BoundcheckError):
        for fixed in _sizes(claim):
            found = None
            with suppress(BoundcheckError, ArithmeticError), precision(PRECISION):  # a constant may be 0
                values = _values(at(claim, fixed))
                found = next(filter(partial(_exceeds, claim, values), _candidates(claim, values, fixed)), None)
            if found is not None:
                yield values, found


def _exceeds(claim: Statement, values: Values, instance: Instance) -> bool:
    with suppress(NoWitness):
        return examine(Witness(claim, values, instance), engine=Engine(run_reference, Answers())).violates
    return False


def _sizes(claim: Statement) -> list[Fixed]:
    setting = Setting(claim)
    if type(getattr(claim, "quantity", None)) not in _QUANTITIES or claim.rate is not None or claim.sequences:
        return []
    if setting.unrolled or (setting.constants.lipschitz is None and any(x is None for x in setting.constants.radii)):
        return []

    def possible(symbol: sympy.Symbol, values: range | tuple[int, ...]) -> Iterator[Fixed]:
        if symbol in setting.algebra.definitions:
            return iter([()])
        return (fixed for value in values if is_possible(claim, fixed := ((symbol.name, value),)))

    samples = (100, 10, 2, 1) if setting.needs.stability and not setting.program.draws else (1, 2, 10, 100)
    horizons = list(islice(possible(T, (2, 4, 6, 1, 3, 5, *range(7, MAX_UPDATES + 1))), HORIZONS))
    return [(*size, *horizon) for size in islice(possible(n, samples), 1) for horizon in horizons]


def _candidates(claim: Statement, values: Values, fixed: Fixed) -> Iterator[Instance]:
    """The simpler first: those with no active projection."""
    setting = Setting(claim, tuple(Condition(claim.symbols[name], "==", value) for name, value in values.items()))
    scaled, bound = Scaled(setting, setting.algebra.one, setting.algebra.one), setting(claim.bound).real
    branches = setting.needs.stability and setting.stochastic
    if bound is None or not scaled.sizes or (branches and len(scaled.sizes) > MAX_DRAWS):
        return
    players, size = range(len(scaled.constants.moduli)), int(values["n"])
    examples = [_examples(setting, player) for player in players]
    if has_hill(scaled):
        yield _instance([hill(scaled, player, examples[player]) for player in players], size)
    if any(x == 0 for x in (setting.constants.lipschitz, *setting.constants.radii)):
        return  # a player cannot move, so its program has the value 0, which no sharpening resolves
    limit = MAX_VECTORS_UNASKED if "T" in dict(fixed) else MAX_VECTORS
    combine = hypot if isinstance(setting.claim.quantity, quantities.ArgumentStability) else lambda *x: sum(x)

    def may_exceed(sides: list[Interpolant]) -> bool:
        return combine(*(at_most(side.solution) for side in sides)) > float(bound)

    for law, projected in product(laws(scaled), (False, True)[: 1 + scaled.constants.constrained]):
        classes = [_class(scaled, player, projected) for player in players]
        for slack in SLACKS if scaled.constants.smooth is None else (0,):
            series = {repr(x): _solutions(scaled, x, law, slack, limit) for x in classes}  # equal classes share one
            if (sides := _resolved([series[repr(x)] for x in classes], may_exceed)) is None:
                continue
            if not may_exceed(sides):
                break
            flattened = [] if slack else [[replace(side, cut=_COARSE) for side in sides]]
            for each in (*flattened, sides):
                blocks = [side.block(names) for side, names in zip(each, examples, strict=True)]
                yield _instance(blocks, size, *(x for side in each if (x := side.comparator) is not None))


def _values(setting: Setting) -> Values:
    """Symbols that no equality defines are 1, or a half for δ."""
    defined = setting.algebra.definitions
    known = {x: sympy.S.Half if x == delta else sympy.S.One for x in setting.claim.symbols.values() if x not in defined}
    for symbol, value in reversed(defined.items()):
        if not is_tame(value):
            raise Unproved(f"{symbol} may be too large to work out")
        known[symbol] = value.xreplace(known)
    return {symbol.name: value for symbol, value in known.items()}


def _class(scaled: Scaled, block: int, projected: bool) -> Constants:
    """Just inside the claim's. With no Lipschitz constant, a generous one keeps the gradients finite."""
    given, length = scaled.constants, typical_length(scaled)
    modulus, smooth, radius = given.moduli[block], given.smooth, given.radii[block]
    if modulus is None or (modulus < 0 and not given.constrained and given.lipschitz is not None):
        modulus = Real(0)
    generous = 4 * length * max(1 / float(min(scaled.sizes, key=float)), 0 if smooth is None else float(smooth))
    return Constants(
        moduli=(modulus + abs(modulus) * _ROUNDING,),
        smooth=None if smooth is None else smooth * (1 - _ROUNDING),
        lipschitz=Real(generous) if given.lipschitz is None else given.lipschitz * (1 - _INSIDE),
        radii=(None if radius is None else radius * (1 - _INSIDE),),
        constrained=projected,
    )


def _solutions(scaled: Scaled, constants: Constants, law: Law, slack: float, limit: int) -> Iterator[Interpolant]:
    """Of one player's program, each sharper than the last."""
    side = Side(scaled, constants, law)
    if len(side.model.basis) > limit or (constants.smooth is not None and not side.model.interpolates):
        return
    for sdp in sharpenings(Sdp(side.model, side.objective, typical_length(scaled))):
        if (solution := sdp.solve(slack=slack)) is not None:
            yield Interpolant(side, sdp, solution)


def _resolved(
    players: list[Iterator[Interpolant]], may_exceed: Callable[[list[Interpolant]], bool]
) -> list[Interpolant] | None:
    """A solution for each player. Sharpening is slow, so it also stops once the bound is out of reach."""
    latest: dict[Iterator[Interpolant], Interpolant] = {}
    while vague := [x for x in dict.fromkeys(players) if x not in latest or not is_resolved(latest[x].solution)]:
        if latest and not may_exceed([latest[x] for x in players]):
            break
        for solutions in vague:
            if (sharper := next(solutions, None)) is None:
                return None
            latest[solutions] = sharper
    return [latest[x] for x in players]


def _examples(setting: Setting, player: int) -> tuple[str, ...]:
    """The loss subtracts the second player's side, so there a uniform stability has f and f′ the other way round."""
    if not setting.needs.stability:
        return ("F",)
    is_subtracted = player == V and isinstance(setting.claim.quantity, quantities.UniformStability)
    return ("h", "f'", "f", "test") if is_subtracted else ("h", "f", "f'", "test")


def _instance(blocks: list[Block], size: int, *comparators: np.ndarray) -> Instance:
    if comparators:
        instance = Instance(Problem(tuple(blocks)), counts=(size,), comparator=np.concatenate(comparators))
    else:
        instance = Instance(Problem(tuple(blocks)), counts=(size - 1, 1, 0, 0), swap=(1, 2))
    return instance.map(lambda array: arrays.exactly(_short(array)))


_short = np.frompyfunc(lambda x: Fraction(f"{x:.15e}") if np.isfinite(x) else x, 1, 1)
