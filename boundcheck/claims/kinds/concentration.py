"""Concentration inequalities: bounds on the quantiles, tails or moments of a random variable."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

import sympy

from boundcheck.claims.quantities import Mode
from boundcheck.claims.statement import Entry, Statement, Wording, choice
from boundcheck.errors import BadInput


class Variable(StrEnum):
    BITS = "bits"
    WEIGHTED_BITS = "weighted-bits"
    MARTINGALE = "martingale"
    VECTOR_MARTINGALE = "vector-martingale"
    STABLE_SUM = "stable-sum"
    KNOWN_MOMENTS = "known-moments"
    KNOWN_TAILS = "known-tails"

    @property
    def has_envelope(self) -> bool:
        return self in (Variable.KNOWN_MOMENTS, Variable.KNOWN_TAILS)


class _Meaning(NamedTuple):
    text: str  # {} stands for the envelope
    observed: tuple[str, ...] = ()


_INCREMENTS = (
    "Increment $k$ is at most $b_k \\le B$ in size, $Q = \\sum_k b_k^2$, and the conditional variances sum to at most "
    "$\\sigma^2$."
)
_MEANINGS = {
    Variable.BITS: _Meaning("$X$ is a sum of $n$ independent variables that are 0 or 1. Its mean is $\\mu$.", ("mu",)),
    Variable.WEIGHTED_BITS: _Meaning(
        "$X$ is a sum of $n$ independent bits, with weights in $(0, 1]$. Its mean is $\\mu$.", ("mu",)
    ),
    Variable.MARTINGALE: _Meaning(f"$X$ is a real martingale after $n$ steps. {_INCREMENTS}", ("B", "Q", "sigma")),
    Variable.VECTOR_MARTINGALE: _Meaning(
        f"$X$ is the largest norm of a martingale in a Hilbert space over $n$ steps. {_INCREMENTS}", ("B", "Q", "sigma")
    ),
    Variable.STABLE_SUM: _Meaning(
        "$X = |\\sum_i g_i|$ for functions $g_i$ of $n$ independent variables. Each $g_i$ has mean 0 over $z_i$, has a "
        "mean of size at most $M$ given $z_i$, and moves by at most $\\beta$ with any other variable.",
        ("M", "beta"),
    ),
    Variable.KNOWN_MOMENTS: _Meaning("$X \\ge 0$ is any variable with $\\|X\\|_q \\le {}$ for every $q \\ge {}$."),
    Variable.KNOWN_TAILS: _Meaning(
        "$X \\ge 0$ is any variable that, for every $r$, is at most ${}$ with probability $1 - r$, where "
        "$q = \\log(e/r)$."
    ),
}
_MEASURES = {
    "norm": ("norm", r"(\mathbb{{E}}|X|^{{{0}}})^{{1/({0})}}"),
    "above": ("tail", r"\Pr[X > {}]"),
    "at_least": ("tail", r"\Pr[X \ge {}]"),
}
_ENVELOPE = ("gaussian", "exponential", "least_order")


@dataclass(frozen=True, kw_only=True)
class Concentration(Statement):
    """For every variable X of a class, X itself is at most the bound in the sense of the mode; or a norm or tail is."""

    kind = "concentration"
    variable: Variable
    norm: Any = None  # p ≥ 1, to bound the L_p norm
    above: Any = None  # x, to bound P[X > x]
    at_least: Any = None  # x, to bound P[X ≥ x]
    gaussian: Any = None  # a and b in the envelope a√q + bq of known moments or tails
    exponential: Any = None
    least_order: Any = None  # of the known moments; 1 by default

    @property
    def observed(self) -> frozenset[str]:
        return frozenset(_MEANINGS[self.variable].observed)

    @property
    def parameters(self) -> list[Entry]:
        return self._entries_of(**dict.fromkeys([*_ENVELOPE, *_MEASURES]))

    @property
    def wording(self) -> Wording:
        setting, q = _MEANINGS[self.variable].text, sympy.Symbol("q")
        if self.variable.has_envelope:
            envelope = self.gaussian * sympy.sqrt(q) + self.exponential * q
            setting = setting.format(sympy.latex(envelope), sympy.latex(self.least_order))
        for key in self._given(*_MEASURES):
            name, formula = _MEASURES[key]
            return Wording(setting, name, formula.format(sympy.latex(getattr(self, key))))
        return Wording(setting, "variable", "X")

    def _read_subject(self) -> None:
        self._set("variable", choice("variable", Variable, self.variable))
        if len(measures := self._given(*_MEASURES)) > 1:
            raise BadInput("norm, above, at-least: give at most one of them")
        if measures and self.mode is not Mode.EXPECTATION:
            raise BadInput("mode: a norm or a tail is already a mean, so it takes 'expectation' only")
        if bool(self._given("gaussian", "exponential")) != self.variable.has_envelope:
            raise BadInput(
                "gaussian, exponential: known moments and tails need one or both, and nothing else takes them"
            )
        if self.least_order is not None and self.variable is not Variable.KNOWN_MOMENTS:
            raise BadInput("least-order: it fits the variable 'known-moments' only")
        defaults = {"gaussian": 0, "exponential": 0} if self.variable.has_envelope else {}
        if self.variable is Variable.KNOWN_MOMENTS:
            defaults["least_order"] = 1
        for name in defaults.keys() - self._given(*defaults):
            self._set(name, defaults[name])
        self._read_fields(*_ENVELOPE, *_MEASURES)
