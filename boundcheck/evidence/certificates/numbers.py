"""Symbolic numbers: quotients of polynomials, whose comparisons are true only when they are proved."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from math import prod
from operator import add, mul, sub, truediv
from typing import Any

import sympy
from flint import fmpq

from boundcheck.arithmetic.real import Real
from boundcheck.evidence.certificates.signs import (
    GENERATORS,
    RING,
    TOO_LARGE,
    Fact,
    Poly,
    Signs,
    Unproved,
    is_small,
    variables_of,
)

_ONE = RING.constant(1)


class Number:
    """Its bottom is nowhere 0. `a >= b` says that this is proved everywhere, so `not a >= b` says nothing.

    Likewise `a == b` says that they are the same everywhere, and `a != b` only that this is not plain.
    """

    _formula: Callable[[], sympy.Expr] = staticmethod(lambda: sympy.Symbol("…"))

    def __init__(self, signs: Signs, top: Poly, bottom: Poly | None = None) -> None:
        signs.spend(2 + len(top) // 4)
        self.signs, self.top, self.bottom = signs, signs.reduced(top), _ONE
        if bottom is not None and not bottom.is_one():
            self.top, self.bottom = _in_lowest_terms(signs, self.top, bottom)
        if not is_small(self.top):
            raise Unproved(TOO_LARGE)

    def of(self, other: Any) -> Number:
        """An exact number or a polynomial, among the same variables. Floats are refused."""
        if isinstance(other, Number):
            return other
        exact = fmpq(other.numerator, other.denominator) if type(other) is Fraction else other
        return Number(self.signs, _ONE * exact)

    def _combined(self, other: Number, operation: Callable[[Any, Any], Any]) -> Number:
        """The sum or the difference."""
        if self.bottom == other.bottom:
            top, bottom = operation(self.top, other.top), self.bottom
        else:
            top, bottom = operation(self.top * other.bottom, other.top * self.bottom), self.bottom * other.bottom
        return Number(self.signs, top, bottom).shown_as(operation, self, other)

    def __add__(self, other: Any) -> Number:
        return self._combined(self.of(other), add)

    def __mul__(self, other: Any) -> Number:
        other = self.of(other)
        return Number(self.signs, self.top * other.top, self.bottom * other.bottom).shown_as(mul, self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Number:
        return self * -1

    def __sub__(self, other: Any) -> Number:
        return self._combined(self.of(other), sub)

    def __rsub__(self, other: Any) -> Number:
        return -self + other

    def __truediv__(self, other: Any) -> Number:
        other = self.of(other)
        if not self.signs.is_nonzero(other.top):
            raise Unproved("the divisor {} is not shown to differ from 0", other)
        return Number(self.signs, self.top * other.bottom, self.bottom * other.top).shown_as(truediv, self, other)

    def __rtruediv__(self, other: Any) -> Number:
        return self.of(other) / self

    def __pow__(self, power: int) -> Number:
        if power < 0:
            return 1 / self**-power
        half = self.of(1) if power < 2 else self ** (power // 2)
        return half * half * self if power % 2 else half * half

    def cofactor(self, divisor: Number) -> Number:
        """The q with q·divisor = self. The divisor may vanish, if what is left of it after cancelling does not."""
        if self == divisor or self == -divisor:
            return self.of(1 if self == divisor else -1)
        quotient = Number(self.signs, self.top * divisor.bottom, self.bottom * divisor.top)
        if not (self.signs.is_nonzero(quotient.bottom) and quotient * divisor == self):
            raise Unproved("the remainder is not shown to be positive semidefinite")
        return quotient.shown_as(truediv, self, divisor)

    def __ge__(self, other: Any) -> bool:
        return (self - other)._has_sign(strict=False)

    def __gt__(self, other: Any) -> bool:
        return (self - other)._has_sign(strict=True)

    def __le__(self, other: Any) -> bool:
        return self.of(other) >= self

    def __lt__(self, other: Any) -> bool:
        return self.of(other) > self

    def __eq__(self, other: Any) -> bool:
        return bool((self - other).top.is_zero())

    def _has_sign(self, *, strict: bool) -> bool:
        return self.signs.holds(self.as_fact(strict=strict).poly, strict=strict)

    def as_fact(self, *, strict: bool = False) -> Fact:
        """A polynomial with the same sign."""
        for sign in (1, -1):
            if self.signs.holds(sign * self.bottom):
                return Fact(sign * self.top, strict)
        return Fact(self.signs.reduced(self.top * self.bottom), strict)

    @property
    def key(self) -> str:
        return f"{self.top} / {self.bottom}"

    @property
    def variables(self) -> set[int]:
        return variables_of(self.top, self.bottom)

    @property
    def scope(self) -> frozenset[int]:
        return frozenset().union(*(self.signs.variables[index].scope for index in self.variables))

    @property
    def fraction(self) -> Fraction | None:
        """Its value, if that is plainly rational."""
        if not (self.top.is_constant() and self.bottom.is_constant()):
            return None
        value = self.top.leading_coefficient() / self.bottom.leading_coefficient()
        return Fraction(int(value.p), int(value.q))

    @property
    def real(self) -> Real | None:
        """Its value, if it is a constant."""
        values = {index: self.signs.variables[index].value for index in self.variables}
        if any(value is None for value in values.values()):
            return None
        if not values:
            return Real(self.top.leading_coefficient())
        return _at(self.top, values, Real) / _at(self.bottom, values, Real)

    def shown_as(self, function: Callable[..., sympy.Expr], *arguments: Number) -> Number:
        """The same number, with the formula that made it."""
        shown = object.__new__(Number)
        shown.signs, shown.top, shown.bottom = self.signs, self.top, self.bottom
        shown._formula = lambda: function(*(argument.expression for argument in arguments))
        return shown

    @cached_property
    def expression(self) -> sympy.Expr:
        """For people. Nothing is decided from it."""
        values = {index: self.signs.variables[index].meaning for index in self.variables}
        if None in values.values() or len(self.top) + len(self.bottom) > 30:
            return self._formula()

        def factored(poly: Poly) -> sympy.Expr:
            content, factors = poly.factor()
            parts = (sympy.expand_mul(_at(factor, values, _rational)) ** power for factor, power in factors)
            return sympy.Mul(_rational(content), *parts)

        return factored(self.top) / factored(self.bottom)

    def __str__(self) -> str:
        return f"{self.expression!s:.200}"


def _in_lowest_terms(signs: Signs, top: Poly, bottom: Poly) -> tuple[Poly, Poly]:
    if bottom.is_constant() and not bottom.is_zero():
        return top / bottom, _ONE
    bottom = signs.reduced(bottom)
    for index in sorted(variables_of(bottom.term_content())):  # 1/√T is written √T/T
        if signs.variables[index].square is not None:
            top, bottom = (signs.reduced(part * GENERATORS[index]) for part in (top, bottom))
    if bottom.is_zero():
        raise Unproved("an expression divides by zero")
    if not (is_small(top) and is_small(bottom)):
        raise Unproved(TOO_LARGE)
    common = top.gcd(bottom) * bottom.leading_coefficient()
    return top / common, bottom / common


def _rational(number: fmpq) -> sympy.Expr:
    return sympy.Rational(int(number.p), int(number.q))


def _at(poly: Poly, values: dict[int, Any], convert: Callable[[fmpq], Any]) -> Any:
    terms = (prod((x ** int(powers[i]) for i, x in values.items()), start=convert(c)) for powers, c in poly.terms())
    return sum(terms, convert(fmpq(0)))
