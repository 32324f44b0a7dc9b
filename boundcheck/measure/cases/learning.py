"""The case of a `Claim`: run the algorithm on each scenario, and measure the quantity."""

from dataclasses import replace
from functools import cached_property, partial
from weakref import proxy

import numpy as np

from boundcheck.algorithms.program import Program
from boundcheck.algorithms.rules import program_of
from boundcheck.arithmetic import arrays
from boundcheck.arithmetic.arrays import Array, above, largest
from boundcheck.claims import quantities as q
from boundcheck.claims.algorithms import DIMENSION, Sampling
from boundcheck.claims.claim import Claim
from boundcheck.claims.evaluation import Values
from boundcheck.claims.quantities import Data, Mode
from boundcheck.claims.symbols import t
from boundcheck.errors import NoWitness, TooCostly
from boundcheck.measure import derived, existence, extent, quantities, work
from boundcheck.measure.assumptions import check_assumptions, trivial_bound
from boundcheck.measure.case import Case, Engine, Plan, Route, Speed
from boundcheck.measure.counting import EVERYTHING, depth_for
from boundcheck.measure.laws import Randomness, Resampling, Scenarios
from boundcheck.measure.outcomes import Outcomes
from boundcheck.measure.passes import Passes
from boundcheck.measure.quantities import Trial
from boundcheck.measure.runs import Outputs, Runs, tabulate
from boundcheck.measure.shortcuts import Shortcuts
from boundcheck.problems import constants
from boundcheck.problems.instance import Instance
from boundcheck.problems.problem import Problem

_BATCH = 4_000_000  # numbers held at once while sampling
_MOST_COUNTED = 10**6  # draws in mini-batches; for many more, the chances of their counts lose digits in floats


class LearningCase(Case):
    claim: Claim
    instance: Instance

    @property
    def problem(self) -> Problem:
        return self.instance.problem

    @cached_property
    def program(self) -> Program:
        return program_of(self.claim.algorithm)

    @property
    def updates(self) -> int:
        return self.point.T if self.program.repeats else 1

    def observed(self) -> Values:
        if DIMENSION not in self.claim.observed:
            return {}
        return {DIMENSION: 0 * self.point.values["n"] + sum(self.problem.dimensions)}

    def admit(self) -> None:
        self.instance.check_data(self.claim.quantity.data, self.point.n)
        check_assumptions(self.claim, self.full_point, self.problem, self.instance)

    def trivial_bound(self) -> Array:
        if isinstance(self.claim.quantity, q.Derived):
            return derived.trivial_bound(self.claim.quantity, self.claim, self.full_point)
        return trivial_bound(self.claim, self.full_point)

    def plans(self) -> list[Plan]:
        randomness, mode = self.randomness, self.claim.mode
        picks, noisy = randomness.picks, self.program.noises > 0
        countable = 0 < picks <= (_MOST_COUNTED if self.program.batches else np.inf)
        routes = [Route.COUNTS] if countable and self._shortcuts.order_is_irrelevant else []
        routes += [] if noisy else [Route.ENUMERATED]
        if (picks or noisy) and mode is Mode.EXPECTATION and self._shortcuts.mean_is_enough(self.claim.quantity):
            routes.append(Route.MEAN)
        if mode is Mode.ALWAYS:
            return [Plan(route) for route in (*routes, Route.EXTREMES)]
        if randomness.fixed and not noisy:
            others = self.point.n - randomness.odds.max()  # examples besides the commonest
            one_pass = randomness.passes and others == 1 and randomness.passes.free <= randomness.passes.stretch
            routes += [Route.LIKELIEST] if picks and (one_pass or 0 < picks * int(others) <= self.point.n / 8) else []
        return [Plan(route) for route in (*routes, Route.SAMPLED)]

    def work(self, plan: Plan, speed: Speed) -> float:
        problem, quantity = self.problem, self.claim.quantity
        rows = plan.runs or self.randomness.size(plan.route)
        total = work.listing(self.randomness, plan.route, rows)
        rows = rows if plan.outcome is None else 1
        if plan.route is not Route.COUNTS:
            update = work.update(self.program, problem, None if plan.route is Route.MEAN else self.sizes, rows, speed)
            total += self.updates * (update * self._sides + self.program.varies * 8 * speed.number)
        frozen = self.instance.comparator is not None
        return total + work.measuring(quantity, problem, rows, speed, has_comparator=frozen)

    def outcomes(self, plan: Plan, engine: Engine, rng: np.random.Generator) -> Outcomes:
        if self.program.solves:
            existence.require_steps(self.problem, self.program, self.table)
        existence.require_comparators(self.problem, self.claim.quantity)
        if plan.route is Route.SAMPLED:
            runs, batch = plan.runs or 0, self._runs_at_once
            drawn = (self.randomness.sample(min(batch, runs - done), rng) for done in range(0, runs, batch))
            return Outcomes(np.concatenate([self._values(each, engine) for each in drawn]), None, False, self.floor)
        scenarios = self._listed(plan)
        return Outcomes(self._values(scenarios, engine), scenarios.chances, scenarios.complete, self.floor)

    def frozen(self, plan: Plan, engine: Engine, rng: np.random.Generator) -> Instance:
        if self.instance.comparator is not None or not self.claim.quantity.compares:
            return self.instance
        runs = min(plan.runs or 0, self._runs_at_once)
        trial, _ = self._trial(self.randomness.sample(runs, rng) if runs else self._listed(plan), engine)
        return replace(self.instance, comparator=quantities.fit_comparator(self.claim.quantity, trial))

    @property
    def is_frozen(self) -> bool:
        quantity = self.claim.quantity
        needs_none = isinstance(quantity, q.WeakStability) and self.problem.coupling is None
        return self.instance.comparator is not None or not quantity.weak or needs_none

    def floor(self) -> Array:
        """No outcome is lower."""
        quantity = self.claim.quantity
        if quantity.nonnegative:
            return 0 * self.point.values["n"]
        problem = self.problem
        if isinstance(quantity, q.Derived):
            return derived.floor(quantity, problem, self.full_point)
        if not quantity.compares:
            problem = extent.within(problem, extent.travel(self.program, self.table, self.updates, problem))
        return -quantity.spread * extent.width(problem)

    @cached_property
    def table(self) -> Array:
        point = self.full_point
        for name, setting in self.claim.algorithm.settings.items():
            value = point(setting, t=point.indices) if setting.has(t) else point(setting)
            if not arrays.finite(value) or above(0, value).any():
                raise NoWitness(f"the {name} is negative or has no value")
        table = tabulate(self.program, point)
        if not arrays.finite(table):
            raise NoWitness("a coefficient of the update has no value")
        return table

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """Of the draws of one update."""
        batches = [float(arrays.lower(self.full_point(size))) for size in self.program.batches]
        sizes = batches or [1.0] * self.program.draws
        if not all(size >= 1 and size.is_integer() for size in sizes):
            raise NoWitness("the size of a batch is not a positive integer")
        if sum(sizes) * self.updates > 2**53:
            raise TooCostly("the run draws too many examples")
        return tuple(map(int, sizes))

    @cached_property
    def randomness(self) -> Randomness:
        fixed = self.claim.quantity.data is not Data.POPULATION
        odds = self.instance.slots(self.claim.quantity.data)[0]
        depth = depth_for(self.point.values.get("delta", 1))
        signed_mean = self.claim.mode is Mode.EXPECTATION and not self.claim.quantity.nonnegative
        if signed_mean and not extent.is_bounded(self.problem):
            depth = EVERYTHING  # nothing may be known of what is left out
        one = arrays.like(self.point.values["n"], np.ones(1))[0, ...]
        law, picks = Resampling if self.claim.quantity.resamples else Randomness, self.updates * sum(self.sizes)
        return law(self.point.n, odds, fixed, picks, depth, one, passes=self._passes, gaussians=self._gaussians)

    def scenarios(self, route: Route) -> Scenarios:
        return self.randomness.scenarios(route)

    def population(self, scenarios: Scenarios) -> Array | None:
        """The weights of the examples in F."""
        return None if self.randomness.fixed else self._weights(self.randomness.odds[None], 0)

    @cached_property
    def _examples_of_slots(self) -> list[Array]:
        """For S, and for S' if there is one."""
        return self.instance.slots(self.claim.quantity.data)[1]

    @property
    def _sides(self) -> int:
        return 2 if self.claim.quantity.resamples else len(self._examples_of_slots)

    @property
    def _runs_at_once(self) -> int:
        numbers = (self.problem.examples + max(self.sizes, default=0)) * self.problem.size
        return max(_BATCH // (self.randomness.picks + self._gaussians + numbers), 16)

    @property
    def _gaussians(self) -> int:
        return self.updates * self.program.noises * sum(self.problem.dimensions)

    @cached_property
    def _passes(self) -> Passes | None:
        sampling, n, each = self.program.sampling, self.point.n, sum(self.sizes)
        if sampling is Sampling.WITH_REPLACEMENT or not each:
            return None
        stretch = each if sampling is Sampling.DISTINCT_IN_UPDATE else n
        if stretch > n:
            raise NoWitness("an update needs more distinct examples than the sample has")
        return Passes(n, stretch, self.updates * each, repeated=sampling is Sampling.SHUFFLE_ONCE)

    @cached_property
    def _shortcuts(self) -> Shortcuts:
        """They hold the case weakly, so that its table is freed at once, not at the next garbage collection."""
        return Shortcuts(self.program, self.problem, self.updates, partial(getattr, proxy(self), "table"))

    def _listed(self, plan: Plan) -> Scenarios:
        scenarios = self.scenarios(plan.route)
        if plan.outcome is not None and not 0 <= plan.outcome < len(scenarios.samples):
            raise NoWitness(f"there is no outcome {plan.outcome}")
        return scenarios if plan.outcome is None else scenarios.select([plan.outcome])

    def _weights(self, counts: Array, side: int, swaps: Array | None = None) -> Array:
        """Counts of slots, as shares of the problem's examples. Only the last slot can repeat another's example."""
        examples = self._examples_of_slots[side if swaps is None else 0]
        shared, last = (examples[:-1], examples[-1]) if swaps is None else (examples, examples[swaps[:, side]])
        by_example = np.zeros((len(counts), self.problem.examples), dtype=np.int64)
        by_example[:, shared] = counts[:, :-1]
        by_example[slice(None) if swaps is None else np.arange(len(counts)), last] += counts[:, -1]
        return self.randomness.shares(by_example)

    def _trial(self, scenarios: Scenarios, engine: Engine) -> tuple[Trial, Array]:
        """The outputs, and how far in all they may lie from the exact ones."""
        law = (self.randomness.passes, self.randomness.gaussians, scenarios.swaps is not None)
        if law != (self._passes, self._gaussians, self.claim.quantity.resamples):
            raise NoWitness("this kind of statement does not cover the way in which the claim draws")
        outputs = [self._run(scenarios, side, engine) for side in range(self._sides)]
        radius = sum(output.radius for output in outputs)
        if not arrays.is_exact(radius) and np.isnan(radius).any():
            raise NoWitness("a solver's answer has no enclosure")
        samples = scenarios.samples[:1] if self.randomness.fixed else scenarios.samples
        trial = Trial(
            problem=self.problem,
            mode=self.claim.mode,
            u=outputs[0].points,
            neighbour=outputs[1].points if len(outputs) > 1 else None,
            empirical=self._weights(samples, 0, scenarios.swaps),
            population=self.population(scenarios),
            chances=scenarios.chances,
            comparator=self.instance.comparator,
            solver=engine.solver,
        )
        return trial, radius

    def _run(self, scenarios: Scenarios, side: int, engine: Engine) -> Outputs:
        program, paths, swaps, draws = self.program, scenarios.paths, scenarios.swaps, None
        if paths is None and scenarios.tallies is not None:
            points = self._weights(scenarios.tallies, side, swaps) @ self._shortcuts.linear_paths
            return Outputs(points, 0 * points[:, 0])
        if paths is not None:
            last = self.randomness.slots - 1
            slots = paths if swaps is None else np.where(paths == last, swaps[:, side, None], paths)
            examples = self._examples_of_slots[side if swaps is None else 0]
            in_order = (examples == np.arange(len(examples))).all()
            draws = (slots if in_order else examples.take(slots)).reshape(len(paths), self.updates, -1)
        weights, noise = self._weights(scenarios.samples, side, swaps), scenarios.noise
        if program.noises:
            noise = arrays.like(weights, np.zeros((len(weights), self._gaussians))) if noise is None else noise
            noise = noise.reshape(len(weights), self.updates, program.noises, -1)
        sizes = self.sizes if program.batches else ()
        runs = Runs(program, self.problem, self.updates, self.table, weights, draws, sizes, noise)
        return engine.run(runs, engine.solver)

    def _values(self, scenarios: Scenarios, engine: Engine) -> Array:
        trial, radius = self._trial(scenarios, engine)
        quantity = self.claim.quantity
        if isinstance(quantity, q.Derived):
            values = derived.values(quantity, trial, radius, self.full_point)[:, None]
        else:
            values = quantities.columns(quantity, trial)
            if above(arrays.upper(radius), 0).any():
                values = values - arrays.times(self._sensitivity(trial, radius), radius)[:, None]
        if not arrays.is_exact(values) and not (values < np.inf).all():
            raise NoWitness("the run overflows")
        return arrays.maximum(values, 0) if quantity.nonnegative else values

    def _sensitivity(self, trial: Trial, radius: Array) -> Array:
        """A Lipschitz constant of the quantity in the outputs. A comparator may lie anywhere in the domain."""
        if self.claim.quantity.units == (0, 1):
            return 1
        if self.problem.coupling is not None and self.claim.quantity.compares:
            return 3 * largest(constants.lipschitz(self.problem))
        return extent.steepness(self.problem, [u for u in (trial.u, trial.neighbour) if u is not None], radius)
