"""Text to sympy, by recursive descent. Nothing here runs the text: `sympify` and `parse_expr` would."""

import math
import re
from collections.abc import Callable, Collection
from fractions import Fraction
from functools import partial

import numpy as np
import sympy

from boundcheck.claims.evaluation import MAX_TERMS, evaluate
from boundcheck.claims.parsing.typeset import MAX_DEPTH, as_plain, name_as_plain, not_an_expression
from boundcheck.claims.symbols import COMPARISONS, RESERVED, O, log2
from boundcheck.errors import BadInput, NoWitness, unknown

MAX_LENGTH = 10_000  # characters
MAX_EXPONENT = 10_000  # of a constant power, and of `exp`
MAX_BITS = 10_000  # of a numerator or denominator
MAX_CHOICES = 40  # of a min or max: sympy compares every two

_TOKEN = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[^\W\d]\w*|\*\*|[<>=!:]=|\S")
_PRODUCT_HINT = " (a product is written with *, or in LaTeX between $ signs)"
_CONSTANTS = {"e": sympy.E, "pi": sympy.pi}
_FOLDS = {"Sum": sympy.Sum, "Product": sympy.Product}
_NOT_REAL = {sympy.zoo, sympy.nan, sympy.oo, -sympy.oo, sympy.I}
_TOO_LARGE = f"a power is too large or not real: the limits are {MAX_EXPONENT} for an exponent, {MAX_BITS} bits"


def _bits(number: sympy.Expr) -> int:
    return max(abs(number.p), number.q).bit_length() if number.is_Rational else 1


def _constant(expression: sympy.Expr) -> float:
    """Its value in floats, since sympy's own evaluation may never end. What cannot be evaluated yet counts as 0."""
    if expression.is_Rational:
        return float(expression)
    try:
        with np.errstate(all="ignore"):
            return float(evaluate(expression, {})) if expression.is_number else 0
    except NoWitness:
        return 0


def _power(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    """A power, refused before sympy works out a number that would fill the memory."""
    size = abs(_constant(exponent))
    if not size <= MAX_EXPONENT or size * (_bits(base.as_coeff_Mul()[0]) - 1) > MAX_BITS:
        raise BadInput(_TOO_LARGE)
    return base**exponent


_UNARY: dict[str, Callable[[sympy.Expr], sympy.Expr]] = {
    "sqrt": sympy.sqrt,
    "exp": partial(_power, sympy.E),
    "log": sympy.log,
    "log2": log2,
    "ceil": partial(sympy.ceiling, evaluate=False),
    "floor": partial(sympy.floor, evaluate=False),
    "abs": partial(sympy.Abs, evaluate=False),
    "O": O,
}
_EXTREMES = {"min": sympy.Min, "max": sympy.Max}


class Parser:
    reads_conditions = False

    def __init__(
        self, text: str, integers: Collection[str], sequences: Collection[str], reals: Collection[str]
    ) -> None:
        plain = as_plain(_short(text), {*integers, *reals}, sequences, conditions=self.reads_conditions)
        self.tokens = ["", *reversed(_TOKEN.findall(plain))]
        self.integers, self.sequences, self.reals = integers, sequences, reals
        self.indices: list[str] = []
        self.depth = 0

    def take(self, *wanted: str) -> str | None:
        return self.tokens.pop() if self.tokens[-1] in wanted else None

    def expect(self, wanted: str) -> None:
        if self.take(wanted) is None:
            raise self.surprise(repr(wanted) if wanted else "an operator")

    def surprise(self, wanted: str) -> BadInput:
        found = self.tokens[-1]
        hint = _PRODUCT_HINT if found == "(" or found[:1].isalnum() else ""
        return BadInput(f"expected {wanted} but found {f'{found!r:.40}' if found else 'the end'}{hint}")

    def sum(self) -> sympy.Expr:
        terms = [self.product()]
        while sign := self.take("+", "-"):
            terms.append(self.product() if sign == "+" else -self.product())
        return _checked(sympy.Add(*terms))

    def product(self) -> sympy.Expr:
        factors = [self.factor()]
        while sign := self.take("*", "/"):
            factors.append(self.factor() if sign == "*" else 1 / self.factor())
        return _checked(sympy.Mul(*factors))

    def factor(self) -> sympy.Expr:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise BadInput(f"the expression is nested more than {MAX_DEPTH} deep")
        if sign := self.take("+", "-"):
            value = self.factor() if sign == "+" else -self.factor()
        else:
            value = self.operand()
            if self.take("**", "^"):
                value = _power(value, self.factor())
        self.depth -= 1
        return _checked(value)

    def operand(self) -> sympy.Expr:
        if self.take("("):
            value = self.sum()
            self.expect(")")
            return value
        if re.match(r"\.?[0-9]", self.tokens[-1]):
            return _number(self.tokens.pop())
        name = self.name()
        if not self.take("("):
            return self.symbol(name)
        value = self.fold(name) if name in _FOLDS else self.call(name)
        self.expect(")")
        return value

    def name(self) -> str:
        if not self.tokens[-1].isidentifier():
            raise self.surprise("a number, a name or a bracket")
        return self.tokens.pop()

    def symbol(self, name: str) -> sympy.Expr:
        if name in self.indices:
            return sympy.Symbol(name, integer=True)
        if name in self.sequences:
            raise BadInput(f"{name} is a sequence: write {name}(t)")
        if name in self.integers and name not in RESERVED:
            return sympy.Symbol(name, integer=True, nonnegative=True)
        if name in self.reals:
            return sympy.Symbol(name, real=True)
        return (_CONSTANTS | RESERVED).get(name, sympy.Symbol(name, positive=True))

    def call(self, name: str) -> sympy.Expr:
        if name not in (known := [*_UNARY, *_EXTREMES, *_FOLDS, *self.sequences]):
            raise BadInput(f"{unknown('function', name, known)}{_PRODUCT_HINT}")
        arguments = [self.sum()]
        while self.take(","):
            arguments.append(self.sum())
        if name in _EXTREMES:
            if any(argument.is_extended_real is False for argument in arguments):
                raise BadInput(f"an argument of {name} is not real")
            extreme = _EXTREMES[name](*arguments, evaluate=False)
            if sum(len(each.args) for each in extreme.atoms(*_EXTREMES.values())) > MAX_CHOICES:
                raise BadInput(f"a min or max has more than the limit of {MAX_CHOICES} arguments, inner ones included")
            return extreme
        if len(arguments) > 1:
            raise BadInput(f"{name} takes one argument")
        return (_UNARY.get(name) or sympy.Function(name, positive=True))(*arguments)

    def fold(self, name: str) -> sympy.Expr:
        """`Sum(body, (index, low, high))`. The index hides any symbol of its name, in the body only."""
        self.indices.append(self.index_ahead())
        body = self.sum()
        index = sympy.Symbol(self.indices.pop(), integer=True)
        for token in (",", "(", index.name, ","):
            self.expect(token)
        low = self.sum()
        self.expect(",")
        high = self.sum()
        self.expect(")")
        if _terms(fold := _FOLDS[name](body, (index, low, high))) > MAX_TERMS:
            raise BadInput(f"a Sum or Product has more than the limit of {MAX_TERMS:,} terms")
        return fold

    def index_ahead(self) -> str:
        level = 0
        for place in range(len(self.tokens) - 1, 2, -1):
            level += {"(": 1, ")": -1}.get(self.tokens[place], 0)
            if level == 0 and self.tokens[place] == "," and self.tokens[place - 2].isidentifier():
                return self.tokens[place - 2]
        raise BadInput("a Sum or Product is written Sum(expression, (k, low, high))")


def _short(text: str) -> str:
    if len(text) > MAX_LENGTH:
        raise BadInput(f"the expression is longer than {MAX_LENGTH} characters")
    return text


def _number(token: str) -> sympy.Expr:
    digits, _, exponent = token.lower().partition("e")
    if len(digits) > MAX_BITS // 4 or abs(float(exponent or 0)) > MAX_BITS // 4:
        raise BadInput(f"the number {token:.30} needs more than {MAX_BITS} bits")
    return sympy.Rational(Fraction(digits)) * sympy.Integer(10) ** int(float(exponent or 0))


def _terms(expression: sympy.Expr) -> float:
    """The most in one of its sums and products, with those inside it. A range that is not constant counts as 1."""
    if not isinstance(expression, sympy.Sum | sympy.Product):
        return max(map(_terms, expression.args), default=1)
    lengths = (_constant(high - low + 1) for _, low, high in expression.limits)
    return math.prod(length for length in lengths if length > 1) * _terms(expression.function)


def _checked(expression: sympy.Expr) -> sympy.Expr:
    """sympy merges numbers and powers as it builds, so parts within the limits may give a whole that is not."""
    parts = expression.atoms(sympy.Atom, sympy.Pow, sympy.exp)
    if not _NOT_REAL.isdisjoint(parts):
        raise BadInput("the expression has no real value anywhere")
    for part in parts:
        if _bits(part) > MAX_BITS:
            raise BadInput(f"a number in the expression needs more than {MAX_BITS} bits")
        if part.args and part.exp.is_Rational and abs(part.exp.p) > MAX_EXPONENT * part.exp.q:
            raise BadInput(_TOO_LARGE)
    return expression


def parse_name(text: str) -> str:
    return name_as_plain(_short(text))


def parse_expression(
    text: str, *, integers: Collection[str] = (), sequences: Collection[str] = (), reals: Collection[str] = ()
) -> sympy.Expr:
    """Plain text, LaTeX or Unicode. Symbols are positive, but for `integers` (from 0 up) and `reals`."""
    parser = Parser(text, integers, sequences, reals)
    expression = parser.sum()
    if sign := parser.take("=", ":=", *COMPARISONS):
        raise not_an_expression(sign)
    parser.expect("")
    return expression
