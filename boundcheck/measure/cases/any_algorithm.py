"""An algorithm given as a table, with one output for every sample. Its stability is then a finite maximum."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import permutations

import numpy as np

from boundcheck.arithmetic import arrays
from boundcheck.arithmetic.arrays import Array, above, largest, norm, rounding
from boundcheck.claims import quantities as q
from boundcheck.claims.evaluation import Values
from boundcheck.claims.kinds.any_algorithm import AnyAlgorithm
from boundcheck.errors import BadInput, NoWitness
from boundcheck.measure import quantities
from boundcheck.measure.assumptions import check_assumptions, trivial_bound
from boundcheck.measure.case import Case, Engine, Plan, Speed
from boundcheck.measure.counting import EVERYTHING, Tallies, chance_of
from boundcheck.measure.observing import closed_form, no_solver, require_affordable, weak_differences
from boundcheck.measure.optima import Solver
from boundcheck.measure.outcomes import Outcomes, certain
from boundcheck.measure.quantities import Trial
from boundcheck.problems import constants
from boundcheck.problems.atoms import ALL
from boundcheck.problems.instance import Instance
from boundcheck.problems.problem import Problem, join


@dataclass(frozen=True, eq=False)
class Lookup:
    """A population, and a deterministic algorithm that ignores the order of its sample."""

    problem: Problem
    odds: tuple[int, ...]
    # [samples, d], in the order of `all_samples`; each is projected onto the domain. None is the exact solution of F_S.
    outputs: Array | None = None

    def map(self, convert: Callable[[Array], Array]) -> Lookup:
        return Lookup(self.problem.map(convert), self.odds, None if self.outputs is None else convert(self.outputs))

    def check_shapes(self) -> None:
        self.problem.check_shapes()
        width = (sum(self.problem.dimensions),)
        if self.outputs is not None and not (np.shape(self.outputs)[1:] == width and arrays.finite(self.outputs)):
            raise BadInput("outputs: expected a point (w, v) for each sample")


def sample_count(n: int, examples: int) -> int:
    return math.comb(n + examples - 1, examples - 1)


@lru_cache(maxsize=64)
def all_samples(n: int, examples: int) -> tuple[Array, Array]:
    """Their counts, in lexicographic order; and for each n − 1 examples, the rows of the samples that hold them."""
    shared = Tallies(n - 1, np.full(examples, 1 / examples), EVERYTHING).rows()
    completions = (shared[:, None] + np.eye(examples, dtype=np.int64)).reshape(-1, examples)
    samples, rows = np.unique(completions, axis=0, return_inverse=True)
    return samples, rows.reshape(-1, examples)


class AnyAlgorithmCase(Case):
    claim: AnyAlgorithm
    instance: Lookup

    @property
    def problem(self) -> Problem:
        return self.instance.problem

    def admit(self) -> None:
        population, outputs = Instance(self.problem, odds=self.instance.odds), self.instance.outputs
        population.check_data(q.Data.POPULATION, self.point.n)
        if min(self.instance.odds) == 0:
            raise NoWitness("every example must have a positive chance")
        require_affordable(self)
        if outputs is not None and len(outputs) != len(self._samples):
            raise NoWitness(f"the table has {len(outputs)} outputs, but there are {len(self._samples)} samples")
        check_assumptions(self.claim.plain, self.point, self.problem, population)

    def observed(self) -> Values:
        return {name: getattr(self, name) for name in self.claim.named}

    def trivial_bound(self) -> Array:
        return trivial_bound(self.claim, self.point)  # type: ignore[arg-type]

    def work(self, plan: Plan, speed: Speed) -> float:
        problem = self.problem
        rows = min(sample_count(self.point.n, problem.examples), 10**15)
        passes = 2 + 3 * self.claim.quantity.compares + problem.examples
        solves = 0 if problem.is_quadratic else 4 * self.claim.quantity.compares * (200 + rows * speed.solve)
        return 500 + solves + rows * (2 + passes * problem.examples * problem.size * speed.number)

    def outcomes(self, plan: Plan, engine: Engine, rng: np.random.Generator) -> Outcomes:
        quantity = self.claim.quantity
        if quantity.data is q.Data.NEIGHBOURS:
            return certain(self._level(quantity) - self._noise(quantity))
        trial = self._trial(engine.solver)
        if quantity.compares:
            self._require_optima()
        values = quantities.columns(quantity, trial)
        if not arrays.is_exact(values) and not (values < np.inf).all():
            raise NoWitness("the loss overflows")
        return Outcomes(values, trial.chances)

    @property
    def eps(self) -> Array:
        """Like `strong_risk` and `dist`, an observed symbol, which `observed` reads by its name."""
        quantity = self.claim.stability.quantity
        return self._level(quantity) + self._noise(quantity)

    @property
    def strong_risk(self) -> Array:
        self._require_optima()
        trial = self._trial(no_solver)
        low, high = trial.gap(trial.population, certified=True)
        return trial.chances @ arrays.between(high, low)

    @property
    def dist(self) -> Array:
        """For separable quadratics with no flat direction, whose gradient has one zero."""
        problem = self.problem
        if not problem.is_quadratic or problem.coupling is not None:
            raise NoWitness("the zeros of the gradient have no closed form")
        quadratics = [block.quadratic for block in problem.blocks]
        slope = self._weights @ join([quadratic.slope for quadratic in quadratics])
        diagonal = self._weights @ join([quadratic.diagonal for quadratic in quadratics])
        if (diagonal == 0).any() or (problem.project(zeros := -slope / diagonal) != zeros).any():
            raise NoWitness("on some sample the gradient does not have exactly one zero in the domain")
        return self._chances @ norm(self._outputs - zeros)

    @property
    def _samples(self) -> Array:
        return all_samples(self.point.n, self.problem.examples)[0]

    @cached_property
    def _weights(self) -> Array:
        return arrays.like(self.point.values["n"], self._samples) / self.point.n

    @cached_property
    def _population(self) -> Array:
        return arrays.like(self.point.values["n"], np.array([self.instance.odds])) / sum(self.instance.odds)

    @cached_property
    def _chances(self) -> Array:
        return chance_of(self._samples, self._population[0], in_any_order=True)

    @cached_property
    def _outputs(self) -> Array:
        if self.instance.outputs is not None:
            return self.problem.project(self.instance.outputs)
        no_tilt = arrays.like(self._weights, np.zeros((1, sum(self.problem.dimensions))))
        return closed_form(self.problem, self._weights, no_tilt)

    def _trial(self, solver: Solver) -> Trial:
        weights = {"empirical": self._weights, "population": self._population, "chances": self._chances}
        return Trial(self.problem, self.claim.mode, self._outputs, None, **weights, comparator=None, solver=solver)

    def _level(self, stability: q.Quantity) -> Array:
        """The largest value over all ordered pairs of neighbours and all test examples. S' = S gives 0."""
        problem, rows = self.problem, all_samples(self.point.n, self.problem.examples)[1]
        pairs = np.array([(0, 0), *permutations(range(problem.examples), 2)])
        first, second = (rows[:, column].ravel() for column in pairs.T)
        if isinstance(stability, q.UniformStability):
            losses = problem.value(self._outputs[:, None], ALL)
            return largest(losses[first] - losses[second], axis=None)
        u, other = self._outputs[first], self._outputs[second]
        if isinstance(stability, q.WeakStability):
            return largest(weak_differences(problem, u, other, printed_sign=stability.printed_sign), axis=None)
        return largest(norm(u - other))

    def _noise(self, stability: q.Quantity) -> Array:
        """What rounding can add to a level, or take from it."""
        if self.point.exact:
            return 0
        if isinstance(stability, q.ArgumentStability):
            return rounding(abs(self._outputs).max())
        parts = zip(self.problem.blocks, self.problem.split(self._outputs[:, None]), strict=True)
        return rounding(sum(abs(block.value(x, ALL)).max() for block, x in parts))

    def _require_optima(self) -> None:
        for block in self.problem.blocks:
            if not (arrays.finite(block.domain.reach) or above(constants.curvature(block).low, 0).all()):
                raise NoWitness("a supremum or infimum may be infinite")
