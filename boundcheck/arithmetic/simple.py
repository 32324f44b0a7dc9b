"""Floats to the fractions that a person would write."""

import math
from fractions import Fraction
from functools import lru_cache

import numpy as np

from boundcheck.arithmetic.arrays import Array
from boundcheck.arithmetic.real import Real


@lru_cache(maxsize=4096)
def simplest(x: float, tolerance: float) -> Fraction:
    """A short decimal or a fraction of small numbers, within a relative tolerance of x."""
    if x == 0:
        return Fraction(0)
    value = Fraction(x)
    for digits in range(1, 18):
        small = min(abs(value), 1 / abs(value)).limit_denominator(10**digits)
        ratio = (small if abs(value) <= 1 or not small else 1 / small) * (1 if x > 0 else -1)
        close = [c for c in (Fraction(f"{x:.{digits}g}"), ratio) if abs(c - value) <= tolerance * abs(value)]
        if close:
            return min(close, key=lambda candidate: len(str(candidate).replace("0", "")))
    return value


def rationalise(array: Array, tolerance: float) -> Array:
    """An exact array of such fractions. Infinities stay."""
    distinct, places = np.unique(array, return_inverse=True)
    numbers = [Real(simplest(x, tolerance) if math.isfinite(x) else x) for x in distinct.tolist()]
    return np.array(numbers, dtype=object)[places.reshape(np.shape(array))]
