"""Which algorithm a claim is about, and its settings. The update rules themselves are in `algorithms.rules`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from enum import EnumType, StrEnum
from functools import cached_property
from typing import Any, ClassVar, Self

import sympy

from boundcheck.claims.recipes import Line, Recipe, named
from boundcheck.claims.statement import choice
from boundcheck.claims.symbols import Condition, t
from boundcheck.claims.tables import key_of
from boundcheck.errors import BadInput, blame

DIMENSION = "dimension"  # of (w, v). A claim about a rule with noise may use it


class Output(StrEnum):
    LAST = "last"
    AVERAGE = "average"
    STEP_WEIGHTED = "step-weighted"
    LINEAR_WEIGHTED = "linear-weighted"


class Sampling(StrEnum):
    WITH_REPLACEMENT = "with-replacement"
    WITHOUT_REPLACEMENT = "without-replacement"
    SHUFFLE_ONCE = "shuffle-once"
    DISTINCT_IN_UPDATE = "distinct-in-update"


_SAMPLINGS = {
    Sampling.WITH_REPLACEMENT: "",
    Sampling.WITHOUT_REPLACEMENT: " (it passes over the sample, in a new random order each time)",
    Sampling.SHUFFLE_ONCE: " (it passes over the sample, in the same random order each time)",
    Sampling.DISTINCT_IN_UPDATE: " (each update draws distinct examples, independently of the other updates)",
}


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    """A field annotated `Any` is a setting: an expression that is never negative."""

    name: ClassVar[str]
    meaning: ClassVar[str]
    plays_game: ClassVar[bool | None]  # minimax, minimisation, or None for either

    def __post_init__(self) -> None:
        for field in fields(self):
            if isinstance(field.type, EnumType):
                object.__setattr__(self, field.name, choice(field.name, field.type, getattr(self, field.name)))

    @property
    def settings(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self) if field.type is Any}
        return {name: value for name, value in values.items() if value is not None}

    @property
    def schedules(self) -> set[str]:
        """The settings that may use the update's index t."""
        return set()

    @property
    def batches(self) -> list[sympy.Expr]:
        """The sizes of its mini-batches."""
        return []

    @property
    def observed(self) -> frozenset[str]:
        return frozenset()

    @property
    def implied(self) -> list[Condition]:
        return [Condition(size, ">=", sympy.S.One) for size in self.batches if size.free_symbols]

    @property
    def description(self) -> str:
        """For people, with formulas between $ signs."""
        settings = [f"{key_of(name)} ${sympy.latex(value)}$" for name, value in self.settings.items()]
        return ", with ".join([self._title, " and ".join(settings)]) if settings else self._title

    def read(self, read: Callable[[str, Any], sympy.Expr]) -> Self:
        """With each setting read as an expression, and checked."""
        result = self._with({name: read(key_of(name), value) for name, value in self.settings.items()})
        for size in result.batches:
            if not size.is_integer or size.has(t) or size.is_nonpositive:
                hint = 'list its symbol under integers = ["b"], or use ceil(...)'
                raise BadInput(f"batch: {size} is not plainly one positive integer for all updates; {hint}")
        return result

    @property
    def _title(self) -> str:
        return self.meaning

    def _with(self, settings: dict[str, Any]) -> Self:
        return replace(self, **settings)


@dataclass(frozen=True, kw_only=True)
class Iterative(Algorithm):
    """Makes T updates from 0."""

    step: Any
    output: Output = Output.LAST

    @property
    def schedules(self) -> set[str]:
        return set(self.settings)


@dataclass(frozen=True, kw_only=True)
class Drawing(Iterative):
    """Draws examples from the sample."""

    sampling: Sampling = Sampling.WITH_REPLACEMENT

    @property
    def _title(self) -> str:
        return self.meaning + _SAMPLINGS[self.sampling]


@dataclass(frozen=True, kw_only=True)
class Stochastic(Drawing):
    batch: Any = None  # how many examples each gradient averages; 1 by default

    @property
    def batches(self) -> list[sympy.Expr]:
        return [] if self.batch is None else [self.batch]


@dataclass(frozen=True, kw_only=True)
class Momentum(Iterative):
    momentum: Any


@dataclass(frozen=True, kw_only=True)
class Solution(Algorithm):
    """Solves the regularised empirical problem exactly."""

    regularizer: Any = 0


class SGD(Stochastic):
    name, meaning, plays_game = "sgd", "projected stochastic gradient descent", False


class GD(Iterative):
    name, meaning, plays_game = "gd", "projected gradient descent", False


class SGDA(Stochastic):
    name, meaning, plays_game = "sgda", "projected stochastic gradient descent-ascent", True


class GDA(Iterative):
    name, meaning, plays_game = "gda", "projected gradient descent-ascent", True


@dataclass(frozen=True, kw_only=True)
class AGDA(Stochastic):
    name, meaning, plays_game = "agda", "alternating stochastic gradient descent-ascent", True
    step_v: Any = None  # defaults to `step`


class SGDmax(Stochastic):
    name, meaning, plays_game = "sgdmax", "stochastic gradient descent in w, at the exact maximiser in v", True


class HeavyBall(Momentum):
    name, meaning, plays_game = "heavy-ball", "the projected heavy-ball method", None


@dataclass(frozen=True, kw_only=True)
class StochasticHeavyBall(Stochastic, Momentum):
    name, meaning, plays_game = "stochastic-heavy-ball", "the projected stochastic heavy-ball method", None


class Nesterov(Momentum):
    name, meaning, plays_game = "nesterov", "Nesterov's projected gradient method", None


@dataclass(frozen=True, kw_only=True)
class StochasticNesterov(Stochastic, Momentum):
    name, meaning, plays_game = "stochastic-nesterov", "Nesterov's projected method with stochastic gradients", None


class Extragradient(Iterative):
    name, meaning, plays_game = "extragradient", "the projected extragradient method", None


@dataclass(frozen=True, kw_only=True)
class StochasticExtragradient(Stochastic):
    name, meaning, plays_game = "stochastic-extragradient", "the projected stochastic extragradient method", None
    same_draw: bool = False

    @property
    def _title(self) -> str:
        return f"{super()._title}, on {'one draw for both gradients' if self.same_draw else 'a draw for each gradient'}"


class OGDA(Iterative):
    name, meaning, plays_game = "ogda", "projected optimistic gradient descent-ascent", True


class StochasticOGDA(Stochastic):
    name, meaning, plays_game = "stochastic-ogda", "projected stochastic optimistic gradient descent-ascent", True


class PPM(Iterative):
    name, meaning, plays_game = "ppm", "the proximal point method", None


class ERM(Solution):
    name, meaning, plays_game = "erm", "the empirical risk minimiser", False


class ESP(Solution):
    name, meaning, plays_game = "esp", "the empirical saddle point", True


@dataclass(frozen=True, kw_only=True)
class Custom(Drawing):
    """A rule that the claim itself carries. `algorithms.custom.rule` makes one from a Python function."""

    name, meaning = "custom", "a rule of its own"
    rule: Recipe
    step: Any = None
    parameters: Mapping[str, Any] | tuple[tuple[str, Any], ...] = ()  # the rule's other settings

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "parameters", tuple(sorted(dict(self.parameters).items())))
        if "step" in dict(self.parameters):
            raise BadInput("parameters: step is a key of its own")
        if self.step is None and self.output is Output.STEP_WEIGHTED:
            raise BadInput("output: 'step-weighted' needs a step")
        with blame("rule"):
            _ = self.lines

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        return self.rule.lines(self.settings)

    def value(self, scalar: sympy.Expr) -> sympy.Expr:
        """A scalar of the rule, with the settings in place of their names."""
        return scalar.xreplace({named(name): value for name, value in self.settings.items()})

    @property
    def plays_game(self) -> bool | None:  # type: ignore[override]
        apart = any(w != v for line in self.lines for _, w, v in line.vector)
        return True if apart or any(line.call == "respond" for line in self.lines) else None

    @property
    def settings(self) -> dict[str, Any]:
        return super().settings | dict(self.parameters)

    @property
    def batches(self) -> list[sympy.Expr]:
        return [self.value(line.size) for line in self.lines if line.size is not None]

    @property
    def observed(self) -> frozenset[str]:
        return frozenset({DIMENSION} if any(line.call == "noise" for line in self.lines) else ())

    @property
    def _title(self) -> str:
        update = f"{'; '.join(self.rule.update).replace('$', '')}; state {', '.join(self.rule.state)}"
        return f"{self.rule.name} [{update}]{_SAMPLINGS[self.sampling]}"

    def _with(self, settings: dict[str, Any]) -> Self:
        return replace(self, step=settings.pop("step", None), parameters=settings)


ALGORITHMS: dict[str, type[Algorithm]] = {
    kind.name: kind
    for kind in (
        *(SGD, GD, SGDA, GDA, AGDA, SGDmax, PPM, ERM, ESP),
        *(HeavyBall, StochasticHeavyBall, Nesterov, StochasticNesterov),
        *(Extragradient, StochasticExtragradient, OGDA, StochasticOGDA, Custom),
    )
}
