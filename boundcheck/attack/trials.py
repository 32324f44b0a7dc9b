"""From a genome to a score: build the case in floats, measure it cheaply, and compare with the bound."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from boundcheck import kernels
from boundcheck.attack.clock import Clock
from boundcheck.attack.design import Family, completed
from boundcheck.attack.genes import Gene, Genes, Genome
from boundcheck.attack.room import Room
from boundcheck.attack.space import Space
from boundcheck.claims.point import Point
from boundcheck.claims.quantities import Data, Mode
from boundcheck.claims.statement import Statement
from boundcheck.errors import NoWitness, TooCostly, Undefined
from boundcheck.measure.case import COMPILED, REFERENCE, Case, Engine, Plan, Route
from boundcheck.measure.outcomes import Outcomes, summarise

FAST = Engine(kernels.run_compiled, kernels.solve_batch)

# Work, in nominal microseconds.
OVERHEAD = 700  # of any trial, for each player
EXACT_ENOUGH = 2_500  # up to here an exact route is preferred to a cheaper one
SAMPLING = 1_000
EXACT_LATER = 3_000_000  # what the reference may take to confirm a sampled estimate on an exact route

_MOST = 20_000_000  # whatever the allowance

VIOLATION = 1 + 1e-6  # a ratio that rounding does not explain
UNBOUNDED = 1e9  # the ratio of a violated bound that is not positive


class Trial(NamedTuple):
    family: Family
    genome: Genome
    genes: Mapping[str, Gene]  # those that it read
    case: Case
    plan: Plan
    measured: float  # an estimate
    error: float  # the standard error of a mean of its draws; 0 if nothing is sampled
    bound: float  # or the rate
    ratio: float  # what a confirmation is expected to show
    work: float

    @property
    def score(self) -> float:
        """The ratio, less a trifle that makes the cheaper of two equals win."""
        return float(self.ratio - abs(self.ratio) * 2e-4 * np.log(max(self.work / 1000, 1)))

    @property
    def sampled(self) -> bool:
        return self.plan.route is Route.SAMPLED


@dataclass
class Record:
    """What was tried."""

    work: float = 0
    trials: Counter[str] = field(default_factory=Counter)  # admissible ones, by family
    best_ratios: dict[str, float] = field(default_factory=dict)  # by family
    refusals: Counter[str] = field(default_factory=Counter)  # by reason
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    informative: bool = False  # somewhere the bound was no more than the trivial one
    undefined: Point | None = None  # a point that `where` allows, at which the bound has no value


class Bench:
    """Tries genomes on one statement, and counts the work."""

    def __init__(self, claim: Statement, clock: Clock | None = None, confirming: float = 600_000) -> None:
        self.claim, self.space, self.clock, self.record = claim, Space(claim), clock or Clock(None), Record()
        self.kind = Case.kind_of(claim)
        self.confirming = confirming  # the work of sampling one case on fresh draws
        self.overhead = OVERHEAD * (2 if getattr(claim, "is_game", False) else 1)

    def case(
        self, family: Family, genes: Genes, held: Mapping[str, float], allowance: float = np.inf, margin: float = 0
    ) -> Case:
        return self.case_at(family, genes, self.space.point(genes, held, margin), allowance, margin)

    def case_at(self, family: Family, genes: Genes, point: Point, allowance: float = np.inf, margin: float = 0) -> Case:
        room = Room(self.claim, point.extended(self.space.stand_ins), genes, self.space.scales, allowance, margin)
        return self.kind(self.claim, point, completed(self.claim, room, family.build(room)))

    def attempt(
        self,
        family: Family,
        genes: Genes,
        allowance: float,
        seed: int = 0,
        *,
        held: Mapping[str, float] = {},
        care: int = 1,
    ) -> Trial | None:
        """None if the case is not admissible, or needs more work than allowed. `care` multiplies the runs."""
        self.clock.check()
        self.record.work += self.overhead / 2
        try:
            with np.errstate(all="ignore"):
                case = self.case(family, genes, held, allowance)
                trial = self.measure(family, genes, case, allowance, seed, care)
        except (NoWitness, ZeroDivisionError, OverflowError) as error:
            self.record.refusals[str(error)] += 1
            return None
        self._note(trial)
        return trial

    def measure(self, family: Family, genes: Genes, case: Case, allowance: float, seed: int, care: int) -> Trial:
        claim = self.claim
        plan, work = choose_plan(case, care)
        work += self._bound_work(case.point)
        if not work <= min(allowance * care, _MOST):
            raise TooCostly("every case that was drawn needs too much work")
        self.record.work += self.overhead / 2 + work
        point = case.full_point
        if not all(map(point.holds, self.space.on_instance)):
            raise NoWitness("a side condition on the instance does not hold")
        offset, bound = (0, point(claim.bound)) if claim.rate is None else (point(claim.offset), point(claim.rate))
        if not np.isfinite(bound + offset):
            self._note_undefined(point)
            raise Undefined("the bound has no finite value")
        outcomes = case.outcomes(plan, FAST, np.random.default_rng(seed) if plan.runs else _UNUSED)
        measured, expected = self._estimate(case, plan, outcomes)
        if np.isnan(expected) or (bound <= 0 and claim.rate is not None):
            raise NoWitness("the quantity or the rate has no usable value")
        ratio = (expected - offset) / bound if bound > 0 else UNBOUNDED * (expected > bound)
        ratio = float(min(max(ratio, -UNBOUNDED), UNBOUNDED))
        numbers = float(measured - offset), _standard_error(outcomes), float(bound), ratio
        bare = replace(case)  # without what it has cached, which may be as long as T
        return Trial(family, genes.genome, genes.used, bare, plan, *numbers, work)

    def _estimate(self, case: Case, plan: Plan, outcomes: Outcomes) -> tuple[float, float]:
        """The quantity; and a cautious guess at its confidence bound, so that noise does not lead the search."""
        delta = case.point.values.get("delta")
        if plan.runs is None:
            value = summarise(outcomes, self.claim.mode, delta, 0).value
            return value, value
        if self.claim.mode is Mode.PROBABILITY:
            return tuple(summarise(outcomes, self.claim.mode, delta, alpha).value for alpha in (0.5, 0.01))
        means, spreads = outcomes.values.mean(axis=0), outcomes.values.std(axis=0)
        cautious = means - 2 * spreads / np.sqrt(plan.runs)
        if self.claim.rate is None and exact_plan(case) is None:
            runs = affordable_runs(case, self.confirming)
            cautious -= 4.4 * spreads / np.sqrt(runs) + 10 * (means - outcomes.floor()) / runs
        return means.max(), cautious.max()

    def _bound_work(self, point: Point) -> float:
        """Overcounted, since a confirmation has to add up the same terms exactly."""
        return 0.1 * self.space.fold_count * point.T

    def _note(self, trial: Trial) -> None:
        record, point = self.record, trial.case.point
        record.trials[trial.family.name] += 1
        record.best_ratios[trial.family.name] = max(trial.ratio, record.best_ratios.get(trial.family.name, -np.inf))
        for name in self.claim.symbols:
            low, high = record.ranges.get(name, (np.inf, -np.inf))
            value = float(point.values[name])
            if not low <= value <= high:
                record.ranges[name] = min(low, value), max(high, value)
        if not record.informative:
            record.informative = self.claim.rate is not None or trial.bound <= trial.case.trivial_bound() * (1 + 1e-14)

    def _note_undefined(self, point: Point) -> None:
        """Floats also overflow, so only small points count."""
        if self.record.undefined is None and point.n + point.T < 20:
            self.record.undefined = point if self.space.is_undefined(point) else None


_UNUSED = np.random.default_rng(0)


def _standard_error(outcomes: Outcomes) -> float:
    values = outcomes.values
    return 0.0 if outcomes.chances is not None else float(values.std(axis=0).max() / np.sqrt(len(values)))


def choose_plan(case: Case, care: int = 1) -> tuple[Plan, float]:
    """The most accurate of the cheap routes, or else the cheapest."""
    priced, plans = [], case.plans()
    for plan in plans:
        if plan.route is Route.SAMPLED:
            fewest = 12 / float(case.point.values["delta"]) if case.claim.mode is Mode.PROBABILITY else 10
            if Plan(Route.LIKELIEST) in plans and case.claim.quantity.data is Data.NEIGHBOURS:
                fewest = max(fewest, 4 * case.point.n / case.point.T)  # or no run would draw the example that differs
            plan = replace(plan, runs=int(care * max(min(affordable_runs(case, SAMPLING), 256), min(fewest, 1e12))))
        work = case.work(plan, COMPILED)
        if work <= EXACT_ENOUGH * care:
            return plan, work
        priced.append((plan, work if work < np.inf else np.inf))
    return min(priced, key=lambda pair: pair[1] * (3 if pair[0].runs else 1))


def exact_plan(case: Case) -> Plan | None:
    """One that is too slow for a trial, but would do for a confirmation."""
    plans = (plan for plan in case.plans() if plan.route is not Route.SAMPLED)
    return next((plan for plan in plans if case.work(plan, REFERENCE) <= EXACT_LATER), None)


def affordable_runs(case: Case, work: float) -> int:
    per_run = case.work(Plan(Route.SAMPLED, 1000), COMPILED) / 1000
    return int(min(max(work / per_run, 1), 2**20))
