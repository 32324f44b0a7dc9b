"""Expressions and numbers in LaTeX. Dots mark whatever is left out."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
import sympy
from sympy.printing.latex import LatexPrinter, greek_letters_set

from boundcheck.arithmetic.real import Real
from boundcheck.claims.symbols import Condition, O

_SIGNS = {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne"}
_LISTED = 8  # entries of a vector


class Root(sympy.Function):
    """A square root that sympy does not split."""


class _Printer(LatexPrinter):
    def _print_Mul(self, product: sympy.Expr) -> str:
        """With its square roots under one sign, as papers write them."""
        roots = [x for x in sympy.Mul.make_args(product) if x.args and abs(x.as_base_exp()[1]) == sympy.S.Half]
        if len(roots) > 1:
            inside = sympy.Mul(*(base ** (2 * power) for base, power in (x.as_base_exp() for x in roots)))
            return self._print(sympy.Mul(*(x for x in product.args if x not in roots), Root(inside)))
        return super()._print_Mul(product)

    def _needs_mul_brackets(self, expr: sympy.Expr, first: bool = False, last: bool = False) -> bool:
        """sympy brackets any factor with a sum inside, even under a root or in a function's own brackets."""
        return not isinstance(expr, sympy.Function) and super()._needs_mul_brackets(expr, first, last)

    def _print_Root(self, root: Root) -> str:
        return rf"\sqrt{{{self._print(root.args[0])}}}"

    def _deal_with_super_sub(self, string: str, style: str = "plain") -> str:
        return name(string)

    def _as_ordered_terms(self, expr: sympy.Expr, order: str | None = None) -> list[sympy.Expr]:
        """1 − x, not −x + 1."""
        terms = super()._as_ordered_terms(expr, order)
        return sorted(terms, key=lambda term: (term.has(O), term.could_extract_minus_sign()))

    def _hprint_Function(self, func: str) -> str:
        known = {"log2": r"\log_{2}", "O": "O"}
        return known.get(func) or (rf"\{func}" if func in ("log", "sin", "cos") else name(func))

    def _print_ExpBase(self, power: sympy.Expr, exp: str | None = None) -> str:
        exponent = power.args[0]
        text = r"\sqrt{e}" if exponent == sympy.S.Half else rf"\exp\left({self._print(exponent)}\right)"
        return text if exp is None else rf"\left({text}\right)^{{{exp}}}"


@lru_cache(maxsize=4096)
def latex(expression: sympy.Expr | Condition) -> str:
    if isinstance(expression, Condition):
        return f"{latex(expression.left)} {_SIGNS.get(expression.sign, expression.sign)} {latex(expression.right)}"
    try:
        return _Printer().doprint(expression)
    except RecursionError:
        return r"\text{(too deeply nested to typeset)}"


def name(text: str) -> str:
    """Unlike sympy, it reads no accents into a name: `Gabs` is not |G|, and `lr` is not l times r."""
    if text.endswith("_prime") and text != "_prime":
        return f"{name(text.removesuffix('_prime'))}'"
    stem, index = re.fullmatch(r"(.+?)(_.+|[0-9]*)", text or "?", re.DOTALL).groups()  # type: ignore[union-attr]
    return _word(stem) + (f"_{{{','.join(map(_word, index.lstrip('_').split('_')))}}}" if index else "")


def renamed(markup: str, names: Iterable[str]) -> str:
    """Formulas that sympy printed, with these names written as `name` writes them."""
    changes = {theirs: ours for text in names for theirs, ours in _respellings(text)}
    if not changes:
        return markup
    either = "|".join(map(re.escape, sorted(changes, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![\\a-zA-Z])(?<!mathrm\{{)(?:{either})(?![a-zA-Z])")
    return re.sub(r"\$[^$]+\$", lambda formula: pattern.sub(lambda found: changes[found[0]], formula[0]), markup)


@lru_cache(maxsize=4096)
def _respellings(text: str) -> tuple[tuple[str, str], ...]:
    """sympy's ways to write a name, each with ours, where they differ."""
    spellings = sympy.latex(sympy.Function(text)), sympy.latex(sympy.Symbol(text))
    return tuple((theirs, name(text)) for theirs in spellings if theirs != name(text))


def _word(text: str) -> str:
    text = "epsilon" if text == "eps" else text
    capital = text in ("Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega")
    if capital or (text in greek_letters_set and text != "omicron") or text == "varepsilon":
        return rf"\{text}"
    text = re.sub(r"[\W_]", "", text)
    return text if len(text) <= 1 or text.isdigit() else rf"\mathrm{{{text}}}"


def value(expression: sympy.Expr) -> str:
    """The exact value of a symbol."""
    if expression.is_Rational:
        return number(Fraction(expression.p, expression.q))
    long = {x: sympy.Symbol(f"x{k}") for k, x in enumerate(expression.atoms(sympy.Rational)) if len(str(x)) > 16}
    names = {symbol: rf"\left({value(x)}\right)" for x, symbol in long.items()}
    return _Printer({"symbol_names": names}).doprint(expression.xreplace(long))


def number(x: Any) -> str:
    """A short fraction or decimal, or else its first digits."""
    fraction = x if isinstance(x, Fraction) else Real(x).fraction
    if fraction is None:
        x = float(x)
        short = not math.isfinite(x) or f"{x:.6g}" == f"{x:.15g}"
        return decimal(x) if short else _digits(Decimal(f"{x:.15g}"), 6, exact=False)
    top, bottom = abs(fraction.numerator), fraction.denominator
    if bottom == 1 and top < 10**9:
        return str(fraction)
    rounded = Context(prec=9, rounding=ROUND_DOWN).divide(Decimal(fraction.numerator), Decimal(bottom))
    exact = Fraction(rounded) == fraction
    if bottom > 1 and top * bottom < 10**12 and (not exact or bottom <= 16 or (top == 1 and bottom < 1000)):
        return rf"{'-' * (fraction < 0)}\frac{{{top}}}{{{bottom}}}"
    return _digits(rounded, 9 if exact else 6, exact=exact)


def decimal(x: float, digits: int = 6, rounding: str = ROUND_HALF_EVEN) -> str:
    if not math.isfinite(x):
        return r"\mathrm{undefined}" if math.isnan(x) else "-" * (x < 0) + r"\infty"
    return _digits(Context(prec=digits, rounding=rounding).create_decimal(repr(float(x))), digits, exact=True)


def _digits(x: Decimal, digits: int, *, exact: bool) -> str:
    x = Context(prec=digits, rounding=ROUND_DOWN).create_decimal(x)
    x, dots = (x.normalize(), "") if exact else (x, r"\ldots")
    if -5 < x.adjusted() < (7 if exact else digits - 1):
        return f"{x:f}{dots}"
    power = f"10^{{{x.adjusted()}}}"
    head = f"{x.scaleb(-x.adjusted()):f}{dots}"
    return head[:-1] + power if head in ("1", "-1") else rf"{head} \cdot {power}"


def array(x: Any) -> str:
    """A number, a vector, or the rows of a matrix."""
    if np.ndim(x) == 0:
        return number(np.asarray(x).item())
    return rf"\left({', '.join(shortened([array(item) for item in x[: _LISTED + 1]]))}\right)"


def matrix(x: Any) -> str:
    rows = shortened([" & ".join(shortened([number(entry) for entry in row])) for row in x])
    return r"\begin{pmatrix} " + r" \\ ".join(rows) + r" \end{pmatrix}"


def shortened(items: Sequence[str], limit: int = _LISTED) -> list[str]:
    return [*items[:limit], r"\ldots"] if len(items) > limit else list(items)


def listed(items: Sequence[str]) -> str:
    """Words joined as a sentence joins them."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
