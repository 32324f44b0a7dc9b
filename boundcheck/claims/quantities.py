"""Which quantity a claim bounds, and in which sense. `measure.quantities` computes them."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, ClassVar

import sympy

from boundcheck.claims.parsing import parse_expression
from boundcheck.claims.primitives import PRIMITIVES, RESAMPLED, Data, units_of
from boundcheck.claims.printing import as_text
from boundcheck.errors import BadInput, blame, unknown


class Mode(StrEnum):
    EXPECTATION = "expectation"
    PROBABILITY = "probability"
    ALWAYS = "always"


@dataclass(frozen=True)
class Quantity:
    name: ClassVar[str]
    formula: ClassVar[str]  # in LaTeX
    data: ClassVar[Data]
    needs_game: ClassVar[bool | None] = None  # minimax only, minimisation only, or None for either
    weak: ClassVar[bool] = False  # a supremum of means
    units: ClassVar[tuple[int, int]] = (1, 0)  # powers of the loss and of length
    nonnegative: ClassVar[bool] = False  # on every outcome
    compares: ClassVar[bool] = True  # it adds a supremum, or subtracts an infimum, over comparators
    compares_on_sample: ClassVar[bool] = False  # that supremum is of F_S, not of F
    subtracts: ClassVar[bool] = False  # it also subtracts a supremum
    same_example: ClassVar[bool] = True  # it compares a loss with itself, so constants in the loss cancel
    spread: ClassVar[int] = 1  # its size is at most this many times the width of the loss's range
    resamples: ClassVar[bool] = False  # S' is S with one example drawn afresh
    convex_if_linear: ClassVar[bool] = True  # in the outputs, if the losses are linear
    convex_if_quadratic: ClassVar[bool] = False

    def check(self, claim: Any) -> None:
        """That it fits the rest of a claim."""


class ArgumentStability(Quantity):
    name, data, units = "argument-stability", Data.NEIGHBOURS, (0, 1)
    nonnegative, compares, convex_if_quadratic = True, False, True
    formula = r"\|u(S) - u(S')\|"


class UniformStability(Quantity):
    name, data = "uniform-stability", Data.NEIGHBOURS
    compares = False
    formula = r"f(u(S); z) - f(u(S'); z)"


@dataclass(frozen=True)
class WeakStability(Quantity):
    name, data, needs_game, weak = "weak-stability", Data.NEIGHBOURS, True, True
    spread = 2
    printed_sign: bool = False  # as in Definition 5(a) of Lei et al., whose two terms can cancel

    @property
    def formula(self) -> str:  # type: ignore[override]
        first, second = ("S", "S'") if self.printed_sign else ("S'", "S")
        in_w = r"\sup_v \mathbb{E}[f(w(S), v; z) - f(w(S'), v; z)]"
        return rf"{in_w} + \sup_w \mathbb{{E}}[f(w, v({first}); z) - f(w, v({second}); z)]"


class OptimizationError(Quantity):
    name, data, needs_game = "optimization-error", Data.SAMPLE, False
    nonnegative, compares_on_sample = True, True
    formula = r"F_S(w) - \inf F_S"


class DualityGap(Quantity):
    name, data, needs_game = "duality-gap", Data.SAMPLE, True
    nonnegative, compares_on_sample = True, True
    formula = r"\sup_{v'} F_S(w, v') - \inf_{w'} F_S(w', v)"


@dataclass(frozen=True)
class GeneralizationGap(Quantity):
    name, data = "generalization-gap", Data.POPULATION
    compares, same_example = False, False
    formula = r"F(u) - F_S(u)"
    two_sided: bool = False


class ExcessRisk(Quantity):
    name, data, needs_game = "excess-risk", Data.POPULATION, False
    nonnegative = True
    formula = r"F(w) - \inf F"


class WeakPDRisk(Quantity):
    name, data, needs_game, weak = "weak-pd-risk", Data.POPULATION, True, True
    formula = r"\sup_{v'} \mathbb{E}[F(w, v')] - \inf_{w'} \mathbb{E}[F(w', v)]"


class WeakPDEmpiricalRisk(Quantity):
    name, data, needs_game, weak = "weak-pd-empirical-risk", Data.POPULATION, True, True
    compares_on_sample = True
    formula = r"\sup_{v'} \mathbb{E}[F_S(w, v')] - \inf_{w'} \mathbb{E}[F_S(w', v)]"


class WeakPDGeneralization(Quantity):
    name, data, needs_game, weak = "weak-pd-generalization", Data.POPULATION, True, True
    subtracts, same_example, spread = True, False, 2
    formula = r"\Delta^{w}(w, v) - \Delta^{w}_S(w, v)"


class StrongPDRisk(Quantity):
    name, data, needs_game = "strong-pd-risk", Data.POPULATION, True
    nonnegative = True
    formula = r"\sup_{v'} F(w, v') - \inf_{w'} F(w', v)"


class StrongPDGeneralization(Quantity):
    name, data, needs_game = "strong-pd-generalization", Data.POPULATION, True
    subtracts = True
    formula = r"\Delta^{s}(w, v) - \Delta^{s}_S(w, v)"


class PrimalGeneralization(Quantity):
    name, data, needs_game = "primal-generalization", Data.POPULATION, True
    subtracts, same_example = True, False
    formula = r"R(w) - R_S(w)"


class ExcessPrimalRisk(Quantity):
    name, data, needs_game = "excess-primal-risk", Data.POPULATION, True
    nonnegative = True
    formula = r"R(w) - \inf R"


class ExcessPrimalEmpiricalRisk(Quantity):
    name, data, needs_game = "excess-primal-empirical-risk", Data.SAMPLE, True
    nonnegative, compares_on_sample = True, True
    formula = r"R_S(w) - \inf R_S"


class Derived(Quantity):
    """A formula in `PRIMITIVES`, from which all else about it follows."""

    compares = False
    definition: Any

    @cached_property
    def expression(self) -> sympy.Expr:
        return parse_expression(self.definition, reals=[name for name, each in PRIMITIVES.items() if each.signed])

    @cached_property
    def primitives(self) -> list[str]:
        return sorted(symbol.name for symbol in self.expression.free_symbols if symbol.name in PRIMITIVES)

    @cached_property
    def data(self) -> Data:  # type: ignore[override]
        needs = {PRIMITIVES[name].data for name in self.primitives} - {Data.SAMPLE}
        if len(needs) > 1:
            raise BadInput(f"it mixes two fixed samples with a distribution; is {RESAMPLED} meant?")
        return next(iter(needs), Data.SAMPLE)

    @cached_property
    def formula(self) -> str:  # type: ignore[override]
        symbols = (symbol for symbol in self.expression.free_symbols if symbol.name in PRIMITIVES)
        return sympy.latex(self.expression, symbol_names={x: PRIMITIVES[x.name].formula for x in symbols})

    @cached_property
    def units(self) -> tuple[int, int] | None:  # type: ignore[override]
        return units_of(self.expression)

    @cached_property
    def nonnegative(self) -> bool:  # type: ignore[override]
        return bool(self.expression.is_nonnegative)

    @cached_property
    def needs_game(self) -> bool | None:  # type: ignore[override]
        return any(PRIMITIVES[name].needs_game for name in self.primitives) or None

    @cached_property
    def resamples(self) -> bool:  # type: ignore[override]
        return RESAMPLED in self.primitives

    def check(self, claim: Any) -> None:
        if self.resamples and claim.mode is not Mode.EXPECTATION:
            raise BadInput(f"mode: {self.name!r} is a mean over the example that is replaced: use 'expectation'")


class SquaredArgumentStability(Derived):
    name, definition, convex_if_quadratic = "squared-argument-stability", "distance**2", True


class OnAverageStability(Derived):
    name, definition, convex_if_quadratic = "on-average-stability", RESAMPLED, True


class SquaredOnAverageStability(Derived):
    name, definition, convex_if_quadratic = "squared-on-average-stability", f"{RESAMPLED}**2", True


class SaddleValueError(Derived):
    name, definition, needs_game = "saddle-value-error", "abs(risk - optimal_risk)", True


@dataclass(frozen=True)
class OfEitherRisk(Derived):
    """A power of a norm that is taken of the empirical risk, or else of the population risk."""

    convex_if_quadratic = True
    empirical_definition: ClassVar[str]
    population: bool = False

    @property
    def definition(self) -> str:
        return "population_" * self.population + self.empirical_definition


class GradientNorm(OfEitherRisk):
    name, empirical_definition = "gradient-norm", "gradient_norm"


class SquaredGradientNorm(OfEitherRisk):
    name, empirical_definition = "squared-gradient-norm", "gradient_norm**2"


class DistanceToSolution(OfEitherRisk):
    name, empirical_definition = "distance-to-solution", "distance_to_solution"


class SquaredDistanceToSolution(OfEitherRisk):
    name, empirical_definition = "squared-distance-to-solution", "distance_to_solution**2"


@dataclass(frozen=True)
class CustomQuantity(Derived):
    """A user's own: an expression in the primitives and the claim's symbols."""

    name, convex_if_linear = "custom", False
    definition: Any

    def __post_init__(self) -> None:
        object.__setattr__(self, "definition", as_text(self.definition))
        with blame("definition"):
            if not self.primitives:
                names = sorted(map(str, self.expression.free_symbols)) or [self.definition]
                raise unknown("measurement", names[0], PRIMITIVES)
            _ = self.data
            for node in sympy.preorder_traversal(self.expression):
                measured = any(symbol.name in PRIMITIVES for symbol in node.free_symbols)
                plain = node.func in _OPERATIONS or (node.is_Pow and node.exp.is_Rational)
                if measured and not (plain or node.is_Symbol):
                    allowed = "+, -, *, /, fixed powers, sqrt, exp, log, abs, min and max"
                    raise BadInput(f"{as_text(node):.60} cannot be enclosed: a measurement takes {allowed}")

    def check(self, claim: Any) -> None:
        super().check(claim)
        known = [*PRIMITIVES, *claim.symbols, *claim.observed]
        for name in sorted({symbol.name for symbol in self.expression.free_symbols} - {*known}):
            raise BadInput(f"definition: {unknown('name', name, known)}")
        for name in sorted(claim.symbols.keys() & self.primitives):
            raise BadInput(f"definition: {name} is a measurement, so it cannot be a symbol of the claim too")


_OPERATIONS = (sympy.Add, sympy.Mul, sympy.exp, sympy.log, sympy.Abs, sympy.Min, sympy.Max)


def _named(base: type[Quantity]) -> dict[str, type[Quantity]]:
    below = {name: kind for child in base.__subclasses__() for name, kind in _named(child).items()}
    return ({base.name: base} if "name" in vars(base) else {}) | below


QUANTITIES = _named(Quantity)
