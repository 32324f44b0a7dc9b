"""Proofs that a polynomial in non-negative variables is non-negative, given some facts.

The search is incomplete and bounded. Each of its rules is exact, so a yes is a proof and a no says nothing.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import compress
from random import Random
from typing import Any, NamedTuple, TypeAlias

import sympy
from flint import fmpq, fmpq_mpoly_ctx

from boundcheck.arithmetic.real import Real, precision
from boundcheck.errors import BoundcheckError

MAX_VARIABLES = 64
MAX_TERMS = 2_000  # of one polynomial
MAX_FACTORED = 200
MAX_DEGREE = 120
MAX_FACTS = 4  # that one proof may use
WORK_PER_QUESTION = 60_000  # terms looked at
WORK_IN_ALL = 1_000_000
POINTS = 32  # at which a goal is tried first, to give up early on one that is false

TOO_LARGE = "the expressions are too large to compare"

Poly: TypeAlias = Any  # flint's fmpq_mpoly
RING = fmpq_mpoly_ctx.get(("x", MAX_VARIABLES), "lex")
GENERATORS = RING.gens()


class Unproved(BoundcheckError):
    """A certificate that does not establish its claim. The message gives the mathematical reason."""

    def __str__(self) -> str:
        """Any further arguments fill the {} of the message. They are slow to print, and a search never asks."""
        return self.args[0].format(*self.args[1:]) if self.args[1:] else self.args[0]


class Fact(NamedTuple):
    """The polynomial is at least 0, or if strict above 0."""

    poly: Poly
    strict: bool = False


@dataclass
class Variable:
    """A non-negative quantity."""

    meaning: sympy.Expr | None = None  # for people, if it has a plain one
    positive: bool = False
    whole: bool = False
    scope: frozenset[int] = frozenset()  # the indices, of sums or of updates, on which it depends
    facts: list[Fact] = field(default_factory=list)  # used only where it occurs, since a range may be empty
    square: Poly | None = None  # it is the root of this
    value: Real | None = None  # it is this positive constant


def variables_of(*polys: Poly) -> set[int]:
    varying = (poly for poly in polys if not poly.is_constant())
    return {index for poly in varying for index in compress(range(MAX_VARIABLES), poly.degrees())}


def coefficients(poly: Poly, index: int) -> list[Poly]:
    """Of the powers of one variable, the lowest first."""
    found = []
    while not poly.is_zero():
        poly, rest = divmod(poly, GENERATORS[index])
        found.append(rest)
    return found


def is_small(poly: Poly) -> bool:
    return len(poly) <= MAX_TERMS and poly.total_degree() <= MAX_DEGREE


class Signs:
    """The variables, and what is known of them."""

    def __init__(self) -> None:
        self.variables: dict[int, Variable] = {}
        self.facts: list[Fact] = []
        self.work = WORK_IN_ALL
        self._stop = 0
        self._relations: list[Poly] = []  # of the roots, the latest first
        self._rng = Random(0)
        self._points = [[fmpq(0)] * MAX_VARIABLES for _ in range(POINTS)]
        self._placed = 0
        self._answers: dict[tuple[str, bool, int], bool] = {}
        self._values: dict[str, Callable[[int], fmpq]] = {}  # a deeper search meets the same polynomials again
        self._factored: dict[str, tuple[fmpq, list[tuple[Poly, int]]]] = {}

    def add(self, variable: Variable) -> int:
        """Later variables come first in the ring's order, so the square of a root leads its relation."""
        index = MAX_VARIABLES - 1 - len(self.variables)
        if index < 0:
            raise Unproved(f"the expressions have more than {MAX_VARIABLES} distinct parts")
        self.variables[index] = variable
        if variable.square is not None:
            self._relations.insert(0, GENERATORS[index] ** 2 - variable.square)
        return index

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise Unproved(TOO_LARGE)

    def reduced(self, poly: Poly) -> Poly:
        """With every square of a root written out."""
        for relation in self._relations if self._relations and poly.total_degree() > 1 else []:
            poly %= relation
        return poly

    def factor(self, poly: Poly) -> tuple[fmpq, list[tuple[Poly, int]]]:
        """Its content, and its irreducible factors with their powers."""
        if (key := str(poly)) not in self._factored:
            self._factored[key] = poly.factor()
        return self._factored[key]

    def is_nonzero(self, poly: Poly) -> bool:
        return self.holds(poly, strict=True) or self.holds(-poly, strict=True)

    def holds(self, goal: Poly, *, strict: bool = False) -> bool:
        if goal.is_constant():
            return goal.leading_coefficient() > 0 or (goal.is_zero() and not strict)
        positive = frozenset(index for index, variable in self.variables.items() if variable.positive)
        if self._is_plain(goal, strict, positive):
            return True
        key = (str(goal), strict, len(self.facts))
        if key not in self._answers:
            facts, self._stop = self._facts_about(goal), max(self.work - WORK_PER_QUESTION, 0)
            depths = range(min(len(facts), MAX_FACTS) + 1)
            self._answers[key] = any(self._search(goal, strict, facts, positive, depth) for depth in depths)
        return self._answers[key]

    def _looks_false(self, goal: Poly, facts: list[Fact]) -> bool:
        """Whether it is clearly negative at one of the points that meet the facts."""
        self._place_variables()
        if not any(c < 0 for c in goal.coeffs()):
            return False
        value, given = self._at_points(goal), [self._at_points(fact.poly) for fact in facts]
        size: Poly = None
        for point in range(POINTS):
            self.work -= 3 + len(goal) // 8
            if all(fact(point) > 0 for fact in given) and value(point) < 0:
                size = size or RING.from_dict({powers: abs(c) for powers, c in goal.terms()})
                if -value(point) * 10**9 > size(*self._points[point]):  # roots and constants were rounded
                    return True
        return False

    def _at_points(self, poly: Poly) -> Callable[[int], fmpq]:
        if (key := str(poly)) not in self._values:
            self._values[key] = cache(lambda point: poly(*self._points[point]))
        return self._values[key]

    def _place_variables(self) -> None:
        """Give the new ones a value at each point."""
        for index, variable in list(self.variables.items())[self._placed :]:
            for point in self._points:
                if variable.square is not None:
                    value: Any = float(Real(max(variable.square(*point), fmpq(0))).sqrt())
                elif variable.value is not None:
                    value = float(variable.value)
                else:
                    value = self._rng.randint(4, 7) * 2.0 ** round(self._rng.gauss(-2, 5))
                point[index] = fmpq(*min(value, 1e300).as_integer_ratio())
        self._placed = len(self.variables)

    def _facts_about(self, goal: Poly) -> list[Fact]:
        facts, seen, waiting = list(self.facts), set(), variables_of(goal, *(fact.poly for fact in self.facts))
        while waiting:
            seen.add(index := min(waiting))
            variable = self.variables[index]
            facts += variable.facts
            waiting |= variables_of(*(fact.poly for fact in variable.facts)) | self._under(index)
            waiting -= seen
        return facts[::-1]

    def _under(self, index: int) -> set[int]:
        """The variables under a root."""
        square = self.variables[index].square
        inner = set() if square is None else variables_of(square)
        return inner.union(*map(self._under, inner))

    def _fixed_by(self, poly: Poly) -> set[int]:
        return set().union(*map(self._under, variables_of(poly)))

    def _is_plain(self, goal: Poly, strict: bool, positive: frozenset[int]) -> bool:
        """Whether no coefficient is negative, once constants such as e are rounded the unfavourable way."""
        if any(coefficient < 0 for coefficient in goal.coeffs()):
            values = {index: self.variables[index].value for index in variables_of(goal)}
            ends = {index: _ends(value) for index, value in values.items() if value is not None}
            if not ends:
                return False
            gains: Poly = RING.from_dict({powers: c for powers, c in goal.terms() if c > 0})
            low, high = ({index: pair[side] for index, pair in ends.items()} for side in (0, 1))
            goal = gains.subs(low) - (gains - goal).subs(high)
            if any(coefficient < 0 for coefficient in goal.coeffs()):
                return False
        return not (strict and goal.subs(dict.fromkeys(variables_of(goal) - positive, 0)).is_zero())

    def _search(self, goal: Poly, strict: bool, facts: list[Fact], positive: frozenset[int], depth: int) -> bool:
        self.work -= len(goal) + 20
        if self.work < self._stop or not is_small(goal):
            return False
        if self._is_plain(goal, strict, positive):
            return True
        if self._is_plain(-goal, False, positive) or self._looks_false(goal, facts):
            return False

        def holds(poly: Poly, strict: bool = strict) -> bool:
            return self._search(self.reduced(poly), strict, facts, positive, depth)

        present = sorted(variables_of(goal))
        roots = [index for index in present if self.variables[index].square is not None]
        if self._by_coefficients(goal, facts, holds) or self._by_factors(goal, strict, holds):
            return True
        if roots and self._without_root(goal, min(roots, key=lambda i: self.variables[i].value is not None), holds):
            return True
        for index in [] if roots else present:
            if len(parts := coefficients(goal, index)) == 3:  # by the discriminant
                low, middle, high = parts
                if self._is_plain(high, False, positive) and holds(4 * low * high - middle**2) and holds(low):
                    return True
        return depth > 0 and any(
            all(self._search(new_goal, strict, rest, flags, depth - 1) for new_goal, rest, flags in cases)
            for cases in self._substitutions(goal, facts, positive)
        )

    def _by_coefficients(self, goal: Poly, facts: list[Fact], holds: Callable[..., bool]) -> bool:
        """Of the powers of the first variable for which that looks promising."""
        for index in sorted(variables_of(goal) - self._fixed_by(goal)):
            if self.variables[index].square is None and self.variables[index].value is None:
                first, *others = coefficients(goal, index)
                if not any(self._looks_false(part, facts) for part in (first, *others)):
                    return holds(first) and all(holds(part, False) for part in others)
        return False

    def _by_factors(self, goal: Poly, strict: bool, holds: Callable[..., bool]) -> bool:
        if len(goal) > MAX_FACTORED:
            return False
        self.work -= len(goal) * int(goal.total_degree())
        sign, factors = self.factor(goal)
        if len(factors) == 1 and factors[0][1] == 1:
            return False
        for factor, power in factors:
            if (strict or power % 2) and not holds(factor):
                if not holds(-factor):
                    return False
                sign *= (-1) ** power
        return sign > 0

    def _without_root(self, goal: Poly, index: int, holds: Callable[..., bool]) -> bool:
        """a + b·√R has the sign of its larger term."""
        (a, b), square = coefficients(goal, index), self.variables[index].square
        if holds(b, False):
            if holds(a) or holds(b * b * square - a * a):
                return True
            inner = _exact_root(square)  # then the root is an absolute value, and at least each of ±inner
            return inner is not None and (holds(a + b * inner) or holds(a - b * inner))
        return holds(a, False) and holds(a * a - b * b * square)

    def _substitutions(
        self, goal: Poly, facts: list[Fact], positive: frozenset[int]
    ) -> Iterator[list[tuple[Poly, list[Fact], frozenset[int]]]]:
        """Ways to spend a fact a·x + b ≥ 0: write x so that the fact holds whatever value the new x ≥ 0 takes."""
        fixed_by = self._fixed_by
        free = variables_of(goal) - fixed_by(goal)
        for fact in facts:
            for index in sorted(free & variables_of(fact.poly) - fixed_by(fact.poly)):
                variable, parts, x = self.variables[index], coefficients(fact.poly, index), GENERATORS[index]
                if len(parts) != 2 or variable.square is not None or variable.value is not None:
                    continue
                b, a = parts
                if self._is_plain(a, True, positive):
                    values = [(x - b, a)]
                elif self._is_plain(-a, True, positive):  # x = U/(1 + x) reaches all of (0, U]
                    values = [(b, -a * (1 + x)), *([] if index in positive else [(0 * x, x**0)])]
                else:
                    continue
                flags = positive | {index} if fact.strict else positive - {index}
                others = [other for other in facts if other is not fact and index not in fixed_by(other.poly)]
                own = Fact(x, index in positive)
                yield [
                    (
                        self._replaced(goal, index, *value),
                        [
                            Fact(poly, other.strict)
                            for other in (*others, own)
                            if not self._is_plain(
                                poly := self._replaced(other.poly, index, *value), other.strict, flags
                            )
                        ],
                        flags,
                    )
                    for value in values
                ]

    def _replaced(self, poly: Poly, index: int, top: Poly, bottom: Poly) -> Poly:
        """At x = top/bottom, times a power of the positive bottom."""
        total, scale = 0 * poly, bottom**0
        for coefficient in reversed(coefficients(poly, index)):
            total, scale = total * top + coefficient * scale, scale * bottom
            if len(total) > 20 * MAX_TERMS:
                raise Unproved(TOO_LARGE)
        self.work -= len(total)
        return self.reduced(total)


def _exact_root(poly: Poly) -> Poly | None:
    content, factors = poly.factor_squarefree()
    if len(factors) == 1 and factors[0][1] == 2 and content == 1:
        return factors[0][0]
    return None


def _ends(value: Real) -> tuple[fmpq, fmpq]:
    """Rationals around a positive constant."""
    with precision(80):
        ends = [end.raw if end.fraction is not None else end.raw.fmpq() for end in (value.lower(), value.upper())]
    return max(ends[0], fmpq(0)), ends[1]
