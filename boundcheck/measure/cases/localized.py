"""The case of the localized algorithm. Its epochs are laid end to end as one program, for the ordinary runners."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import sympy

from boundcheck.algorithms.program import Program
from boundcheck.algorithms.tracing import Tracer
from boundcheck.arithmetic import arrays
from boundcheck.arithmetic.arrays import Array, above, largest
from boundcheck.claims.kinds.localized import LocalizedClaim
from boundcheck.claims.point import Point
from boundcheck.claims.symbols import T, n, symbols, t
from boundcheck.errors import NoWitness
from boundcheck.measure.case import Plan, Route, Speed
from boundcheck.measure.cases.dependent import DependentCase, DependentRandomness
from boundcheck.measure.laws import Scenarios
from boundcheck.measure.runs import tabulate
from boundcheck.problems import constants

_GAMMA, _LENGTH = symbols("gamma length")


@cache
def _epochs_end_to_end() -> Program:
    """At the end of an epoch the running average becomes the iterate and the centre of the penalty."""
    epoch = sympy.ceiling((t - sympy.S.Half) / _LENGTH)  # the halves keep rounding away from whole numbers
    index = t - (epoch - 1) * _LENGTH
    ends = sympy.floor((index + sympy.S.Half) / _LENGTH)
    problem = Tracer(states=3)
    w, centre, average = problem.state
    gradient = problem.gradient(w, problem.draw())
    moved = problem.project(w - (_GAMMA * n / 2**epoch * gradient + 2 * (w - centre)) * (1 / (index + 1)))
    average = average + 2 * index / (_LENGTH * (_LENGTH + 1)) * w
    state = ((1 - ends) * moved + ends * average, (1 - ends) * centre + ends * average, (1 - ends) * average)
    return problem.finish(state, weight=None, repeats=True)


@dataclass(frozen=True, eq=False, kw_only=True)
class Epochs(DependentRandomness):
    """Each has its own sample and its share of the draws. The last gives S and the test example."""

    epochs: int

    def sample(self, runs: int, rng: np.random.Generator) -> Scenarios:
        one = replace(self, picks=self.picks // self.epochs)
        drawn = [DependentRandomness.sample(one, runs, rng) for _ in range(self.epochs)]
        return replace(drawn[-1], paths=np.column_stack([each.paths for each in drawn]))  # type: ignore[misc]


class LocalizedCase(DependentCase):
    claim: LocalizedClaim

    @property
    def epochs(self) -> int:
        if self.point.n < 2:
            raise NoWitness("with one example there is no epoch")
        return ((self.point.n - 1).bit_length() + 1) // 2

    @cached_property
    def program(self) -> Program:
        return _epochs_end_to_end()

    @property
    def updates(self) -> int:
        return self.epochs * self.point.T

    def plans(self) -> list[Plan]:
        return [plan for plan in super().plans() if plan.route in (Route.ENCLOSED, Route.SAMPLED)]

    def work(self, plan: Plan, speed: Speed) -> float:
        earlier = self.visits.drawing_work(plan.runs) * (self.epochs - 1) + 0.2 * self.updates if plan.runs else 0
        return super().work(plan, speed) + earlier

    @cached_property
    def table(self) -> Array:
        values = {n.name: self.point(n), T.name: self.point(T) * self.epochs, _LENGTH.name: self.point(T)}
        return tabulate(self.program, Point(values | {_GAMMA.name: self._gamma}, self.point.expressions))

    @cached_property
    def reach(self) -> Array:
        """By induction, the iterates of epoch i stay within G·γ_i·n/2 of its centre."""
        return arrays.times(largest(constants.lipschitz(self.problem)), self._gamma * self.point.n / 2)

    @cached_property
    def _from_process(self) -> Epochs:
        plain = super()._from_process
        fields = (plain.n, plain.odds, False, plain.picks, plain.depth, plain.one)
        return Epochs(*fields, visits=self.visits, epochs=self.epochs)

    @cached_property
    def _gamma(self) -> Array:
        gamma = self.full_point(self.claim.gamma)
        if not (arrays.finite(gamma) and above(gamma, 0)):
            raise NoWitness("the step is not positive")
        return gamma
