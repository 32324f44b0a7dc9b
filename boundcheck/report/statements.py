"""A statement of any kind, in markup."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import sympy

from boundcheck.claims.assumptions import Assumption
from boundcheck.claims.kinds.observation import Observation
from boundcheck.claims.quantities import Mode, Quantity
from boundcheck.claims.statement import Statement
from boundcheck.claims.symbols import n
from boundcheck.report.formulas import latex, name, renamed

_LEADS = {
    Mode.EXPECTATION: "The {} is bounded:",
    Mode.PROBABILITY: r"With probability at least $1 - \delta$, the {} is bounded:",
    Mode.ALWAYS: "The {} is always bounded:",
}
_FOR_ALL = (
    (r"S'", "$S$ and $S'$ are any samples of size $n$ that differ in one example"),
    (r"; z\)", "$z$ is any example"),
)
_NOTATION = (
    (r"(?<![a-z\\])u(?![a-z])", "$u$ is the output {}"),
    (r"F(?!_S)|\bR\b|\\Delta", "$F$ is the population risk"),
    (r"_S", "$F_S$ is the mean loss on the sample $S$"),
    (r"\bR\b", r"$R(w) = \sup_v F(w, v)$"),
    (r"\bR_S", r"$R_S(w) = \sup_v F_S(w, v)$"),
    (r"\\Delta\^\{w", r"$\Delta^w = \sup_{v'} \mathbb{E}[F(w, v')] - \inf_{w'} \mathbb{E}[F(w', v)]$"),
    (r"\\Delta\^\{s", r"$\Delta^s = \sup_{v'} F(w, v') - \inf_{w'} F(w', v)$"),
    (r"\\Delta\^\{.\}_S", "the index $S$ puts $F_S$ in place of $F$"),
)


class Description(NamedTuple):
    setting: str
    assumptions: list[str]
    conditions: list[str]
    lead: str  # to the inequality
    inequality: str  # in LaTeX
    notation: str
    idle: set[str]  # of n and T, those that play no part


def describe(claim: Statement) -> Description:
    conditions = [f"${latex(condition)}$" for condition in claim.where]
    conditions += [rf"${name(each)} \in \{{0, 1, \dots\}}$" for each in claim.integers]
    conditions += [f"${name(each)}(1), {name(each)}(2), \\dots$ are any positive numbers" for each in claim.sequences]
    conditions += [f"${name(each)}$ may change as the sizes grow" for each in claim.varying]
    inequality = rf"{bounded(claim)} \le {latex(claim.bound)}"
    return Description(
        setting=setting(claim),
        assumptions=[_assumption(each) for each in getattr(claim, "assume", ())],
        conditions=conditions,
        lead=_lead(claim),
        inequality=claim.wording.formula if isinstance(claim, Observation) else inequality,
        notation=notation(claim, _NOTATION + _FOR_ALL),
        idle=idle_sizes(claim),
    )


def setting(claim: Statement) -> str:
    return _renamed(claim, claim.wording.setting)


def bounded(claim: Statement) -> str:
    """The left side of the inequality."""
    if isinstance(value := getattr(claim, "value", None), sympy.Expr):  # a plain number, with no randomness
        return latex(value)
    formula = _renamed(claim, f"${claim.wording.formula}$")[1:-1]
    if claim.mode is Mode.EXPECTATION and not is_weak(claim) and not re.search(r"\\mathbb\s*\{?[EP]|\\Pr", formula):
        formula = rf"\mathbb{{E}}\left[{formula}\right]"
    return rf"\left|{formula}\right|" if is_two_sided(claim) else formula


def notation(claim: Statement, signs: Sequence[tuple[str, str]] = _NOTATION) -> str:
    """What the letters of a quantity's formula stand for."""
    if not isinstance(getattr(claim, "quantity", None), Quantity):
        return ""
    output = "$(w, v)$" if getattr(claim, "is_game", False) else "$w$"
    wording = claim.wording
    known = [meaning.replace("{}", output) for sign, meaning in signs if re.search(sign, wording.formula)]
    known = [each for each in known if each.partition(" is ")[0] + " is " not in wording.setting]
    return f"Here {'; '.join(known)}." if known else ""


def idle_sizes(claim: Statement) -> set[str]:
    """Of n and T, those that every statement has a value for, but that play no part in this one."""
    uses_n = any(entry.expression.has(n) for entry in claim.entries) or hasattr(claim, "algorithm")
    return {
        size for size, used in (("n", uses_n or not hasattr(claim, "value")), ("T", claim.uses_horizon)) if not used
    }


def is_weak(claim: Statement) -> bool:
    """Whether it bounds a supremum of means, which has no value on one outcome."""
    return getattr(getattr(claim, "quantity", None), "weak", False)


def is_two_sided(claim: Statement) -> bool:
    return getattr(getattr(claim, "quantity", None), "two_sided", False)


def _renamed(claim: Statement, markup: str) -> str:
    return renamed(markup, [*claim.symbols, *claim.sequences, *claim.observed, *claim.observed_sequences])


def _lead(claim: Statement) -> str:
    if isinstance(claim, Observation) or hasattr(claim, "value"):
        return "The claim is:"
    return _LEADS[claim.mode].format(claim.wording.name.replace(" pd ", " primal-dual "))


def _assumption(assumption: Assumption) -> str:
    meaning = assumption.meaning
    if "$" not in meaning:
        meaning = re.sub(r"\b(F_S|[wvWVF])\b", r"$\1$", meaning)
    if (constant := getattr(assumption, "value", None)) is None:
        return meaning
    brackets = constant.is_Add and "{}-" in meaning
    return meaning.replace("{}", f"$({latex(constant)})$" if brackets else f"${latex(constant)}$")
