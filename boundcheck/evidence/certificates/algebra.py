"""The expressions of a claim as symbolic numbers, under its side conditions."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import count as naturals
from math import ceil, floor, prod
from operator import add, mul

import sympy
from flint import fmpq_poly
from sympy.core.function import AppliedUndef

from boundcheck.arithmetic.real import Real
from boundcheck.claims.algorithms import DIMENSION
from boundcheck.claims.claim import Claim
from boundcheck.claims.printing import as_text
from boundcheck.claims.statement import Statement
from boundcheck.claims.symbols import Condition, delta, log2, t
from boundcheck.evidence.certificates.functions import Functions
from boundcheck.evidence.certificates.numbers import Number
from boundcheck.evidence.certificates.signs import (
    MAX_FACTORED,
    RING,
    TOO_LARGE,
    Fact,
    Unproved,
    coefficients,
    variables_of,
)

MAX_UNFOLDED = 24  # terms of a Sum or Product that are written out
MAX_NODES = 50_000  # of expressions, over the life of one algebra

dimension = sympy.Symbol(DIMENSION, positive=True)

Indices = Mapping[str, Number]  # the values of t and of the indices of enclosing sums


class Impossible(Unproved):
    """No point meets the side conditions."""


class Algebra(Functions):
    """An equality defines one symbol by the others. An inequality becomes a fact, or is dropped if it cannot."""

    def __init__(self, claim: Statement, more: Sequence[Condition] = ()) -> None:
        super().__init__()
        self.claim, self._nodes = claim, 0
        self.has_dimension = type(claim) is Claim and DIMENSION in claim.observed
        conditions = [*more, *claim.where, *claim.implied]
        self.definitions = _definitions(conditions)
        for symbol in self.definitions:
            conditions += _range(symbol)
        for condition in conditions:
            for larger, smaller, strict in inequalities_of(condition):
                self._assume(larger, smaller, strict, condition)

    def _assume(self, larger: sympy.Expr, smaller: sympy.Expr, strict: bool, condition: Condition) -> None:
        excess = None
        with suppress(Unproved):
            excess = self(larger) - self(smaller)
        if excess is None:
            return
        if strict and larger.is_integer and smaller.is_integer:
            excess, strict = excess - 1, False
        if excess <= 0 if strict else excess < 0:
            raise Impossible(f"no point meets the condition {as_text(condition)}")
        poly = excess.as_fact().poly
        if any(c < 0 for c in poly.coeffs()):
            factors = poly.factor()[1] if len(poly) <= MAX_FACTORED else []
            idle = (factor**power for factor, power in factors if self.signs.holds(factor, strict=True))
            self.signs.facts.append(Fact(poly / prod(idle, start=poly**0), strict))

    def __call__(self, node: sympy.Expr, indices: Indices | None = None) -> Number:
        indices = indices or {}

        def shown(*values: sympy.Expr) -> sympy.Expr:
            named = dict(zip(indices, values, strict=True))
            return node.xreplace({x: named[x.name] for x in node.free_symbols if x.name in named})

        return self._value(node, indices).shown_as(shown, *indices.values())

    def _value(self, node: sympy.Expr, indices: Indices) -> Number:
        self._nodes += 1
        if self._nodes > MAX_NODES:
            raise Unproved(TOO_LARGE)
        if node.is_Rational:
            return self.one * Fraction(node.p, node.q)
        if node.is_Symbol:
            return indices[node.name] if node.name in indices else self.once((node,), lambda: self._symbol(node))
        if node is sympy.E:
            return self.e
        if node is sympy.pi:
            return self.once((node,), lambda: self.constant(Real.pi(), node))
        if isinstance(node, sympy.Sum | sympy.Product):
            return self._fold(node, indices)
        parts = [self(argument, indices) for argument in node.args]
        match node:
            case sympy.Add() | sympy.Mul():
                return reduce(add if node.is_Add else mul, parts)
            case sympy.exp():
                return self.power(self.e, *parts)
            case sympy.Pow():
                return self.power(*parts)
            case sympy.log() | log2() if len(parts) == 1:
                return self.log(*parts) / (self.log(self.one * 2) if isinstance(node, log2) else 1)
            case sympy.Abs():
                return self.abs(*parts)
            case sympy.Max() | sympy.Min():
                side = 1 if isinstance(node, sympy.Max) else -1
                return reduce(lambda x, y: (x + y + side * self.abs(x - y)) / 2, parts)
            case sympy.ceiling() | sympy.floor():
                return self._rounded(parts[0], 1 if isinstance(node, sympy.ceiling) else -1)
            case AppliedUndef() if node.name in self.claim.sequences and parts[0] >= 1:
                return self.once(("sequence", node.name, *parts), lambda: self.variable(*parts, positive=True))
        raise Unproved(f"{as_text(node):.100} is not understood")

    def _symbol(self, symbol: sympy.Symbol) -> Number:
        if self.claim.symbols.get(symbol.name) != symbol and not (symbol == dimension and self.has_dimension):
            raise Unproved(f"the claim has no symbol {symbol.name:.40}")
        if symbol in self.definitions:
            value = self(self.definitions[symbol])
            if symbol.is_integer and value.fraction is not None and value.fraction.denominator != 1:
                raise Impossible(f"{symbol} is not an integer")
            return value
        if symbol == delta:
            return 1 / (1 + self.variable(positive=True))
        if symbol.is_integer:
            least = 1 if symbol.is_positive else 0
            return least + self.variable(meaning=symbol - least, whole=True)
        return self.variable(meaning=symbol, positive=True)

    def _rounded(self, x: Number, side: int) -> Number:
        if (fraction := x.fraction) is not None:
            return self.one * (ceil if side > 0 else floor)(fraction)
        return self.once(("rounded", side, x), lambda: self.between(x, x + side))

    def index(self, count: Number, indices: Indices | None = None) -> Number:
        """A variable that runs over 0, …, count − 1, and that none of the given indices depends on."""

        def make() -> Number:
            variable = self.variable(count, meaning=t - 1, whole=True)
            self.record(variable).scope |= variable.variables
            self.record(variable).facts.append((count - 1 - variable).as_fact())
            return variable

        taken = frozenset().union(*(value.scope for value in (indices or {}).values()))
        return next(x for copy in naturals() if not (x := self.once(("index", count, copy), make)).variables & taken)

    def _fold(self, node: sympy.Sum | sympy.Product, indices: Indices) -> Number:
        """The last terms are split off until the number left has no constant part, which ties t + 1 to t."""
        *inner, (index, first, last) = node.limits
        body = node.func(node.function, *inner) if inner else node.function
        low, high = self(first, indices), self(last, indices)
        if not (first.is_integer and last.is_integer):
            if low.fraction is None or high.fraction is None:
                raise Unproved("a limit of a Sum or Product may not be an integer")
            low, high = self._rounded(low, 1), self._rounded(high, -1)
        count, is_sum = high - low + 1, isinstance(node, sympy.Sum)
        if count <= 0:
            return self.one * (0 if is_sum else 1)
        constant = count.top.subs(dict.fromkeys(count.variables, 0)).leading_coefficient()
        split = int(constant.floor()) if count.bottom.is_one() and 0 < constant <= MAX_UNFOLDED else 0
        while not count >= split:
            if (split := split - 1) < 0:
                raise Unproved("the limits of a Sum or Product are not shown to be in order")
        parts = [self(body, {**indices, index.name: high - back}) for back in range(split)]
        if (count := count - split) != 0:
            k = self.index(count, indices)
            inside = {**indices, index.name: low + k}
            if is_sum:
                parts += [self._sum(self(term, inside), k, count) for term in sympy.Add.make_args(body)]
            else:
                parts.append(self._product(self(body, inside), k, count))
        return reduce(add if is_sum else mul, parts)

    def _sum(self, term: Number, k: Number, count: Number) -> Number:
        """What does not depend on the index is taken outside."""
        content, factors = self.signs.factor(term.bottom)
        inside, outside = self.one, self.one * content
        for factor, power in ((term.of(factor), int(power)) for factor, power in factors):
            if not factor.scope >= k.variables:
                outside *= factor**power
            elif factor > 0 or factor < 0:
                sign = 1 if factor > 0 else -1
                inside, outside = inside * (factor * sign) ** power, outside * sign**power
            else:
                raise Unproved("the terms of a Sum have a divisor of unknown sign")
        pieces = [(term.top, RING.constant(1))]
        for index in sorted(variables_of(term.top)):
            if self.signs.variables[index].scope >= k.variables:
                x = RING.gen(index)
                pieces = [(c, rest * x**p) for poly, rest in pieces for p, c in enumerate(coefficients(poly, index))]
        totals = (self._plain_sum(term.of(rest) / inside, k, count) * c for c, rest in pieces if not c.is_zero())
        return sum(totals, self.one * 0) / outside

    def _plain_sum(self, term: Number, k: Number, count: Number) -> Number:
        """Of non-negative terms. Powers of the index have Faulhaber's closed form."""
        power = int(term.top.total_degree())
        if power <= 8 and term == k**power:
            bernoulli = fmpq_poly.bernoulli_poly(power + 1).coeffs()
            return sum((count**p * c for p, c in enumerate(bernoulli) if p), self.one * 0) / (power + 1)
        return self._folded(sympy.Sum, term, k, count)

    def _product(self, term: Number, k: Number, count: Number) -> Number:
        if not term.scope >= k.variables:
            return self.power(term.of(term.top) / term.of(term.bottom), count)
        if not term >= 0:
            raise Unproved("the factors of a Product are not shown to be non-negative")
        return self._folded(sympy.Product, term, k, count)

    def _folded(self, kind: type, term: Number, k: Number, count: Number) -> Number:
        def make() -> Number:
            scope = (term.scope - k.variables) | count.scope
            if kind is sympy.Sum:
                return self.variable(scope=scope)
            if term >= 1:
                return 1 + self.variable(scope=scope)
            value = self.variable(scope=scope, positive=term > 0)
            self.record(value).facts += [(1 - value).as_fact()] if term <= 1 else []
            return value

        return self.once((kind, k, term), make)


def _definitions(conditions: list[Condition]) -> dict[sympy.Symbol, sympy.Expr]:
    """Solve each equality that reads a·xᵏ + b = 0 for x, a real symbol if possible."""
    solved: dict[sympy.Symbol, sympy.Expr] = {}
    for condition in conditions:
        difference = condition.left - condition.right
        for symbol, value in solved.items():
            difference = difference.xreplace({symbol: value}) if is_tame(difference) else difference
        if condition.sign != "==" or difference.free_symbols & solved.keys():
            continue
        for symbol in sorted(difference.free_symbols, key=lambda x: (bool(x.is_integer), x != condition.left, x.name)):
            b, rest = difference.as_independent(symbol, as_Add=True)
            a, power = rest.as_independent(symbol, as_Add=False)
            base, exponent = power.as_base_exp()
            plain = not a.has(sympy.Sum, sympy.Product) and (a.is_positive or a.is_negative)
            if plain and base == symbol and exponent.is_Rational and (exponent == 1 or (-b / a).is_positive):
                solved[symbol] = (-b / a) ** (1 / exponent)
                break
    return solved


def is_tame(expression: sympy.Expr) -> bool:
    """Whether sympy may put values into it: it would work out n**T in full, and it reads empty sums its own way."""
    small = all(power.exp.is_Rational and abs(power.exp) <= 8 for power in expression.atoms(sympy.Pow))
    return small and not expression.has(sympy.Sum, sympy.Product)


def _range(symbol: sympy.Symbol) -> list[Condition]:
    below_one = [Condition(symbol, "<", sympy.S.One)] if symbol == delta else []
    return [Condition(symbol, ">" if symbol.is_positive else ">=", sympy.S.Zero), *below_one]


def inequalities_of(condition: Condition) -> Iterator[tuple[sympy.Expr, sympy.Expr, bool]]:
    """What a condition implies, each as a larger side, a smaller side and whether it is strict."""
    left, sign, right = condition.left, condition.sign, condition.right
    sides = [(left, right)] * (sign in (">", ">=", "==")) + [(right, left)] * (sign in ("<", "<=", "=="))
    for larger, smaller in sides:
        for high in larger.args if isinstance(larger, sympy.Min) else [larger]:
            for low in smaller.args if isinstance(smaller, sympy.Max) else [smaller]:
                yield high, low, sign in ("<", ">")
