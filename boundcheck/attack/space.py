"""The values of a statement's symbols, over many orders of magnitude and up to the edges of `where`."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
import sympy

from boundcheck.arithmetic.simple import simplest
from boundcheck.attack.genes import Genes, Genome
from boundcheck.attack.units import Analysis
from boundcheck.claims.evaluation import evaluate
from boundcheck.claims.parsing import parse_expression
from boundcheck.claims.point import Point
from boundcheck.claims.printing import as_text
from boundcheck.claims.statement import Statement
from boundcheck.claims.symbols import COMPARISONS, Condition, O
from boundcheck.errors import NoWitness, Undefined
from boundcheck.evidence.replay import at_rising_precision

MAX_SIZE = 10**6  # of n and T, unless `where` asks for more
_SEQUENCE = parse_expression("scale * t**tilt * (1 + burst/max(1, t - until + 1)**8)")  # a power law, after a burst
_WITH_SIZE = (0, -1 / 2, -1)  # the powers of T, or else of n, that a step or regularizer may follow
_TOLERANCE = 1e-12


class Space:
    def __init__(self, claim: Statement) -> None:
        self.claim = claim
        keys = {str(s): entry.key for entry in reversed(claim.parameters) for s in entry.expression.free_symbols}
        self.schedules = {name for name, key in keys.items() if not key.startswith("assume")} | set(claim.sequences)
        self.schedules -= {"n", "T"}
        first = {name for name, key in keys.items() if key == "assume.lipschitz"}
        reals = [name for name, symbol in claim.symbols.items() if not symbol.is_integer and name != "delta"]
        self.reals = sorted([*reals, *claim.sequences], key=lambda name: (name not in first, name in self.schedules))
        self.stand_ins = dict.fromkeys(claim.observed_sequences, np.ones_like)  # until there is an instance
        self.analysis = Analysis(claim, self.reals, self._small_point)
        with np.errstate(all="ignore"):
            self.scales = self.analysis.scales()
        self.solved: dict[str, sympy.Expr] = {}
        self.conditions = [c for c in (*claim.where, *claim.implied) if not claim.reads_instance(c.left - c.right)]
        self.on_instance = [condition for condition in claim.where if condition not in self.conditions]
        self._unmet = [self._why_not(condition) for condition in self.conditions]
        self._eliminate()
        self.free = [name for name in (*claim.symbols, *claim.sequences) if name not in self.solved]
        if not claim.uses_horizon:
            self.free.remove("T")
            self.solved["T"] = sympy.S.One
        self.fold_count = sum(len(entry.expression.atoms(sympy.Sum, sympy.Product)) for entry in claim.entries)
        self.edges = [(condition, list(self._edges(condition))) for condition in self.conditions]

    def point(self, genes: Genes, held: Mapping[str, float], margin: float = 0) -> Point:
        """A value that breaks a condition moves to its edge, or `margin` inside. Those in `held` never move."""
        values: dict[str, Any] = {}
        for name in sorted(self.free, key=lambda name: name not in ("n", "T")):
            values[name] = np.float64(held[name] if name in held else self._draw(name, genes, values))
        shapes = {name: _shape(name, genes) for name in self.claim.sequences}
        for _ in range(3):
            broken = [pair for pair in self.edges if not _holds(pair[0], _point(values, shapes), margin)]
            for condition, edges in broken:
                self._repair(condition, [edge for edge in edges if edge[0] not in held], values, shapes, margin)
            if not broken:
                break
        else:
            raise NoWitness(self._unmet[self.conditions.index(broken[0][0])])
        for name, solution in self.solved.items():
            value = _point(values, shapes)(solution)
            values[name] = np.rint(value) if self._is_whole(name) else value
            if not (self._in_range(name, values[name]) and abs(values[name] - value) <= 1e-9 * abs(value)):
                reach = " (the search stays below 1e15)" if self._is_whole(name) and value >= 1e15 else ""
                raise NoWitness(f"no value was found for which {name} == {as_text(solution):.80}{reach}")
        return _point(values, shapes)

    def exact(self, point: Point, tolerance: float) -> dict[str, sympy.Expr]:
        """Simple fractions for the free symbols, and for the rest what the equalities make of them."""

        def fraction(value: float, whole: bool = False) -> sympy.Expr:
            return sympy.Rational(Fraction(int(value)) if whole else simplest(value, tolerance))

        values = {}
        for name in self.free:
            if name in self.claim.sequences:
                numbers = point.values[name].args[0]
                values[name] = _SEQUENCE.xreplace(
                    {sympy.Symbol(k, positive=True): fraction(x) for k, x in numbers.items()}
                )
            elif name == "delta" and point.values[name] > 0.5:
                values[name] = 1 - fraction(1 - point.values[name])
            else:
                values[name] = fraction(point.values[name], self._is_whole(name))
        known = {self.claim.symbols[name]: value for name, value in values.items() if name in self.claim.symbols}
        for name, solution in self.solved.items():
            values[name] = fraction(point.values[name], True) if self._is_whole(name) else solution.xreplace(known)
        return values

    def enlarged(self, genome: Genome, factor: float, power: float) -> Genome:
        """With T multiplied by a factor, n at its largest, and each step divided by this power of the factor."""
        larger = {**genome, "n": MAX_SIZE, "T": genome["T"] * factor}
        for name in self.schedules & genome.keys() - {*self.claim.integers}:
            larger[name] *= factor ** (-power - _WITH_SIZE[int(genome.get(f"{name} with size", 0))])
        return larger

    def with_every_pace(self, n: int, T: int) -> Iterator[Genome]:
        """Those sizes, with steps that follow each power of them, and with steps as long as `where` allows."""
        yield from (
            {"n": n, "T": T} | {f"{name} with size": power for name in self.schedules}
            for power in range(len(_WITH_SIZE))
        )
        yield {"n": n, "T": T} | dict.fromkeys(self.schedules - {*self.claim.integers}, 30)

    def is_undefined(self, point: Point) -> bool:
        """Whether the bound has no real value there, as opposed to one that overflows."""
        try:
            exact = Point.of(self.exact(point, 1e-13), tuple(self.claim.sequences), exact=True)
            at_rising_precision(lambda: exact(self.claim.bound.replace(O, lambda rate: rate)))
        except (NoWitness, KeyError) as error:  # KeyError: it reads something observed on the instance
            return isinstance(error, Undefined)
        return False

    def _why_not(self, condition: Condition) -> str:
        """The reason to give where it cannot be met."""
        if condition not in self.claim.where:
            sides = condition.left, condition.right
            keys = " and ".join(entry.key for entry in self.claim.parameters if entry.expression in sides)
            return f"nothing meets {keys or 'the assumptions'}, which would need {as_text(condition):.80}"
        others = [each for each in self.conditions if each != condition and each.free_symbols & condition.free_symbols]
        together = " and ".join(f"{as_text(each):.80}" for each in (condition, *others[:3]))
        return f"no value was found for which {together}"

    def _draw(self, name: str, genes: Genes, sizes: Mapping[str, float]) -> float:
        if name in ("n", "T"):
            return genes.count(name, 1, MAX_SIZE)
        if name == "delta":
            odds = genes.scale(name, 1e-15, 1e6, 1 / 9)
            return odds / (1 + odds)
        if self._is_whole(name):
            return genes.count(name, 1, 32 if self._held_still(name) else MAX_SIZE) - 1
        centre = self.scales.centres[name]
        if name in self.scales.pinned:
            return centre
        if self._held_still(name):
            return centre * genes.choice(name, (1, 1 / 2, 2, 1 / 4))
        if name in self.schedules:
            size = sizes.get("T", sizes.get("n", 1))
            centre *= size ** genes.choice(f"{name} with size", _WITH_SIZE)
        return centre * genes.scale(name, 1e-6, 1e6)

    def _held_still(self, name: str) -> bool:
        """A rate's constant may depend on it, so it stays moderate and does not follow n or T."""
        return self.claim.rate is not None and name not in self.claim.varying

    def _is_whole(self, name: str) -> bool:
        return name in ("n", "T", *self.claim.integers)

    def _in_range(self, name: str, value: float) -> bool:
        low_enough = value < (1 if name == "delta" else 1e15 if self._is_whole(name) else np.inf)
        return bool(low_enough and (value > 0 or (value == 0 and name in self.claim.integers)))

    def _small_point(self, reals: dict[str, float]) -> Point:
        numbers = dict.fromkeys(self.claim.integers, 1.0) | {"n": 3.0, "T": 3.0, "t": 2.0, "delta": 0.1} | reals
        shapes = {name: _shape(name, Genes({})) for name in self.claim.sequences}
        return _point({name: np.float64(value) for name, value in numbers.items()}, shapes).extended(self.stand_ins)

    def _edges(self, condition: Condition) -> Iterator[tuple[str, sympy.Expr]]:
        """Symbols that can be moved to make a condition tight, the most willing first, each with that value."""

        def reluctance(symbol: sympy.Symbol) -> tuple[Any, ...]:
            name = symbol.name
            return (
                name in self.scales.pinned,
                self._is_whole(name),
                name == "n",
                name != "delta",
                name not in self.schedules,
                name,
            )

        for symbol in sorted(condition.free_symbols, key=reluctance):
            if (edge := _isolate(condition, symbol)) is not None:
                yield symbol.name, edge

    def _eliminate(self) -> None:
        """Solve each equality for one symbol, and put the solution into the other conditions."""
        for index in range(len(self.conditions)):
            condition = self.conditions[index]
            options = list(self._edges(condition)) if condition.sign == "==" else []
            if not options:
                continue
            name, solution = min(options, key=lambda edge: self._is_whole(edge[0]) and not edge[1].is_integer)
            change = {self.claim.symbols[name]: solution}
            self.solved = {other: value.xreplace(change) for other, value in self.solved.items()} | {name: solution}
            self.conditions = [
                Condition(c.left.xreplace(change), c.sign, c.right.xreplace(change)) for c in self.conditions
            ]
            self.conditions[index] = Condition(sympy.S.Zero, "==", sympy.S.Zero)

    def _repair(
        self,
        condition: Condition,
        edges: list[tuple[str, sympy.Expr]],
        values: dict[str, Any],
        shapes: dict[str, dict[str, float]],
        margin: float,
    ) -> None:
        for name, edge in edges:
            old, tight = values[name], _point(values, shapes)(edge)
            inward = 1 + max(4 * margin, 1e-9) * np.sign(tight - old)
            near = np.rint(tight)
            for value in (near, near + 1, near - 1) if self._is_whole(name) else (tight, tight * inward):
                values[name] = value
                if self._in_range(name, value) and _holds(condition, _point(values, shapes), margin):
                    return
            values[name] = old


def _holds(condition: Condition, point: Point, margin: float) -> bool:
    left, right = point(condition.left), point(condition.right)
    whole = condition.left.is_integer and condition.right.is_integer
    gap = abs(left - right) / max(abs(left), abs(right), 1e-300)
    if gap <= _TOLERANCE and (whole or not margin or condition.sign == "==" or not condition.free_symbols):
        return COMPARISONS[condition.sign](0, 0)
    return bool((whole or gap >= margin) and gap > _TOLERANCE and COMPARISONS[condition.sign](left, right))


def _shape(name: str, genes: Genes) -> dict[str, float]:
    burst = genes.choice(f"{name} bursts", (False, True))
    return {
        "tilt": genes.real(f"{name} tilt", -2, 2, 0),
        "burst": genes.scale(f"{name} burst", 1e-2, 1e3) if burst else 0,
        "until": genes.count(f"{name} until", 1, MAX_SIZE) if burst else 1,
    }


def _term(numbers: dict[str, float], index: Any) -> Any:
    return evaluate(_SEQUENCE, numbers | {"t": index})


def _point(values: dict[str, Any], shapes: dict[str, dict[str, float]]) -> Point:
    """The value of a sequence's name is its scale, and becomes the whole sequence."""
    return Point(values | {name: partial(_term, shape | {"scale": values[name]}) for name, shape in shapes.items()})


def _isolate(condition: Condition, symbol: sympy.Symbol) -> sympy.Expr | None:
    """The value of a symbol at which both sides are equal, found by undoing one operation at a time."""
    if condition.left.has(symbol) != condition.right.has(symbol):
        side, other = sorted((condition.left, condition.right), key=lambda each: not each.has(symbol))
    else:
        side, other = sympy.collect(condition.left - condition.right, symbol), sympy.S.Zero
    while side != symbol:
        inner = [argument for argument in side.args if argument.has(symbol)]
        if len(inner) != 1:
            return None
        if side.is_Add or side.is_Mul:
            rest = side.func(*(argument for argument in side.args if argument is not inner[0]))
            other = other - rest if side.is_Add else other / rest
        elif side.is_Pow:
            other = other ** (1 / side.exp) if inner[0] is side.base else sympy.log(other) / sympy.log(side.base)
        elif isinstance(side, sympy.exp | sympy.log):
            other = side.inverse()(other)
        else:
            return None
        side = inner[0]
    return None if other.has(sympy.zoo, sympy.nan, sympy.I) else other
