"""Stationary Markov chains of any order. Each is a function of a first-order chain, whose state it reveals."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from boundcheck.arithmetic import arrays
from boundcheck.arithmetic.arrays import Array, above
from boundcheck.arithmetic.real import PRECISIONS, precision
from boundcheck.errors import BadInput, NoWitness, TooCostly
from boundcheck.problems.parts import Part
from boundcheck.problems.processes.matrices import support

MAX_STATES = 64
MAX_PATHS = 2_000_000


class Lift(NamedTuple):
    """A first-order chain, and the value that the process takes in each of its states."""

    odds: Array  # [states, states]: each row is proportional to the chances of the next state
    labels: Array  # [states]
    window: int  # so many values in a row determine the state at the last of them


class Process(Part, ABC):
    """Its values are numbered from 0. Chances are stored as odds, so that rounding them leaves a process."""

    @property
    @abstractmethod
    def lift(self) -> Lift: ...

    @property
    def is_exact(self) -> bool:
        return any(arrays.is_exact(getattr(self, name)) for name in self.shapes)

    @property
    def states(self) -> int:
        return len(self.lift.labels)

    @property
    def values(self) -> int:
        """How many values there are."""
        return int(self.lift.labels.max()) + 1

    @property
    def lifted(self) -> Chain:
        """The chain of states, as a process of its own. Its coefficients are only upper bounds on this one's."""
        return Chain(self.lift.odds)

    @cached_property
    def transition(self) -> Array:
        """Between the states."""
        with precision(PRECISIONS[-1]):
            return shares(self.lift.odds)

    @cached_property
    def stationary(self) -> Array:
        """The law of the state, by the elimination of Grassmann, Taksar and Heyman, which never subtracts."""
        self.check_mixing()
        with precision(PRECISIONS[-1]):
            folded = self.transition.copy()
            for last in range(self.states - 1, 0, -1):
                folded[:last, last] /= folded[last, :last].sum()
                folded[:last, :last] += folded[:last, last, None] * folded[last, :last]
            law = arrays.like(folded, np.ones(self.states))
            for state in range(1, self.states):
                law[state] = law[:state] @ folded[:state, state]
            return shares(law)

    def by_value(self, amounts: Array) -> Array:
        """Amounts on the states, along the last axis, added up for each value."""
        return amounts @ (self.lift.labels[:, None] == np.arange(self.values)).astype(int)

    def check_mixing(self) -> None:
        """A finite chain is ψ-mixing exactly when it is irreducible and aperiodic: when some power is positive."""
        if above(0, self.lift.odds).any():
            raise NoWitness("the process has negative odds")
        reach = support(self.lift.odds)
        for _ in range(2 * self.states.bit_length() + 1):  # Wielandt: the power (states − 1)² + 1 decides
            if reach.all():
                return
            reach = reach @ reach
        raise NoWitness("the chain is periodic or reducible, so it is not mixing")

    def paths(self, length: int) -> tuple[Array, Array]:
        """Every possible sequence of states, [paths, length], and the chance of each."""
        paths, chances = np.arange(self.states)[:, None], self.stationary
        for _ in range(length - 1):
            rows, following = np.nonzero(support(self.transition)[paths[:, -1]])
            if len(rows) * length > 20 * MAX_PATHS or len(rows) > MAX_PATHS:
                raise TooCostly("the process has too many paths to list")
            chances = chances[rows] * self.transition[paths[rows, -1], following]
            paths = np.column_stack([paths[rows], following])
        return paths, chances


@dataclass(frozen=True, eq=False)
class Chain(Process):
    """A first-order chain, reversible or not. Its values are its states."""

    kind = "markov-chain"
    shapes: ClassVar = {"odds": "mm"}
    odds: Array

    @classmethod
    def independent(cls, odds: Array) -> Chain:
        return cls(np.tile(odds, (len(odds), 1)))

    @cached_property
    def lift(self) -> Lift:
        return Lift(self.odds, np.arange(limited(len(self.odds))), 1)

    def by_value(self, amounts: Array) -> Array:
        return amounts

    def look_ahead(self, length: int) -> Chain:
        """The chain of the windows (x_t, …, x_{t+length−1}), numbered in base m. Every move must be possible."""
        m = len(self.odds)
        return HigherOrderChain(np.tile(self.odds, (limited(m**length) // m, 1))).lifted


@dataclass(frozen=True, eq=False)
class HigherOrderChain(Process):
    """The odds of the next value have a row for each history of the last r values, read as a number in base m."""

    kind = "higher-order-chain"
    shapes: ClassVar = {"odds": "km"}
    odds: Array

    def check_shapes(self, **lengths: int) -> None:
        super().check_shapes(**lengths)
        histories, m = self.odds.shape
        if m < 2 or histories not in (m**order for order in range(1, histories.bit_length())):
            raise BadInput(f"{self.kind}: odds needs at least two columns, and a power of their number of rows")

    @cached_property
    def lift(self) -> Lift:
        return remembering(self.odds, np.arange(self.odds.shape[1]))


def remembering(odds: Array, digits: Array) -> Lift:
    """For a process whose values each show one digit, and whose odds [histories, values] read the last few digits.

    A state is a value together with the history that it leaves.
    """
    (histories, values), base = odds.shape, int(digits.max()) + 1
    limited(histories)
    moves = ((np.arange(histories)[:, None] * base + digits) % histories) * values + np.arange(values)
    states = np.unique(moves[support(abs(odds))])
    limited(len(states))
    history, labels = np.divmod(states, values)
    follows = moves[history][:, labels] == states
    return Lift(odds[history][:, labels] * follows, labels, max(round(np.log(histories) / np.log(base)), 1))


def limited(states: int) -> int:
    """The number itself, if a process may have that many states."""
    if not 0 < states <= MAX_STATES:
        raise TooCostly(f"a process has from 1 to {MAX_STATES} states")
    return states


def shares(odds: Array) -> Array:
    return odds / odds.sum(axis=-1, keepdims=True)
