"""A case is a statement at one point and on one instance. Each kind of statement has its own subclass."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property
from inspect import isabstract
from typing import Any, ClassVar, NamedTuple, get_type_hints

import numpy as np

from boundcheck.arithmetic.arrays import Array
from boundcheck.claims.evaluation import Values
from boundcheck.claims.point import Point
from boundcheck.claims.statement import Statement
from boundcheck.discovery import import_all
from boundcheck.measure.optima import Solver
from boundcheck.measure.outcomes import Outcomes
from boundcheck.measure.runs import Runner


class Route(StrEnum):
    """How the randomness is dealt with. Every route gives a lower bound; all but the last involve no chance."""

    ENUMERATED = "enumerated"  # every sequence of draws
    COUNTS = "counts"  # the law of how often each example is drawn
    MEAN = "mean"  # the recursion for the mean iterate
    LIKELIEST = "likeliest"  # draws that leave the commonest example at most once, or a process that never does
    EXTREMES = "extremes"  # a few possible sequences, for a bound that must hold on all
    ENCLOSED = "enclosed"  # every output lies in a small ball about 0, so the draws need no listing
    SAMPLED = "sampled"


@dataclass(frozen=True)
class Plan:
    route: Route = Route.ENUMERATED
    runs: int | None = None  # if sampled
    outcome: int | None = None  # for a bound that must always hold, one outcome is enough


class Engine(NamedTuple):
    run: Runner
    solver: Solver


class Speed(NamedTuple):
    """Nominal microseconds. Work is counted in these and never on a clock, so that results can be reproduced."""

    update: float  # for a whole batch
    step: float  # for each coefficient that one run's update reads
    number: float  # for each number in an array formula
    solve: float  # for each problem that needs a solver


COMPILED = Speed(update=0, step=0.0012, number=0.008, solve=40)
REFERENCE = Speed(update=40, step=0.008, number=0.008, solve=150)
EXACT = Speed(update=60, step=2.5, number=2.5, solve=1500)


@dataclass(frozen=True, eq=False)
class Case(ABC):
    """The point and the instance are both in floats or both exact. Whatever does not apply raises `NoWitness`."""

    kinds: ClassVar[list[type[Case]]] = []

    claim: Any  # the subclass annotates the kind of statement that it handles
    point: Point
    instance: Any  # a dataclass with `map` and `check_shapes`, such as a `Part`; the subclass annotates which

    def __init_subclass__(cls) -> None:
        Case.kinds.insert(0, cls)

    @staticmethod
    def of(claim: Statement, point: Point, instance: Any) -> Case:
        return Case.kind_of(claim)(claim, point, instance)

    @staticmethod
    def kind_of(claim: Statement) -> type[Case]:
        return next(kind for kind in _kinds() if kind.handles(claim))

    @classmethod
    def handles(cls, claim: Statement) -> bool:
        """A subclass is asked before its parents."""
        return not isabstract(cls) and isinstance(claim, cls.annotated("claim"))

    @classmethod
    @cache
    def annotated(cls, field: str) -> type:
        return get_type_hints(cls)[field]

    @abstractmethod
    def admit(self) -> None:
        """Check, in exact numbers, that the instance is well formed and meets every assumption."""

    @abstractmethod
    def outcomes(self, plan: Plan, engine: Engine, rng: np.random.Generator) -> Outcomes: ...

    @abstractmethod
    def work(self, plan: Plan, speed: Speed) -> float:
        """What `outcomes` would take, worked out without taking it."""

    def plans(self) -> list[Plan]:
        """Those that apply, the most accurate first. The caller sets the runs of a sampled one."""
        return [Plan()]

    def observed(self) -> Values:
        """The values of the statement's observed symbols and sequences."""
        return {}

    def frozen(self, plan: Plan, engine: Engine, rng: np.random.Generator) -> Any:
        """The instance, with anything that a measurement would fit to its own draws fixed beforehand."""
        return self.instance

    @property
    def is_frozen(self) -> bool:
        return True

    def trivial_bound(self) -> Array:
        """What boundedness or a radius gives for free."""
        return np.inf

    @cached_property
    def full_point(self) -> Point:
        return self.point.extended(self.observed())


@cache
def _kinds() -> list[type[Case]]:
    import_all("boundcheck.measure.cases")
    return Case.kinds
