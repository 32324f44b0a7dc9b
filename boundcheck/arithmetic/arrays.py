"""Array functions that take float arrays and object arrays of `Real` alike, so that a formula is written once."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from boundcheck.arithmetic.real import Real

Array: TypeAlias = Any  # an array or a scalar, of floats or of `Real`


def is_exact(x: Array) -> bool:
    return type(x) is Real or (type(x) is np.ndarray and x.dtype.kind == "O")


def _unary(fast: Callable[[Array], Array], method: Callable[[Real], Real]) -> Callable[[Array], Array]:
    each = np.frompyfunc(lambda x: method(Real(x)), 1, 1)
    return lambda x: each(x) if is_exact(x) else fast(x)


def _binary(fast: Callable[..., Array], method: Callable[[Real, Any], Real]) -> Callable[[Array, Array], Array]:
    each = np.frompyfunc(lambda x, y: method(Real(x), y), 2, 1)
    return lambda x, y: each(x, y) if is_exact(x) or is_exact(y) else fast(x, y)


sqrt = _unary(np.sqrt, Real.sqrt)
exp = _unary(np.exp, Real.exp)
log = _unary(np.log, Real.log)
log2 = _unary(np.log2, Real.log2)
sin = _unary(np.sin, Real.sin)
cos = _unary(np.cos, Real.cos)
floor = _unary(np.floor, Real.floor)
ceil = _unary(np.ceil, Real.ceil)
lower = _unary(lambda x: x, Real.lower)
upper = _unary(lambda x: x, Real.upper)
maximum = _binary(np.maximum, Real.maximum)
minimum = _binary(np.minimum, Real.minimum)
between = _binary(lambda x, _: x, Real.union)  # floats are taken to have no width
power = _binary(np.power, Real.__pow__)
exactly = np.frompyfunc(Real, 1, 1)
_larger = np.frompyfunc(lambda x, y: Real(x).maximum(y), 2, 1)


def floats(x: Array) -> Array:
    return np.asarray(x, dtype=float)


def like(model: Array, x: Array) -> Array:
    """`x` in the arithmetic of `model`."""
    return exactly(x) if is_exact(model) else floats(x)


@np.errstate(invalid="ignore")
def times(x: Array, y: Array) -> Array:
    """The product, in which 0·∞ is 0."""
    if is_exact(x) or is_exact(y):
        return x * y
    product = np.multiply(x, y)
    return np.where((x == 0) | (y == 0), 0, product) if math.isnan(np.vdot(product, product)) else product


def above(x: Array, y: Array) -> Array:
    """Where x > y for certain."""
    return np.asarray(lower(x) > upper(y), dtype=bool)


def finite(x: Array) -> bool:
    return bool(np.isfinite(floats(x)).all())


def clip(x: Array, low: Array, high: Array) -> Array:
    return minimum(maximum(x, low), high)


def largest(x: Array, axis: int | None = -1) -> Array:
    if not is_exact(x):
        return np.maximum.reduce(x, axis=axis)
    return _larger.reduce(np.ravel(x)) if axis is None else _larger.reduce(x, axis=axis)


def smallest(x: Array, axis: int | None = -1) -> Array:
    return -largest(-x, axis)


def dot(x: Array, y: Array) -> Array:
    """Inner products along the last axis."""
    if is_exact(x) or is_exact(y):
        return (x * y).sum(axis=-1)
    return (x * y)[..., 0] if x.shape[-1] == 1 == y.shape[-1] else np.einsum("...j,...j->...", x, y)


def norm(x: Array) -> Array:
    return abs(x[..., 0]) if x.shape[-1] == 1 else sqrt(dot(x, x))


def rounding(size: Array) -> Array:
    """Numbers of this size that differ by less may be equal. Exact numbers need no such allowance."""
    return 0 if is_exact(size) else 1e-13 * size
