"""The mixing coefficients φ, ψ and φ′ of a process, and Δ(n) = 1 + 2(φ(1) + … + φ(n)).

The past matters only through the state, and the future only through its first `window` values, a word. Conditioning on
any event mixes those cases, so each supremum is a maximum over states and words. All is computed from the deviations
Pᵏ − π, which keep their relative accuracy as they vanish.
"""

from collections.abc import Callable
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from boundcheck.arithmetic import arrays
from boundcheck.arithmetic.arrays import Array, above, largest
from boundcheck.arithmetic.real import PRECISIONS, precision
from boundcheck.errors import TooCostly, Undecided, Undefined
from boundcheck.problems.processes.chains import Chain, Process
from boundcheck.problems.processes.matrices import flushed, power, product, support

_FEW = 40  # lags that are computed one by one; more are read from a table
_NEGLIGIBLE = 1e-40  # a table ends here
_MAX_NUMBERS = {False: 2e7, True: 3e5}  # in the formula for one lag: in floats, and exactly


class Table(NamedTuple):
    """A coefficient at some lags: all at first, then ever fewer. It never rises, so they enclose it in between."""

    lags: Array
    values: Array
    ratio: Array | None  # by which it falls with each lag after the last, if it does so exactly


class Coefficients:
    """Each takes a lag or an array of lags, in the arithmetic of the process. An exact result holds the true value."""

    names: ClassVar = ("phi", "psi", "phi_prime", "Delta")

    def __init__(self, process: Process) -> None:
        self.process, self.exact = process, process.is_exact
        self._tables: dict[str, Table] = {}

    @property
    def sequences(self) -> dict[str, Callable[[Array], Array]]:
        """By their names in expressions."""
        return {name: getattr(self, name) for name in self.names}

    def phi(self, k: Array) -> Array:
        return self._at(self._phi, whole_lags(k))

    def psi(self, k: Array) -> Array:
        return self._at(self._psi, whole_lags(k))

    def phi_prime(self, k: Array) -> Array:
        self._afford(self.process.states * self._words.size)
        return self._at(self._phi_prime, whole_lags(k))

    def Delta(self, n: Array) -> Array:
        ends = whole_lags(n)
        lags, values, ratio = self._table(self._phi, int(ends.max(initial=0)))
        strides = np.diff(lags)
        totals = np.cumsum(np.append(0 * values[:1], self._stretch(values[:-1], values[1:], strides, strides)))
        place, rest, stride, following = _locate(lags, values, ends.ravel())
        more = self._stretch(values[place], following, rest, stride)
        if ratio is not None:
            more = values[place] * ratio * (1 - arrays.power(ratio, rest)) / (1 - ratio)
        return (1 + 2 * (totals[place] + more)).reshape(ends.shape)[()]

    def _phi(self, deviations: Array, _: Array) -> Array:
        return largest(abs(self._on_words(deviations)).sum(axis=-1)) / 2

    def _psi(self, deviations: Array, _: Array) -> Array:
        return largest(largest(abs(self._on_words(deviations)) / self._word_law))

    def _phi_prime(self, deviations: Array, lags: Array) -> Array:
        return np.array([self._between(deviation, int(lag)) for deviation, lag in zip(deviations, lags, strict=True)])

    def _between(self, deviation: Array, lag: int) -> Array:
        """How far a state before and a word after can move the law of the value between them."""
        process, later, law = self.process, self._on_words(deviation), self.process.stationary
        both = self._on_words(power(process.transition, 2 * lag)) if lag else self._words
        twice = product(deviation, later)
        shift = deviation[:, None] * (self._word_law + later).T + law * (later.T - twice[..., None])
        possible = support(both)
        return arrays.minimum(largest(abs(process.by_value(shift[possible])).sum(axis=-1) / both[possible]) / 2, 1)

    def _at(self, coefficient: Callable[[Array, Array], Array], lags: Array) -> Array:
        asked = lags.ravel()
        if len(asked) <= _FEW:
            deviations = np.array([power(self._deviation, int(k)) if k else self._at_rest for k in asked])
            return coefficient(deviations, asked).reshape(lags.shape)[()]
        knots, values, ratio = self._table(coefficient, int(asked.max()))
        place, rest, stride, following = _locate(knots, values, asked)
        if ratio is not None:
            return (values[place] * arrays.power(ratio, rest)).reshape(lags.shape)
        if self.exact:
            return np.where(rest > 0, arrays.between(values[place], following), values[place]).reshape(lags.shape)
        return (values[place] ** (1 - rest / stride) * following ** (rest / stride)).reshape(lags.shape)

    def _stretch(self, first: Array, last: Array, count: Array, stride: Array) -> Array:
        """The sum over `count` lags after a knot, from the values there and at the next, `stride` further."""
        if self.exact:
            return count * np.where((stride > 1) & (count > 0), arrays.between(first, last), last)
        return count * (first + (last - first) * (count + 1) / (2 * stride))

    def _table(self, coefficient: Callable[[Array, Array], Array], reach: int) -> Table:
        table = self._tables.get(name := coefficient.__name__)
        if table is None or not (table.ratio is not None or _covers(table.lags, table.values, reach)):
            table = self._tables[name] = self._tabulate(coefficient, reach)
        return table

    def _tabulate(self, coefficient: Callable[[Array, Array], Array], reach: int) -> Table:
        """Each round doubles the last lag. Once there are enough knots in a round, it doubles their stride too."""
        if self._geometric and coefficient != self._phi_prime:
            powers, ratio = self._geometric
            lags = np.arange(len(powers))
            return Table(lags, coefficient(powers, lags), ratio)
        cost = self._words.size * (self.process.states if coefficient == self._phi_prime else 1)
        most = max(min(4096 // cost, 512), 4) if self.exact else 32
        stack, stride, lags = self._deviation[None], 1, np.arange(2)
        values = coefficient(np.array([self._at_rest, self._deviation]), lags)
        while not _covers(lags, values, reach):
            if len(stack) > most:
                stack, stride = stack[1::2], 2 * stride
            further, new = lags[-1] + stride * np.arange(1, len(stack) + 1), product(stack, stack[-1])
            stack, lags = np.concatenate([stack, new]), np.append(lags, further)
            values = np.append(values, coefficient(new, further))
        return Table(lags, values, None)

    @cached_property
    def _geometric(self) -> tuple[Array, Array] | None:
        """The deviations up to a lag after which each is a fixed multiple of the last, and that multiple's size."""
        powers = [self._at_rest, self._deviation]
        with precision(PRECISIONS[-1]):
            for _ in range(min(self.process.states, 6)):
                last, following = powers[-1], product(powers[-1], self._deviation)
                top = np.unravel_index(np.argmax(abs(arrays.floats(last))), last.shape)
                ratio = following[top] / last[top] if above(abs(last[top]), 0) else 0 * last[top]
                if not support(abs(following - ratio * last) - arrays.rounding(abs(last[top])) / 10).any():
                    return np.array(powers), abs(ratio)
                powers.append(following)
        return None

    @cached_property
    def _deviation(self) -> Array:
        with precision(PRECISIONS[-1]):
            return flushed(self.process.transition - self.process.stationary, self.process.stationary)

    @cached_property
    def _at_rest(self) -> Array:
        return np.eye(self.process.states, dtype=int) - self.process.stationary

    @cached_property
    def _words(self) -> Array:
        """[states, words]: the chance of each possible word, given the state at its first value."""
        process = self.process
        shows = process.by_value(np.eye(process.states, dtype=int)).astype(bool)
        words = arrays.like(process.stationary, shows[:, shows.any(axis=0)])
        for _ in range(process.lift.window - 1):
            self._afford(words.size * process.values)
            words = (shows[:, :, None] * product(process.transition, words)[:, None]).reshape(process.states, -1)
            words = words[:, support(words).any(axis=0)]
        return words

    @cached_property
    def _word_law(self) -> Array:
        return self._on_words(self.process.stationary[None])[0]

    def _on_words(self, on_states: Array) -> Array:
        return on_states if isinstance(self.process, Chain) else product(on_states, self._words)

    def _afford(self, numbers: float) -> None:
        if numbers > _MAX_NUMBERS[self.exact]:
            raise TooCostly("the process remembers too much for its coefficients to be computed")


def whole_lags(k: Array, least: int = 0) -> Array:
    """As machine integers. Floats forgive the rounding of `n * (1/n)`."""
    exact = arrays.is_exact(k)
    if exact and any(x.fraction is None and not above(x, x.floor()) for x in np.ravel(k)):
        raise Undecided("a lag is too close to an integer")
    near = np.rint(arrays.floats(k))
    if (near >= 2**53).any():
        raise TooCostly("a lag is too large")
    if not np.all(near >= least) or not np.all(k == arrays.exactly(near) if exact else abs(k - near) <= 1e-9):
        raise Undefined(f"a lag is not a whole number of at least {least}")
    return np.asarray(near, dtype=np.int64)


def _covers(lags: Array, values: Array, reach: int) -> bool:
    return lags[-1] >= reach or not above(arrays.upper(values[-1]), _NEGLIGIBLE)


def _locate(knots: Array, values: Array, lags: Array) -> tuple[Array, Array, Array, Array]:
    """For each lag: the knot at or before it, the distance from there, the stride to the next, and the next value."""
    place = np.searchsorted(knots, lags, side="right") - 1
    rest = lags - knots[place]
    stride = np.append(np.diff(knots), rest.max(initial=0) + 2)[place]
    return place, rest, stride, np.append(values[1:], 0 * values[:1])[place]
