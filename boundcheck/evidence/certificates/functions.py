"""Roots, logarithms and powers of symbolic numbers.

Each is written through new non-negative variables, so that what is known of it shows in the signs of coefficients:
eˣ is 1 + x + x²/2 + s for some s ≥ 0.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from math import prod
from typing import Any

import sympy

from boundcheck.arithmetic.real import Real
from boundcheck.evidence.certificates.numbers import Number
from boundcheck.evidence.certificates.signs import GENERATORS, RING, Signs, Unproved, Variable

MAX_POWER = 40  # that is multiplied out


class Functions:
    def __init__(self) -> None:
        self.signs = Signs()
        self.one = Number(self.signs, RING.constant(1))
        self.e = self.constant(Real(1).exp(), sympy.E)
        self._known: dict[tuple[Any, ...], Number] = {}
        self._logs: list[tuple[Number, Number]] = [(self.one, self.one * 0)]
        self._powers: dict[str, list[tuple[Number, Fraction, Number]]] = defaultdict(list)

    def variable(self, *arguments: Number, **known: Any) -> Number:
        """A new non-negative function of the arguments."""
        known.setdefault("scope", frozenset().union(*(argument.scope for argument in arguments)))
        return self.one.of(GENERATORS[self.signs.add(Variable(**known))])

    def constant(self, value: Real, meaning: sympy.Expr | None = None) -> Number:
        if value == 0:
            return self.one * 0
        return self.variable(meaning=meaning, positive=True, value=abs(value)) * (1 if value > 0 else -1)

    def once(self, key: tuple[Any, ...], make: Callable[[], Number]) -> Number:
        key = tuple(part.key if isinstance(part, Number) else part for part in key)
        if key not in self._known:
            self._known[key] = make()
        return self._known[key]

    def record(self, variable: Number) -> Variable:
        (index,) = variable.variables
        return self.signs.variables[index]

    def between(self, near: Number, far: Number) -> Number:
        """A number from `near` up to `far`, which it equals only where both ends agree."""
        share = self.variable(near, far)
        return (near + far * share) / (1 + share)

    def abs(self, x: Number) -> Number:
        return x if x >= 0 else -x if x <= 0 else self.root(x * x).shown_as(sympy.Abs, x)

    def root(self, x: Number) -> Number:
        if x == 0:
            return x
        sign, factors = self._factors(x)
        result, rest = self.one, self.one * sign
        for factor, power in factors:
            if factor >= 0:
                result *= factor ** (power // 2) * (self._root(factor) if power % 2 else 1)
            else:
                result *= self._root(factor * factor) ** (power // 2) if power // 2 else 1
                rest *= factor ** (power % 2)
        if not rest >= 0:
            raise Unproved("{} stands under a root, and is not shown to be non-negative", x)
        return (result if rest == 1 else result * self._root(rest)).shown_as(sympy.sqrt, x)

    def _root(self, square: Number) -> Number:
        """Of a non-negative polynomial."""

        def make() -> Number:
            real, positive = square.real, square > 0
            if real is not None and not positive:
                raise Unproved("the sign of {} is not clear", square)
            plain = len(square.top) == 1 or (real is None and len(square.variables) == 1)
            plain = plain and all(self.signs.variables[index].meaning is not None for index in square.variables)
            meaning, value = sympy.sqrt(square.expression) if plain else None, None if real is None else real.sqrt()
            return self.variable(square, meaning=meaning, positive=positive, square=square.top, value=value)

        return self.once(("root", square), make)

    def _factors(self, x: Number) -> tuple[int, list[tuple[Number, int]]]:
        """A sign, and powers of whole numbers and of polynomials, each turned non-negative if it can be."""
        sign, found = 1, []
        for poly, side in ((x.top, 1), (x.bottom, -1)):
            self.signs.spend(len(poly) * int(poly.total_degree()))
            content, factors = self.signs.factor(poly)
            sign *= 1 if content > 0 else -1
            for whole, direction in ((abs(content.p), side), (content.q, -side)):
                primes = whole.factor_smooth(10) if whole.bit_length() < 200 else [(whole, 1)]
                found += [(x.of(prime), direction * int(power)) for prime, power in primes]
            for factor, power in ((x.of(factor), int(power)) for factor, power in factors):
                flip = -1 if not factor >= 0 and factor <= 0 else 1
                sign *= flip**power
                found.append((factor * flip, side * power))
        return sign, found

    def log(self, x: Number) -> Number:
        if not x > 0:
            raise Unproved("{} stands in a logarithm, and is not shown to be positive", x)
        factors = self._factors(x)[1]
        if not all(factor > 0 for factor, _ in factors):
            factors = [(x, 1)]
        logs = (self.once(("log", factor), partial(self._log, factor)) * power for factor, power in factors)
        return sum(logs, self.one * 0).shown_as(sympy.log, x)

    def _log(self, x: Number) -> Number:
        if x == self.e:
            return self.one
        if (real := x.real) is not None:
            return self.constant(real.log())
        for lower, log in reversed(self._logs):  # so that log(t + 1) is tied to log(t)
            if lower.variables <= x.variables and x >= lower:
                value = log + self.between(2 * (x - lower) / (x + lower), (x - lower) / lower)
                self._logs.append((x, value))
                return value
        return self.variable(x) - self.variable(x)

    def power(self, base: Number, exponent: Number) -> Number:
        if (fraction := exponent.fraction) is not None and _is_simple(fraction):
            for _ in range(fraction.denominator.bit_length() - 1):
                base = self.root(base)
            return base**fraction.numerator
        if base == 1:
            return base
        if not base >= 0:
            raise Unproved("{} is raised to a power, and is not shown to be non-negative", base)
        return prod((self._multiple(base, unit, times) for times, unit in self._terms(exponent)), start=self.one)

    def _terms(self, x: Number) -> Iterator[tuple[Fraction, Number]]:
        """x as a sum of rational multiples of non-negative numbers."""
        sign = 1 if x.of(x.bottom) > 0 else -1
        if not x.of(x.bottom) * sign > 0:
            raise Unproved("the exponent {} has a divisor of unknown sign", x)
        for powers, c in x.top.terms():
            yield sign * Fraction(int(c.p), int(c.q)), x.of(RING.from_dict({powers: sign})) / x.of(x.bottom)

    def _multiple(self, base: Number, unit: Number, times: Fraction) -> Number:
        """base^(times·unit), tied to an earlier power with the same unit where there is one."""
        if unit == 1 and _is_simple(times):
            return self.power(base, unit * times)
        if times < 0:
            return 1 / self._multiple(base, unit, -times)
        earlier = [each for each in reversed(self._powers[unit.key]) if each[0].variables <= base.variables]
        for old_base, old_times, old in earlier:
            if old_base == base and _is_simple(times / old_times):
                return self.power(old, self.one * (times / old_times))
        for old_base, old_times, old in earlier:
            if old_base == base and times > old_times:
                value = old * self._power(base, unit * (times - old_times))
                break
            if old_times == times and old_base > 0 and base >= old_base:
                value = old * self._power(base / old_base, unit * times)
                break
        else:
            value = self._power(base, unit * times)
        self._powers[unit.key].append((base, times, value))
        return value

    def _power(self, base: Number, y: Number) -> Number:
        """For a base and an exponent that are non-negative."""
        if (real := base.real) is not None and (exponent := y.real) is not None:
            if real > 0 and not abs(real.log() * exponent) < 10_000:
                raise Unproved("a power is too large")
            return self.constant(real**exponent)
        if base == self.e:
            return 1 + y + y * y / 2 + self.variable(y)
        if base >= 1 and y.fraction is not None and y.fraction.denominator > 1 and y.fraction < MAX_POWER:
            return base ** int(y.fraction) * self.between(self.one, base)
        if base >= 1:
            whole = y.bottom.is_one() and all(c.q == 1 for c in y.top.coeffs())
            whole = whole and all(self.signs.variables[index].whole for index in y.variables)
            return 1 + y * (base - 1 if whole else self.log(base)) + self.variable(base, y)
        value = self.variable(base, y, positive=base > 0)
        if base <= 1:
            self.record(value).facts.append((1 - value).as_fact())
        return value


def _is_simple(exponent: Fraction) -> bool:
    return exponent.denominator in (1, 2, 4) and abs(exponent.numerator) <= MAX_POWER
