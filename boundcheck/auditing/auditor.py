"""The one place that decides a verdict."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, pairwise
from typing import Any

import sympy

from boundcheck import catalogue, prove
from boundcheck.attack.confirming import prepare
from boundcheck.auditing.hunt import Hunt
from boundcheck.auditing.options import Options
from boundcheck.auditing.result import Evidence, Result
from boundcheck.claims.claim import Claim
from boundcheck.claims.kinds.observation import Observation
from boundcheck.claims.statement import Statement
from boundcheck.errors import BoundcheckError, NoWitness, unknown
from boundcheck.evidence.certificates import Certificate, explain
from boundcheck.evidence.witness import Witness
from boundcheck.measure.case import Plan
from boundcheck.symbolic import Check, Topic, check_derivation, check_units
from boundcheck.verdicts import Verdict

CONSTRUCTED = "constructed"
ESTIMATED = "performance estimation"
_NEARLY = sympy.Rational(9, 10)  # of a proved bound: from here on, the primal is asked for the tightness

Proved = tuple[Certificate | None, tuple[dict[str, Any], ...]]  # a certificate, and its steps
_UNPROVED: Proved = None, ()


def audit(claim: Statement, options: Options | None = None, witnesses: Iterable[Witness] = ()) -> Result:
    """Attack a statement, and try to prove it. `witnesses` are tried where the search finds none of its own."""
    options = options or Options()
    for name in options.axes:
        if name not in claim.symbols:
            raise unknown("symbol for the map", name, claim.symbols)
    if isinstance(claim, Observation):
        return _observe(claim, options)
    checks = (*check_derivation(claim, partial(_fault, options=options)), *check_units(claim))
    hunt, (certificate, proof) = _attack_and_prove(claim, options, witnesses)
    tried = hunt.tried()
    verdict, reason = _decide(hunt, checks, proved=certificate is not None and certificate.complete)
    return Result(
        id=claim.id,
        verdict=verdict,
        reason=reason,
        claim=claim,
        options=options,
        evidence=hunt.evidence,
        certificate=certificate,
        proof=proof,
        growth=hunt.growth,
        landscape=hunt.landscape() if options.explore else None,
        threshold=hunt.threshold() if options.explore else None,
        conjectures=hunt.conjectures() if options.explore else (),
        tried=tried,
        checks=checks,
        notes=(*_notes(hunt), *(check.text for check in checks if check.holds is False and check.text != reason)),
    )


def _attack_and_prove(claim: Statement, options: Options, witnesses: Iterable[Witness]) -> tuple[Hunt, Proved]:
    """At a fixed horizon performance estimation is quick, so it goes first. What it settles is searched briefly."""
    if not (isinstance(claim, Claim) and prove.fixes_horizon(claim)):
        hunt = _attack(claim, options, witnesses)
        return hunt, _UNPROVED if hunt.refuted or (hunt.growth and hunt.growth.unbounded) else _prove(claim)
    hunt, (certificate, steps) = Hunt(claim, options), _prove(claim)
    complete = certificate is not None and certificate.complete
    known = None if complete else _refutation(hunt, witnesses)
    hunt.run(brief=complete or known is not None)
    hunt.adopt(known)
    for witness in _worst_cases(claim, _NEARLY) if complete else ():
        hunt.consider(witness, ESTIMATED)
    return hunt, _UNPROVED if hunt.refuted else (certificate, steps)


def _attack(claim: Statement, options: Options, witnesses: Iterable[Witness]) -> Hunt:
    hunt = Hunt(claim, options)
    hunt.run()
    if not hunt.refuted:
        hunt.adopt(_refutation(hunt, witnesses))
    return hunt


def _refutation(hunt: Hunt, given: Iterable[Witness]) -> Evidence | None:
    """One that needs no search."""
    constructed = ((CONSTRUCTED, replace(witness, claim=hunt.claim)) for witness in given)
    for origin, witness in chain(constructed, ((ESTIMATED, each) for each in _worst_cases(hunt.claim))):
        with suppress(NoWitness):
            return Evidence(*hunt.confirmer.refute(witness), origin)
    return None


def _prove(claim: Statement) -> Proved:
    """The first certificate that passes the trusted check, which `explain` makes as it works out the steps."""
    for certificate in prove.unchecked_certificates(claim):
        with suppress(BoundcheckError):
            return certificate, tuple(explain(certificate))
    return _UNPROVED


def _fault(cited: Statement, options: Options) -> str | None:
    """What is wrong with a cited statement, found afresh. The record only spares those that their own audit passes."""
    built_in = catalogue.is_built_in(cited)
    if built_in and catalogue.record()[cited.id].verdict not in (Verdict.REFUTED, Verdict.SUSPECT):
        return None
    if any(check.convicts for check in check_derivation(cited, partial(_fault, options=options))):
        certificate = None if built_in else _prove(cited)[0]
        return None if certificate is not None and certificate.complete else "is suspect: its derivation fails"
    return _fault_by_search(cited, replace(options, axes=(), explore=False), built_in)


@lru_cache(maxsize=256)
def _fault_by_search(cited: Statement, options: Options, built_in: bool) -> str | None:
    hunt = _attack(cited, options, catalogue.constructed(cited.id) if built_in else ())
    if hunt.evidence is not None and hunt.refuted:
        return f"is refuted: a witness reaches {hunt.evidence.finding.summary}"
    return "is suspect: quantity / rate keeps growing" if hunt.growth and hunt.growth.unbounded else None


def _observe(claim: Observation, options: Options) -> Result:
    """An experiment gives evidence but no witness, so its worst verdict is `suspect`."""
    checks = []
    for says, values in claim.rises(options.seed):
        holds = len(values) > 1 and all(before < after for before, after in pairwise(values))
        numbers = ", ".join(f"{value:.3g}" for value in values)
        checks.append(Check(Topic.EXPERIMENT, holds, f"{says} {'rises' if holds else 'does not rise'}: {numbers}."))
    if failed := next((check for check in checks if check.convicts), None):
        verdict, reason = Verdict.SUSPECT, failed.text
    elif checks:
        verdict, reason = Verdict.SURVIVED, f"All {len(checks)} curves of the experiment rise. These are estimates."
    else:
        verdict, reason = Verdict.INCONCLUSIVE, "The experiment measured nothing."
    return Result(id=claim.id, verdict=verdict, reason=reason, claim=claim, options=options, checks=tuple(checks))


def _worst_cases(claim: Statement, share: sympy.Expr = sympy.S.One) -> Iterator[Witness]:
    """Those that exceed this share of the bound."""
    if not isinstance(claim, Claim):
        return
    for values, instance in prove.worst_cases(claim if share == 1 else replace(claim, bound=share * claim.bound)):
        with suppress(NoWitness):
            yield prepare(claim, values, instance, Plan())


def _decide(hunt: Hunt, checks: Iterable[Check], *, proved: bool) -> tuple[Verdict, str]:
    record, growth, cases = hunt.bench.record, hunt.growth, hunt.tried().cases
    if hunt.evidence is not None and hunt.refuted:
        return Verdict.REFUTED, f"A witness reaches {hunt.evidence.finding.summary}."
    if growth is not None and growth.unbounded:
        first, last = growth.stages[0], growth.stages[-1]
        return Verdict.SUSPECT, (
            f"Quantity / rate keeps growing, like {growth.size}^{growth.exponent:.2f}: "
            f"from {first.ratio:.3g} to {last.ratio:.3g} at n = {last.n}, T = {last.T}."
        )
    if not proved and (failed := next((check for check in checks if check.convicts), None)):
        return Verdict.SUSPECT, failed.text
    if not cases:
        cause = next(iter(record.refusals.most_common(1)), ("no family of instances suits it",))[0]
        cause = "the budget ran out" if hunt.cut_short and not record.refusals else cause
        return Verdict.INCONCLUSIVE, f"Nothing admissible was tried: {cause}."
    if not record.informative:
        return (
            Verdict.INCONCLUSIVE,
            "At every point tried, the bound is above what boundedness or a radius gives for free.",
        )
    if proved:
        return Verdict.PROVED, "A checked certificate covers the whole claim."
    if hunt.claim.rate is not None and growth is None and any(ratio > 0 for ratio in record.best_ratios.values()):
        return Verdict.INCONCLUSIVE, "No path along which the sizes grow could be followed."
    return Verdict.SURVIVED, f"None of {cases:,} cases broke it. This is not a proof."


def _notes(hunt: Hunt) -> Iterator[str]:
    if (point := hunt.bench.record.undefined) is not None:
        values = ", ".join(f"{name} = {float(point.values[name]):.4g}" for name in hunt.claim.symbols)
        yield f"The bound has no real value at {values}: a side condition is missing."
    if hunt.cut_short:
        yield f"The budget of {hunt.options.budget:g} s cut the search short, so another machine may get further."
