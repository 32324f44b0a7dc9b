"""The case of a claim about dependent data. Every algorithm treats its sample as a multiset, so counts are enough."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import sympy
from sympy.core.function import AppliedUndef

from boundcheck.arithmetic import arrays
from boundcheck.arithmetic.arrays import Array
from boundcheck.claims import quantities as q
from boundcheck.claims.evaluation import Values
from boundcheck.claims.kinds.dependent import DependentClaim, TestPoint
from boundcheck.claims.quantities import Data, Mode
from boundcheck.measure import extent, work
from boundcheck.measure.assumptions import check_assumptions
from boundcheck.measure.case import Engine, Plan, Route, Speed
from boundcheck.measure.cases.learning import LearningCase
from boundcheck.measure.counting import EVERYTHING
from boundcheck.measure.laws import Randomness, Scenarios
from boundcheck.measure.runs import Outputs
from boundcheck.measure.visits import Samples, Visits
from boundcheck.problems import constants
from boundcheck.problems.atoms import ALL
from boundcheck.problems.dependent import DependentInstance
from boundcheck.problems.instance import Instance
from boundcheck.problems.processes import Coefficients

_TIGHT, _USEFUL = 1e-6, 0.03  # what an enclosure may give away, as a share of what there is to measure
_MEAN_DEPTH = 25  # for a mean that has a floor although the domain is unbounded


class Enclosed(Scenarios):
    """Samples with no draws. The output on each is only known to lie near 0."""


@dataclass(frozen=True, eq=False, kw_only=True)
class DependentRandomness(Randomness):
    """A sample from a process, and then uniform draws from it."""

    visits: Visits

    @property
    def sample_count(self) -> float:
        return self.visits.size

    def listed_samples(self) -> Scenarios:
        return _scenarios(self.visits.listed())

    def drawn_samples(self, runs: int, rng: np.random.Generator) -> Scenarios:
        return _scenarios(self.visits.drawn(runs, rng))

    def extreme_samples(self) -> Scenarios:
        return _scenarios(self.visits.extremes())

    def size(self, route: Route) -> float:
        return self.visits.process.states if route is Route.LIKELIEST else super().size(route)

    def scenarios(self, route: Route) -> Scenarios:
        """The likeliest samples hold one example, so they leave the draws no choice."""
        if route is Route.ENCLOSED:
            return _scenarios(self.visits.listed(), Enclosed)
        if route is not Route.LIKELIEST:
            return super().scenarios(route)
        steady = _scenarios(self.visits.steady())
        paths = steady.samples.argmax(axis=1)[:, None].repeat(self.picks, axis=1)
        return replace(steady, paths=paths) if self.picks else steady


def _scenarios(samples: Samples, kind: type[Scenarios] = Scenarios) -> Scenarios:
    return kind(samples.counts, chances=samples.chances, complete=samples.complete, tests=samples.tests)


class DependentCase(LearningCase):
    """For a quantity about fixed samples, the process enters through its coefficients alone."""

    claim: DependentClaim
    instance: DependentInstance

    def observed(self) -> Values:
        return {**super().observed(), **Coefficients(self.instance.process).sequences}

    def admit(self) -> None:
        """F may change with the sample, so what is assumed of it is asked of every example."""
        self.instance.check_data(self.claim.quantity.data, self.point.n)
        check_assumptions(self.claim, self.full_point, self.problem, None if self._draws_sample else self.instance)

    def plans(self) -> list[Plan]:
        """Two more routes are sound for any case, so replay takes them. The search is offered them where they pay."""
        plans, exact = super().plans(), self.point.exact
        if not self._draws_sample:
            return plans
        if self.program.repeats and not isinstance(self.claim.quantity, q.Derived):
            loss = 0 if exact else self._enclosure_loss
            if loss <= _USEFUL:
                plans.insert(0 if loss <= _TIGHT else -1, Plan(Route.ENCLOSED))
        if self.claim.mode is not Mode.ALWAYS and not self.program.noises and (exact or self.visits.changes <= 0.25):
            plans.insert(-1, Plan(Route.LIKELIEST))
        return plans

    def work(self, plan: Plan, speed: Speed) -> float:
        if not self._draws_sample:
            return super().work(plan, speed) + self._coefficient_work
        visits = self.visits
        if plan.route is Route.ENCLOSED:
            total = work.measuring(self.claim.quantity, self.problem, visits.size, speed, has_comparator=False)
            total += self.program.varies * self.point.T * 6 * speed.number
        else:
            total = super().work(plan, speed)
        if plan.runs:
            total += visits.drawing_work(plan.runs)
        elif plan.route not in (Route.EXTREMES, Route.LIKELIEST):
            total += visits.work(speed) + 10 * visits.size * speed.number
        return total + self._coefficient_work + self._tests_apart * 150 * len(visits.test_laws)

    def frozen(self, plan: Plan, engine: Engine, rng: np.random.Generator) -> Instance:
        return self.instance if self._tests_apart else super().frozen(plan, engine, rng)

    @cached_property
    def visits(self) -> Visits:
        """A bound that must always hold needs samples that are possible; a mean with no floor needs them all."""
        depth, mode = super().randomness.depth, self.claim.mode
        if mode is Mode.ALWAYS:
            depth = EVERYTHING
        elif depth >= EVERYTHING and arrays.finite(self.floor()):
            depth = _MEAN_DEPTH
        instance, follows = self.instance, self.claim.test_point is TestPoint.NEXT
        return Visits(instance.process, instance.example_of_value or (), self.point.n, depth, next=follows)

    @property
    def randomness(self) -> Randomness:
        return self._from_process if self._draws_sample else super().randomness

    def population(self, scenarios: Scenarios) -> Array | None:
        tests = scenarios.tests
        return None if tests is None else self.visits.test_laws[tests[:1] if (tests == tests[0]).all() else tests]

    @cached_property
    def reach(self) -> Array:
        """No block of any output is longer."""
        return extent.travel(self.program, self.table, self.updates, self.problem)

    @property
    def _draws_sample(self) -> bool:
        return self.claim.quantity.data is Data.POPULATION

    @property
    def _tests_apart(self) -> bool:
        """Whether each law of the test example has an infimum of its own. A weak quantity has one for all."""
        quantity = self.claim.quantity
        plain = quantity.weak or isinstance(quantity, q.GeneralizationGap)
        return self._draws_sample and self.claim.test_point is TestPoint.NEXT and not plain

    @cached_property
    def _from_process(self) -> DependentRandomness:
        plain = super().randomness
        fields = (plain.n, plain.odds, False, plain.picks, EVERYTHING, plain.one)
        return DependentRandomness(*fields, passes=plain.passes, gaussians=plain.gaussians, visits=self.visits)

    @cached_property
    def _enclosure_loss(self) -> float:
        problem, reach = self.problem, self.reach
        if not 0 < reach < np.inf:
            return reach
        at_origin = problem.value(np.zeros((1, sum(problem.dimensions))), ALL)
        at_stake = extent.width(problem) if self.claim.quantity.compares else np.ptp(at_origin)
        steepness = constants.lipschitz(extent.within(problem, reach)).max()
        return 3 * steepness * reach * len(problem.blocks) / at_stake if 0 < at_stake < np.inf else np.inf

    @cached_property
    def _coefficient_work(self) -> float:
        """Replay reads the bound once whatever the plan, so this is counted at the speed of floats."""
        calls, lengths = _reading(self.claim.bound)
        terms = sum(max(float(self.full_point(length)), 0) for length in lengths)
        return len(calls) * (60 + 0.03 * (terms + self.instance.process.states**3))

    def _run(self, scenarios: Scenarios, side: int, engine: Engine) -> Outputs:
        if not isinstance(scenarios, Enclosed):
            return super()._run(scenarios, side, engine)
        origin = arrays.like(self.randomness.one, np.zeros((len(scenarios.samples), sum(self.problem.dimensions))))
        return Outputs(origin, origin[:, 0] + self.reach * len(self.problem.blocks))

    def _values(self, scenarios: Scenarios, engine: Engine) -> Array:
        if not self._tests_apart:
            return super()._values(scenarios, engine)
        groups = [np.flatnonzero(scenarios.tests == test) for test in np.unique(scenarios.tests)]  # type: ignore[arg-type]
        values = [LearningCase._values(self, scenarios.select(rows), engine) for rows in groups]
        return np.concatenate(values)[np.argsort(np.concatenate(groups))]


@lru_cache(maxsize=64)
def _reading(bound: sympy.Expr) -> tuple[set[sympy.Expr], list[sympy.Expr]]:
    """The coefficients that a bound calls, and the lengths of its outermost sums."""
    limits = [fold.limits[-1] for fold in bound.atoms(sympy.Sum, sympy.Product)]
    lengths = [high - low for _, low, high in limits]
    plain = [x for x in lengths if x.free_symbols <= bound.free_symbols and not x.has(AppliedUndef)]
    return bound.atoms(AppliedUndef), plain
