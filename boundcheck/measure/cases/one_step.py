"""Both sides of a one-step inequality. Each name in a statement's glossary is an attribute of its case."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import sympy

from boundcheck.arithmetic import arrays
from boundcheck.arithmetic.arrays import Array, dot, norm
from boundcheck.claims.evaluation import Values
from boundcheck.claims.kinds.one_step import CoupledRuns, TwoPoints
from boundcheck.claims.quantities import Data
from boundcheck.errors import BadInput, NoWitness
from boundcheck.measure.assumptions import check_assumptions
from boundcheck.measure.case import REFERENCE, Case, Engine, Plan, Route, Speed
from boundcheck.measure.laws import Scenarios
from boundcheck.measure.observing import closed_form, no_solver, require_affordable, weak_differences
from boundcheck.measure.outcomes import Outcomes, certain
from boundcheck.measure.runs import Runs, run_reference
from boundcheck.problems.instance import Instance
from boundcheck.problems.problem import Problem, V, W

_CANCELLED = 1e-4  # a difference below this share of its terms is too noisy in floats to be squared and compared


@dataclass(frozen=True, eq=False)
class Pair:
    """The loss of the first example, and two points, which are projected onto the domain."""

    problem: Problem
    points: Array  # [2, d]

    def map(self, convert: Callable[[Array], Array]) -> Pair:
        return Pair(self.problem.map(convert), convert(self.points))

    def check_shapes(self) -> None:
        self.problem.check_shapes()
        if np.shape(self.points) != (2, sum(self.problem.dimensions)) or not arrays.finite(self.points):
            raise BadInput("points: expected two points (w, v)")


class TwoPointsCase(Case):
    claim: TwoPoints
    instance: Pair

    def admit(self) -> None:
        check_assumptions(self.claim, self.point, self.instance.problem)
        if self.claim.step is not None and self.point(self.claim.step) < 0:
            raise NoWitness("the step is negative")

    def observed(self) -> Values:
        return {name: getattr(self, name) for name in self.claim.named}

    def outcomes(self, plan: Plan, engine: Engine, rng: np.random.Generator) -> Outcomes:
        return certain(self.full_point(self.claim.value))

    def work(self, plan: Plan, speed: Speed) -> float:
        return 20 * self.instance.problem.size * speed.number

    @property
    def d(self) -> Array:
        return _distance(self._points)

    @property
    def dw(self) -> Array:
        return _distance(self.instance.problem.split(self._points)[W])

    @property
    def dv(self) -> Array:
        return _distance(self.instance.problem.split(self._points)[V])

    @property
    def d_next(self) -> Array:
        moves = self.point(self.claim.step) * self._gradients
        return _reliable(_distance(self._points - moves), self.d + norm(moves).sum())

    @property
    def inner(self) -> Array:
        (u, other), (g, g_other) = self._points, self._gradients
        return _reliable(dot(u - other, g - g_other), self.d * norm(self._gradients).sum())

    @property
    def rise(self) -> Array:
        values = self.instance.problem.value(self._points, [0, 0])
        return _reliable(values[0] - values[1], abs(values).sum())

    @property
    def gw(self) -> Array:
        return norm(self.instance.problem.split(self._gradients)[W])[0]

    @property
    def gv(self) -> Array:
        return norm(self.instance.problem.split(self._gradients)[V])[0]

    @property
    def g_other(self) -> Array:
        return norm(self._gradients)[1]

    @property
    def d_response(self) -> Array:
        problem = self.instance.problem
        first = arrays.like(self._points, np.eye(1, problem.examples).repeat(2, axis=0))
        return _distance(closed_form(Problem((problem.blocks[V],)), first, problem.mean_tilt(V, self._points, first)))

    @cached_property
    def _points(self) -> Array:
        return self.instance.problem.project(self.instance.points)

    @cached_property
    def _gradients(self) -> Array:
        return self.instance.problem.gradient(self._points, [0, 0])


def _distance(pair: Array) -> Array:
    return _reliable(norm(pair[:1] - pair[1:])[0], norm(pair).sum())


def _reliable(value: Array, size: Array) -> Array:
    if not arrays.is_exact(value) and 0 < abs(value) < _CANCELLED * size:
        raise NoWitness("a difference is lost in rounding")
    return value


class CoupledRunsCase(Case):
    """Every sequence of draws is enumerated."""

    claim: CoupledRuns
    instance: Instance

    def admit(self) -> None:
        self._plain.admit()
        require_affordable(self)

    def observed(self) -> Values:
        distances = {"d": None, "dw": W, "dv": V}
        values = {name: self._sequence(self._mean_distance, player) for name, player in distances.items()}
        values |= {f"{name}_given": self._sequence(self._final_distance, player) for name, player in distances.items()}
        weak = self.claim.observed.intersection(self.claim.named)
        return values | {name: self._weak(printed_sign=name == "weak_printed") for name in weak}

    def outcomes(self, plan: Plan, engine: Engine, rng: np.random.Generator) -> Outcomes:
        return certain(self.full_point(self.claim.value))

    def work(self, plan: Plan, speed: Speed) -> float:
        """Each iterate that is asked for takes its own pair of runs, which are never compiled."""
        updates, pace, plain = self.point.T, max(speed, REFERENCE), self._plain
        gradients = 2 * updates * min(_horizons(self.claim), updates) * max(plain.program.draws, 1)
        rows = float(plain.randomness.size(Route.ENUMERATED)) * (1 if plain.program.draws else plain.problem.examples)
        return gradients * (2 * pace.update + rows * (plain.problem.size + 4) * 3 * pace.step)

    @cached_property
    def _plain(self) -> Any:
        return Case.of(self.claim.plain, self.point, self.instance)

    @cached_property
    def _scenarios(self) -> Scenarios:
        return self._plain.scenarios(Route.ENUMERATED)

    @cached_property
    def _iterates(self) -> Callable[[int], list[Array]]:
        """For the number of an iterate, [R, d] on S and on S'."""
        plain, paths = self._plain, self._scenarios.paths
        counts, sides = self.instance.slots(Data.NEIGHBOURS)

        def run(examples: Array, updates: int) -> Array:
            weights = plain.randomness.shares((counts @ np.eye(plain.problem.examples, dtype=np.int64)[examples])[None])
            draws = None if paths is None else examples[paths].reshape(len(paths), self.point.T, -1)
            weights = weights.repeat(len(self._scenarios.samples), axis=0)
            runs = Runs(plain.program, plain.problem, updates, plain.table, weights, draws)
            return run_reference(runs, no_solver).points

        return cache(lambda iterate: [run(examples, iterate - 1) for examples in sides])

    def _sequence(self, term: Callable[[int | None, int], Array], player: int | None) -> Callable[[Array], Array]:
        def at(index: Array) -> Array:
            iterate = round(float(index))
            if index != iterate or not 1 <= iterate <= self.point.T + 1:
                raise NoWitness("the iterates are numbered from 1 to T + 1")
            return term(player, iterate)

        each = np.frompyfunc(at, 1, 1)
        return each if self.point.exact else lambda index: arrays.floats(each(index))[()]

    def _distances(self, player: int | None, iterate: int) -> Array:
        u, other = self._iterates(iterate)
        return norm(u - other if player is None else self._plain.problem.split(u - other)[player])

    def _mean_distance(self, player: int | None, iterate: int) -> Array:
        return self._scenarios.chances @ self._distances(player, iterate)

    def _final_distance(self, player: int | None, iterate: int) -> Array:
        """Given that the runs agree at the iterate. Intervals cannot show that, so the draws are asked first."""
        paths, chances = self._scenarios.paths, self._scenarios.chances
        agreed = np.full(len(self._scenarios.samples), iterate == 1)
        if paths is not None:
            differing = len(self._plain.randomness.odds) - 1
            agreed = (paths[:, : (iterate - 1) * self._plain.program.draws] != differing).all(axis=1)
        agreed[~agreed] = self._distances(None, iterate)[~agreed] == 0
        if chances is None or not agreed.any():
            raise NoWitness("the runs never agree at that iterate")
        return chances[agreed] @ self._distances(player, self.point.T + 1)[agreed] / chances[agreed].sum()

    def _weak(self, *, printed_sign: bool) -> Array:
        mean = partial(np.tensordot, self._scenarios.chances, axes=1)
        outputs = self._iterates(self.point.T + 1)
        return arrays.largest(weak_differences(self._plain.problem, *outputs, printed_sign=printed_sign, mean=mean))


@cache
def _horizons(claim: CoupledRuns) -> float:
    """How many different iterates a statement may ask for."""
    if any(entry.expression.has(sympy.Sum, sympy.Product) for entry in claim.entries):
        return np.inf
    return len({call.args[0] for call in claim.calls} | {claim.symbols["T"] + 1})
