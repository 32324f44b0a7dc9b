"""A witness as a paragraph of markup that a person can check by hand."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from decimal import ROUND_FLOOR
from itertools import groupby
from typing import Any

import numpy as np
import sympy
from sympy.core.function import AppliedUndef

from boundcheck.claims.quantities import Mode, UniformStability, WeakStability
from boundcheck.errors import NoWitness
from boundcheck.evidence.replay import ALPHA, Finding, Grade
from boundcheck.evidence.witness import Witness
from boundcheck.measure.case import EXACT, Case, Engine, Route
from boundcheck.measure.cases.dependent import DependentCase
from boundcheck.measure.cases.learning import LearningCase
from boundcheck.measure.optima import Solver
from boundcheck.measure.outcomes import Outcomes
from boundcheck.measure.runs import Outputs, Runs, run_reference
from boundcheck.report import statements
from boundcheck.report.examples import Examples, points
from boundcheck.report.formulas import decimal, latex, listed, name, number, shortened, value
from boundcheck.report.instances import describe
from boundcheck.report.typeset import literal

_WORKING = 15_000  # nominal microseconds that showing the working may take
_VALUES = 5  # of a law that is written out
_ROUTES = {
    Route.ENUMERATED: "The law of the outcomes is computed, not sampled.",
    Route.COUNTS: "The outcome depends only on how often each example is drawn, and the law of those counts is used.",
    Route.MEAN: "The updates are affine, so the mean iterate follows the mean gradient; by Jensen's inequality the "
    "quantity at the mean iterate is a lower bound.",
    Route.LIKELIEST: "Only the sequences of draws that leave the commonest example at most once are counted; the rest "
    "get the least value possible.",
    Route.ENCLOSED: "Whatever the draws, the output stays in a small ball about 0. The least value on that ball is "
    "taken, under the law of the sample.",
    Route.EXTREMES: "A few possible sequences of draws are tried.",
}


def narrate(witness: Witness, finding: Finding) -> str:
    """A fault in the wording is reported in it, and never costs the verdict."""
    try:
        return _narrate(witness, finding)
    except Exception as error:
        fault = literal(f"{type(error).__name__}: {error}")
        return f"The witness reaches {finding.summary}. boundcheck failed to put it into words ({fault})."


def _narrate(witness: Witness, finding: Finding) -> str:
    case, claim = witness.case(exact=True), witness.claim
    tested = isinstance(case, LearningCase) and isinstance(case.claim.quantity, UniformStability | WeakStability)
    examples = Examples(witness.instance, finding.column if tested else None)
    checked = ["assumption"] * bool(getattr(claim, "assume", ())) + ["side condition"] * bool(claim.where)
    with np.errstate(all="ignore"):
        sentences = [
            statements.setting(claim),
            *([f"Take {listed(values)}."] if (values := _values(witness)) else []),
            *describe(case, examples),
            *([f"The test example is $z = {examples[finding.column]}$."] if tested else []),
            *_observed(case),
            *([f"Every {' and '.join(checked)} holds."] if checked else []),
            *_working(witness, case, finding, examples),
            _comparison(case, finding),
            statements.notation(claim),
            _grade(finding),
        ]
    markup = " ".join(filter(None, sentences))
    return markup + " Dots stand for digits or terms that are left out here." * (r"\ldots" in markup)


def _values(witness: Witness) -> list[str]:
    claim = witness.claim
    names = sorted(witness.values, key=lambda key: (key != "n", key != "T", key.lower()))
    idle = statements.idle_sizes(claim)
    sides = ((name(key) + "(t)" * (key in claim.sequences), witness.values[key]) for key in names if key not in idle)
    return [f"${left} = {value(right)}$" for left, right in sides]


def _observed(case: Case) -> Iterator[str]:
    """What the statement reads off the instance, such as a stability level or a mixing coefficient."""
    claim, known = case.claim, {}
    for entry in claim.entries:
        for part in sorted(entry.expression.atoms(sympy.Symbol, AppliedUndef), key=str):
            is_observed = part.name in claim.observed | claim.observed_sequences
            if is_observed and all(x.name in {*claim.symbols, *claim.observed} for x in part.free_symbols):
                with suppress(NoWitness):
                    known[part] = f"${latex(part)} = {number(np.asarray(case.full_point(part)).item())}$"
    if known:
        yield f"This gives {listed(list(known.values()))}."


def _working(witness: Witness, case: Case, finding: Finding, examples: Examples) -> Iterator[str]:
    """How the randomness was dealt with and, where it is short, the outputs or the law."""
    plan, claim = witness.plan, witness.claim
    outcomes, outputs = _measure(witness, case)
    certain = outcomes is not None and len(outcomes.values) == 1
    if plan.route is Route.SAMPLED:
        yield f"The quantity is sampled on {plan.runs:,} independent runs."
    elif plan.outcome is not None:
        yield from _one_outcome(witness, examples)
    elif plan.route is Route.LIKELIEST and isinstance(case, DependentCase) and not case.randomness.fixed:
        yield "Only the samples that repeat one example are counted; the rest get the least value possible."
    elif plan.route is not Route.ENUMERATED or (not certain and _may_be_random(witness)):
        yield _ROUTES[plan.route]
    if isinstance(case, LearningCase) and certain and outputs:
        samples = zip(("(S)", "(S')"), outputs, strict=False)
        shown = [text for sample, output in samples for text in points(case.problem, output.points[0], sample)]
        yield f"The {'mean ' * (plan.route is Route.MEAN)}output is {listed(shown)}."
    elif outcomes and outcomes.complete and not (certain or plan.route is Route.MEAN or statements.is_weak(claim)):
        yield from _law(outcomes, finding.column, negated=statements.is_two_sided(claim))


def _may_be_random(witness: Witness) -> bool:
    case = witness.case(exact=False)
    if isinstance(case, LearningCase):
        return case.randomness.size(Route.ENUMERATED) > 1
    return witness.claim.mode is not Mode.ALWAYS and not hasattr(witness.claim, "value")


def _measure(witness: Witness, case: Case) -> tuple[Outcomes | None, list[Outputs]]:
    """The outcomes and the outputs of the runs behind them, if they are quick to compute exactly."""
    outputs: list[Outputs] = []

    def run(runs: Runs, solver: Solver) -> Outputs:
        outputs.append(run_reference(runs, solver))
        return outputs[-1]

    with suppress(NoWitness):
        if witness.plan.route is not Route.SAMPLED and witness.case(exact=False).work(witness.plan, EXACT) <= _WORKING:
            return case.outcomes(witness.plan, Engine(run, witness.answers), witness.rng()), outputs
    return None, []


def _one_outcome(witness: Witness, examples: Examples) -> Iterator[str]:
    case = witness.case(exact=False)
    if not isinstance(case, LearningCase):
        return
    scenario = case.scenarios(witness.plan.route).select([witness.plan.outcome])
    if scenario.swaps is not None or scenario.noise is not None:
        yield f"One possible outcome is enough: number {witness.plan.outcome} of those that replay lists."
        return
    slots = case.instance.slots(case.claim.quantity.data)[1]
    if not case.randomness.fixed:
        counts = np.bincount(slots[0], scenario.samples[0], case.problem.examples)
        yield f"One possible sample $S$ holds {examples.sample(counts.tolist())}."
    if (scenario.paths is not None or scenario.tallies is not None) and case.randomness.picks:
        ordered = scenario.paths is not None
        path = scenario.paths[0] if ordered else np.repeat(np.arange(len(slots[0])), scenario.tallies[0])  # type: ignore[index]
        draws = [
            f"on ${S}$ they are {_draws(held[path], examples)}" for S, held in zip(("S", "S'"), slots, strict=False)
        ]
        yield f"One possible sequence of draws is enough: {'; '.join(draws)}."


def _draws(path: Any, examples: Examples) -> str:
    runs = ((examples[int(z)], sum(1 for _ in same)) for z, same in groupby(path))
    words = shortened([z if count == 1 else rf"{z} \text{{ ({count} times)}}" for z, count in runs], 12)
    return ", ".join(f"${word}$" for word in words)


def _law(outcomes: Outcomes, column: int, *, negated: bool) -> Iterator[str]:
    if outcomes.chances is None:
        return
    law: dict[str, Any] = defaultdict(int)
    for x, chance in sorted(zip(outcomes.values[:, column], outcomes.chances, strict=True), key=lambda p: -float(p[0])):
        if float(chance) > 0:
            law[number(-x if negated and column else x)] += chance
    if len(law) == 1:
        yield f"The value is always ${next(iter(law))}$."
    elif len(law) <= _VALUES:
        yield f"The values are {listed([f'${x}$ with probability ${number(p)}$' for x, p in law.items()])}."


def _comparison(case: Case, finding: Finding) -> str:
    claim = case.claim
    digits = next((k for k in range(4, 17) if f"{finding.measured:.{k}g}" != f"{finding.bound:.{k}g}"), 4) + 2
    measured = _exactly(finding.fraction, finding.measured, digits) or decimal(finding.measured, digits, ROUND_FLOOR)
    bound = rf"\approx {decimal(finding.bound, digits)}"
    with suppress(NoWitness):
        if exact := _exactly(getattr(case.full_point(claim.bound), "fraction", None), finding.bound, digits):
            bound = f"= {exact}"
    chance = r", with probability more than $\delta$," if claim.mode is Mode.PROBABILITY else ""
    against = f"{latex(claim.bound)} {bound}" if claim.bound.free_symbols else bound.lstrip("= ")
    link = "but the bound is only" if finding.violates else "and the bound is"
    return rf"Then{chance} $${statements.bounded(claim)} \ge {measured},$$ {link} $${against}.$$"


def _exactly(fraction: Any, x: float, digits: int) -> str | None:
    """A fraction that is short enough to write out, with its decimals if they help."""
    text = None if fraction is None else number(fraction)
    if text is None or r"\ldots" in text:
        return None
    if r"\frac" not in text:
        return text
    short = decimal(x, digits)
    sign = "=" if short == decimal(x, digits + 6) else r"\approx"
    return f"{text} {sign} {short}"


def _grade(finding: Finding) -> str:
    if finding.grade is Grade.EXACT:
        return "The comparison is exact: it was made in rational and interval arithmetic."
    if finding.sampled:
        return (
            "The measurement is statistical: a lower confidence bound that is valid at this number of runs, and fails "
            f"with probability at most ${decimal(ALPHA)}$."
        )
    return "The measurement involves no sampling. It was made in floating point, and lowered by a rounding margin."
