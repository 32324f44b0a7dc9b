"""The value of an expression, in floats or in rigorous reals, with the claim file's meaning of `Sum` and `Product`.

sympy's own evaluation differs on empty and fractional ranges, and fails on nested ones.
"""

import operator
from collections import Counter
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np
import sympy
from sympy.core.function import AppliedUndef

from boundcheck.arithmetic import arrays
from boundcheck.arithmetic.arrays import Array
from boundcheck.arithmetic.real import Real
from boundcheck.claims.symbols import log2
from boundcheck.errors import TooCostly, Undefined

Values = Mapping[str, Any]  # a number or array for each symbol, a function for each sequence
Formula = Callable[[Values], Array]

MAX_TERMS = 2_000_000  # of one Sum or Product, with all that is nested in it
MAX_LOOPS = 2_000  # inner ranges that must be folded one by one
_TALLY = "all folds"  # the key, which no symbol can have, under which nested folds count their work together

_FUNCTIONS: dict[Any, Callable[..., Array]] = {
    sympy.exp: arrays.exp,
    sympy.log: arrays.log,
    log2: arrays.log2,
    sympy.ceiling: arrays.ceil,
    sympy.floor: arrays.floor,
    sympy.Abs: abs,
    sympy.Pow: arrays.power,
}
_CHAINS = {sympy.Add: operator.add, sympy.Mul: operator.mul, sympy.Max: arrays.maximum, sympy.Min: arrays.minimum}


def evaluate(expression: sympy.Expr, values: Values, *, exact: bool = False) -> Array:
    """Where there is no real value, floats give NaN or ±∞ and exact evaluation raises `Undefined`."""
    return _formula(expression, exact)(values)


@lru_cache(maxsize=4096)
def _formula(node: sympy.Expr, exact: bool) -> Formula:
    if node.is_Symbol:
        return operator.itemgetter(node.name)
    if node.is_Rational:
        number = Real(Fraction(node.p, node.q)) if exact else np.float64(node)
        return lambda _: number
    if node is sympy.E:
        return lambda _: Real(1).exp() if exact else np.float64(np.e)
    if node is sympy.pi:
        return lambda _: Real.pi() if exact else np.float64(np.pi)
    if isinstance(node, sympy.Sum | sympy.Product):
        return _Fold(node, exact)
    parts = [_formula(argument, exact) for argument in node.args]
    if isinstance(node, AppliedUndef):
        return lambda values: values[node.name](parts[0](values))
    if chain := _CHAINS.get(node.func):
        return partial(_chained, chain, parts[0], parts[1:])
    if function := _FUNCTIONS.get(node.func):
        return lambda values: function(*[part(values) for part in parts])
    raise Undefined(f"{node} has no real value")


def _chained(chain: Callable[[Array, Array], Array], first: Formula, others: list[Formula], values: Values) -> Array:
    total = first(values)
    for other in others:
        total = chain(total, other(values))
    return total


class _Fold:
    """A Sum or Product. Inside another one its limits are arrays, and running totals serve them all at once."""

    def __init__(self, node: sympy.Sum | sympy.Product, exact: bool) -> None:
        *inner, (index, low, high) = node.limits
        body = node.func(node.function, *inner) if inner else node.function
        self.index, self.exact = index.name, exact
        self.body, self.low, self.high = (_formula(part, exact) for part in (body, low, high))
        self.outer_names = [symbol.name for symbol in body.free_symbols - {index}]
        self.operation: np.ufunc = np.add if isinstance(node, sympy.Sum) else np.multiply

    def __call__(self, values: Values) -> Array:
        values = values if _TALLY in values else {**values, _TALLY: Counter()}
        low, high = -self.whole(-self.low(values)), self.whole(self.high(values))
        varying = [name for name in self.outer_names if np.ndim(values[name])]
        if varying or (np.ndim(low) and np.ndim(high)):
            return self.one_by_one(values, low, high, varying)
        terms = self.terms(values, np.min(low, initial=2**53), np.max(high, initial=-(2**53)))
        start = np.full(1, Real(self.operation.identity) if self.exact else float(self.operation.identity))
        totals = self.operation.accumulate(np.concatenate([start, terms[::-1] if np.ndim(low) else terms]))
        return totals[np.maximum(high - low + 1, 0)]

    def whole(self, limit: Array) -> Array:
        """The integers at or below a limit. Floats forgive the rounding of `n * (1/n)`."""
        whole = arrays.floor(limit if self.exact else limit + 1e-9)
        whole = arrays.floats(whole)
        if np.isnan(whole).any():
            raise Undefined("a limit of a Sum or Product has no real value")
        if not (abs(whole) < 2**53).all():
            raise TooCostly("a limit of a Sum or Product is too large")
        return whole.astype(np.int64)

    def terms(self, values: Values, low: int, high: int) -> Array:
        tally = values[_TALLY]
        tally.update(terms=max(int(high - low), 0), ranges=1)
        if tally["terms"] >= 2 * MAX_TERMS or tally["ranges"] > 10 * MAX_LOOPS or high - low >= MAX_TERMS:
            raise TooCostly(f"a Sum or Product has more than {MAX_TERMS} terms")
        whole = np.arange(low, max(low, high + 1))
        indices: Array = arrays.exactly(whole) if self.exact else arrays.floats(whole)
        return np.broadcast_to(self.body({**values, self.index: indices}), indices.shape) if len(indices) else indices

    def one_by_one(self, values: Values, low: Array, high: Array, varying: list[str]) -> Array:
        rows = np.broadcast(low, high, *(values[name] for name in varying))
        if rows.size > MAX_LOOPS or np.broadcast_to(np.maximum(high - low, 0), rows.shape).sum() > MAX_TERMS:
            raise TooCostly("a nested Sum or Product has too many terms")
        totals = [
            self.operation.reduce(self.terms({**values, **dict(zip(varying, outer, strict=True))}, first, last))
            for first, last, *outer in rows
        ]
        return arrays.exactly(np.array(totals, dtype=object)) if self.exact else np.array(totals, dtype=float)
