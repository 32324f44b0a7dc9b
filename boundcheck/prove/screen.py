"""Points that the claim allows. A guess that fails at one of them, in intervals, is not worth a symbolic check."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, reduce
from itertools import islice
from operator import add, mul
from random import Random

import sympy

from boundcheck.arithmetic.real import Real
from boundcheck.claims.evaluation import Values, evaluate
from boundcheck.claims.point import Point
from boundcheck.claims.symbols import T, delta, t
from boundcheck.errors import BoundcheckError
from boundcheck.evidence.certificates.algebra import is_tame
from boundcheck.evidence.certificates.setting import Setting

POINTS, TRIES = 16, 64
MAX_TERMS = 20  # the longest run at which a Sum or Product is worked out
POWERS = (0, 1, 1, 2, 2, 3, 8, 24, 64)  # of 4, for an integer

Evaluator = Callable[[sympy.Expr], Real]  # of expressions, at one point


class Screen:
    def __init__(self, setting: Setting) -> None:
        self.claim, self.definitions = setting.claim, setting.algebra.definitions
        self.repeats = setting.program.repeats

    @cached_property
    def points(self) -> list[Evaluator]:
        tame = all(map(is_tame, self.definitions.values()))
        return list(islice(self._allowed(), POINTS)) if tame and not self.claim.sequences else []

    def _allowed(self) -> Iterator[Evaluator]:
        rng, four, claim = Random(0), sympy.Integer(4), self.claim
        for _ in range(TRIES):
            known = {
                x: four ** (rng.choice(POWERS) if x.is_integer else round(rng.gauss(0, 2.5)))
                for x in claim.symbols.values()
            }
            if delta in known:
                known[delta] = 1 / (1 + known[delta])
            for symbol, value in reversed(self.definitions.items()):
                known[symbol] = value.xreplace(known)
            if all(x.is_positive and (x.is_Integer or not symbol.is_integer) for symbol, x in known.items()):
                with suppress(BoundcheckError, KeyError):  # a symbol may be computed from the instance
                    point = Point.of({symbol.name: x for symbol, x in known.items()}, exact=True)
                    if known.get(delta, 0) < 1 and all(map(point.holds, (*claim.where, *claim.implied))):
                        yield _remembering({**point.values, t.name: point.values[T.name] if self.repeats else Real(1)})

    def refutes(self, smaller: sympy.Expr, larger: sympy.Expr, *, after_first: bool = False) -> bool:
        """Whether the first is surely above the second somewhere, with t at the last update."""
        folds = smaller.has(sympy.Sum, sympy.Product) or larger.has(sympy.Sum, sympy.Product)
        for index, value in enumerate(self.points):
            last = value(t)
            if (folds and last > MAX_TERMS) or (after_first and last == 1):
                continue
            with suppress(BoundcheckError, KeyError):
                if value(smaller) > value(larger):
                    self.points.insert(0, self.points.pop(index))  # it is likely to refute the next guess too
                    return True
        return False


def _remembering(values: Values) -> Evaluator:
    """Guesses are made of few parts, so each part is worked out once."""

    @cache
    def value(node: sympy.Expr) -> Real:
        if node.is_Add or node.is_Mul:
            return reduce(add if node.is_Add else mul, map(value, node.args))
        return evaluate(node, values, exact=True)

    return value
