"""The lemmas inside a stability proof: inequalities between two points of one loss, or between two coupled runs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import sympy

from boundcheck.claims.algorithms import AGDA, ERM, ESP, GD, GDA, SGD, SGDA, Algorithm, Output
from boundcheck.claims.claim import Claim, LossStatement
from boundcheck.claims.quantities import ArgumentStability, DualityGap, Mode, OptimizationError
from boundcheck.claims.statement import Entry, Wording
from boundcheck.claims.symbols import t
from boundcheck.errors import BadInput


@dataclass(frozen=True, kw_only=True)
class Inequality(LossStatement):
    """`value` is at most the bound. Both may use the names of the glossary, which are computed from the instance."""

    glossary: ClassVar[dict[str, str]]
    value: Any
    mode: Mode = Mode.ALWAYS

    @cached_property
    def named(self) -> list[str]:
        """The names of the glossary that it uses."""
        parts = (part for entry in self.entries for part in sympy.preorder_traversal(entry.expression))
        used = {getattr(part, "name", None) for part in parts}
        return [name for name in self.glossary if name in used]

    def _worded(self, setting: str) -> Wording:
        meanings = "; ".join(f"${sympy.latex(sympy.Symbol(name))}$ is {self.glossary[name]}" for name in self.named)
        return Wording(f"{setting} Here {meanings}." if meanings else setting, "left side", sympy.latex(self.value))

    def _read_subject(self) -> None:
        super()._read_subject()
        self._set("value", self._read("value", self.value))
        if self.mode is not Mode.ALWAYS:
            raise BadInput("mode: both sides are plain numbers, so it takes 'always' only")


@dataclass(frozen=True, kw_only=True)
class TwoPoints(Inequality):
    """For one loss f and any two points u, u' of its domain. What is assumed of F_S is assumed of f."""

    kind = "two-points"
    glossary: ClassVar = {
        "d": r"$\|u - u'\|$",
        "dw": r"$\|w - w'\|$",
        "dv": r"$\|v - v'\|$",
        "d_next": "the distance after a gradient step from each point, with no projection",
        "inner": r"$\langle u - u', g(u) - g(u') \rangle$",
        "rise": "$f(u) - f(u')$",
        "gw": r"$\|\nabla_w f(u)\|$",
        "gv": r"$\|\nabla_v f(u)\|$",
        "g_other": r"$\|g(u')\|$",
        "d_response": "the distance between the maximisers in $v$ at $w$ and at $w'$",
    }
    step: Any = None  # for `d_next`
    minimax: bool = False  # needed only if nothing else speaks of v

    @cached_property
    def is_game(self) -> bool:
        return self.minimax or super().is_game or not {"dv", "gv", "d_response"}.isdisjoint(self.named)

    @cached_property
    def plain(self) -> Claim:
        iterative, exact, quantity = (GDA, ESP, DualityGap) if self.is_game else (GD, ERM, OptimizationError)
        return self._stand_in(exact() if self.step is None else iterative(step=self.step), quantity())

    @property
    def observed(self) -> frozenset[str]:
        return frozenset(self.glossary)

    @property
    def parameters(self) -> list[Entry]:
        return [*self._entries_of(step=(-1, 2)), *super().parameters, Entry("value", self.value)]

    @property
    def wording(self) -> Wording:
        gradient = r"(\nabla_w f, -\nabla_v f)" if self.is_game else r"\nabla f"
        step = "" if self.step is None else f" The step is ${sympy.latex(self.step)}$."
        return self._worded(f"Take one loss $f$, with $g = {gradient}$, and any points $u$, $u'$ of its domain.{step}")

    def _read_subject(self) -> None:
        super()._read_subject()
        self._read_fields("step")
        if self.step is not None and self.step.has(t):
            raise BadInput("step: there is only one step, so it may not use t")
        if self.step is None and "d_next" in self.named:
            raise BadInput("step: this key is missing, and d_next needs it")
        _ = self.plain


@dataclass(frozen=True, kw_only=True)
class CoupledRuns(Inequality):
    """For two runs of T updates that share their draws, on any two neighbouring samples. Iterate 1 is the start."""

    kind = "coupled-runs"
    glossary: ClassVar = {
        "d": "the mean distance between the runs at an iterate",
        "dw": "the mean distance in $w$ at an iterate",
        "dv": "the mean distance in $v$ at an iterate",
        "d_given": "the mean final distance, given that the runs agree at an iterate",
        "dw_given": "the mean final distance in $w$, given that the runs agree at an iterate",
        "dv_given": "the mean final distance in $v$, given that the runs agree at an iterate",
        "weak": "the weak stability of the last iterate",
        "weak_printed": "the weak stability of the last iterate, with the sign that Lei et al. print",
    }
    algorithm: Algorithm

    @cached_property
    def plain(self) -> Claim:
        return self._stand_in(self.algorithm, ArgumentStability())

    @property
    def is_game(self) -> bool:
        return self.plain.is_game

    @cached_property
    def uses_horizon(self) -> bool:
        return True

    @property
    def observed(self) -> frozenset[str]:
        return frozenset({"weak", "weak_printed"})

    @property
    def observed_sequences(self) -> frozenset[str]:
        return frozenset(self.glossary) - self.observed

    @property
    def parameters(self) -> list[Entry]:
        return [*self.plain.parameters, Entry("value", self.value)]

    @property
    def wording(self) -> Wording:
        runs = "It runs on two neighbouring samples with the same draws, and iterate 1 is the start."
        return self._worded(f"{self.plain.wording.setting} {runs}")

    def _read_subject(self) -> None:
        super()._read_subject()
        self._set("algorithm", self.plain.algorithm)
        algorithm, kind = self.algorithm, type(self.algorithm)
        steps = {name: step for name, step in algorithm.settings.items() if name.startswith("step")}
        if kind not in (SGD, GD, SGDA, GDA, AGDA) or algorithm != kind(**steps, output=Output.LAST):
            raise BadInput("algorithm: expected sgd, gd, sgda, gda or agda, with nothing set but the steps")
        for name in () if self.is_game else self.named:
            if name.startswith(("dv", "weak")):
                raise BadInput(f"{name} is for minimax problems, but algorithm {algorithm.name!r} is for minimisation")
