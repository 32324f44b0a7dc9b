"""Statements about a stationary process itself: its coefficients, and sums of functions of it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import sympy

from boundcheck.claims.kinds.dependent import COEFFICIENTS
from boundcheck.claims.quantities import Mode
from boundcheck.claims.statement import Entry, Statement, Units, Wording, choice
from boundcheck.claims.symbols import Condition
from boundcheck.errors import BadInput


class Processes(StrEnum):
    """Which ones a statement covers."""

    MIXING = "mixing"
    MARKOV = "markov"
    INDEPENDENT = "independent"
    LAGGED_COPY = "lagged-copy"
    NOISY_ECHO = "noisy-echo"

    @property
    def envelope(self) -> str | None:
        """The name of the sequence from which the process is built."""
        return {Processes.LAGGED_COPY: "f", Processes.NOISY_ECHO: "g"}.get(self)

    @property
    def meaning(self) -> str:
        return {
            Processes.MIXING: r"a stationary $\psi$-mixing process",
            Processes.MARKOV: r"a stationary $\psi$-mixing Markov chain of first order",
            Processes.INDEPENDENT: "an i.i.d. sequence",
            Processes.LAGGED_COPY: r"the lagged copy of Kesten and O'Brien, built from $\epsilon$ and a sequence $f$",
            Processes.NOISY_ECHO: r"the noisy echo of Kesten and O'Brien, built from $\epsilon$ and a sequence $g$",
        }[self]


@dataclass(frozen=True, kw_only=True)
class ProcessStatement(Statement):
    """Its expressions may call the process's coefficients: phi(k), psi(k), phi_prime(k) and Delta(k)."""

    process: Processes = field(default=Processes.MIXING, metadata={"table": "data"})

    @property
    def observed(self) -> frozenset[str]:
        return frozenset({"eps"} if self._processes.envelope else ())

    @property
    def observed_sequences(self) -> frozenset[str]:
        return COEFFICIENTS.union(self._processes.envelope or ())

    @property
    def _processes(self) -> Processes:
        return choice("process", Processes, self.process)

    def _read_subject(self) -> None:
        self._set("process", self._processes)


@dataclass(frozen=True, kw_only=True)
class ProcessFormula(ProcessStatement):
    """An inequality between the coefficients of a process: `value` is at most the bound."""

    kind = "process-formula"
    mode: Mode = Mode.ALWAYS
    value: Any

    @property
    def parameters(self) -> list[Entry]:
        return self._entries_of(value=None)

    @property
    def wording(self) -> Wording:
        return Wording(f"The coefficients are those of {self.process.meaning}.", "left side", sympy.latex(self.value))

    def _read_subject(self) -> None:
        super()._read_subject()
        self._read_fields("value")


@dataclass(frozen=True, kw_only=True)
class SumStatement(ProcessStatement):
    """About a sum of n terms with mean 0: its L_p norm if `norm` gives p, and otherwise its size in the given mode."""

    mode: Mode = Mode.ALWAYS
    norm: Any = None

    @property
    def units(self) -> Units:
        return 1, 0

    @property
    def implied(self) -> list[Condition]:
        return [] if self.norm is None else [Condition(self.norm, ">=", sympy.S.One)]

    def _worded(self, terms: str, term: str) -> Wording:
        setting, total = rf"$X_1, \dots, X_n$ come from {self.process.meaning}. {terms}", rf"\sum_{{i=1}}^n {term}"
        if self.norm is None:
            return Wording(setting, "size of the sum", rf"\left|{total}\right|")
        return Wording(setting, "norm of the sum", rf"\left\|{total}\right\|_{{{sympy.latex(self.norm)}}}")

    def _read_subject(self) -> None:
        super()._read_subject()
        self._read_fields("norm")
        if self.norm is not None and self.mode is not Mode.ALWAYS:
            raise BadInput("mode: a norm is not random, so it takes 'always' only")


@dataclass(frozen=True, kw_only=True)
class ProcessSum(SumStatement):
    """The terms are Z_i = h(X_i). Expressions may also call moment(p), which is E|Z_i|^p."""

    kind = "process-sum"
    width: Any = None  # of the range of Z_i
    subgaussian: Any = None  # s, such that P(|Z_i| > x) ≤ 2·exp(−x²/s)

    @property
    def observed_sequences(self) -> frozenset[str]:
        return super().observed_sequences | {"moment"}

    @property
    def parameters(self) -> list[Entry]:
        return self._entries_of(norm=None, width=(1, 0), subgaussian=(2, 0))

    @property
    def wording(self) -> Wording:
        terms = ["$Z_i = h(X_i)$ has mean 0."]
        if self.width is not None:
            terms.append(f"It lies in an interval of length ${sympy.latex(self.width)}$.")
        if self.subgaussian is not None:
            terms.append(rf"Its tails obey $\Pr(|Z_i| > x) \le 2 \exp(-x^2 / ({sympy.latex(self.subgaussian)}))$.")
        return self._worded(" ".join(terms), "Z_i")

    def _read_subject(self) -> None:
        super()._read_subject()
        self._read_fields("width", "subgaussian")


@dataclass(frozen=True, kw_only=True)
class CentredSum(SumStatement):
    """The terms g_i read the whole sample, and have mean 0 given all of it but X_i."""

    kind = "centred-sum"
    size: Any  # at least |E[g_i | X_i]|
    differences: Any  # at least the change of g_i with any one X_j other than X_i

    @property
    def parameters(self) -> list[Entry]:
        return self._entries_of(norm=None, size=(1, 0), differences=(1, 0))

    @property
    def wording(self) -> Wording:
        terms = (
            r"Each $g_i(X_1, \dots, X_n)$ has mean 0 given all points but $X_i$, and "
            rf"$|\mathbb{{E}}[g_i \mid X_i]| \le {sympy.latex(self.size)}$. "
            f"Changing one other point changes it by at most ${sympy.latex(self.differences)}$."
        )
        return self._worded(terms, "g_i")

    def _read_subject(self) -> None:
        super()._read_subject()
        self._read_fields("size", "differences")
