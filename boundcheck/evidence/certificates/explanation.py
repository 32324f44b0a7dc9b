"""A certificate as a person would read it."""

from typing import Any

import sympy

from boundcheck.evidence.certificates.checking import Certificate, steps_of
from boundcheck.evidence.certificates.gram import Square
from boundcheck.evidence.certificates.model import BLOCKS, Inequality, Model
from boundcheck.evidence.certificates.numbers import Number
from boundcheck.evidence.certificates.setting import Step

# Each rule in words and in LaTeX. F is its loss, A and B are its points, and K is its block.
_MOVE, _CHANGE = "(A - B)", r"(\nabla F(A) - \nabla F(B))"
_HEIGHT = rf"F(A) - F(B) - \langle \nabla F(B), {_MOVE} \rangle"
_RULES = {
    "radius": ("AK", "the domain has this radius", r"\|A\|_K^2 \le R^2"),
    "normal": ("ABK", "N(A) is normal to the convex domain", r"\langle N(A), A - B \rangle_K \ge 0"),
    "lipschitz": ("FAK", "the loss is Lipschitz", r"\|\nabla F(A)\|_K^2 \le G^2"),
    "curvature": ("FAB", "the loss has curvature at least μ", rf"2({_HEIGHT}) \ge \mu \|A - B\|^2"),
    "descent": ("FAB", "the loss has curvature at most L", rf"2({_HEIGHT}) \le L \|A - B\|^2"),
    "smooth": ("FAB", "the gradient is Lipschitz", rf"\|{_CHANGE}\|^2 \le L^2 \|A - B\|^2"),
    "coercive": (
        "FAB",
        "the curvature lies between μ and L",
        rf"\langle {_CHANGE} - \mu {_MOVE}, L {_MOVE} - {_CHANGE} \rangle \ge 0",
    ),
    "interpolation": (
        "FAB",
        "the curvature lies between μ and L",
        rf"2({_HEIGHT}) \ge \mu \|A - B\|^2 + \|{_CHANGE} - \mu {_MOVE}\|^2 / (L - \mu)",
    ),
    "saddle": (
        "FAB",
        "the loss has curvature at least μ for each player",
        r"2(F(A) - F(B) - \langle \nabla F(B), A - B \rangle_w + \langle \nabla F(A), A - B \rangle_v)"
        r" \ge \mu_w \|A - B\|_w^2 + \mu_v \|A - B\|_v^2",
    ),
    "undrawn": (
        "FAK",
        "the other losses are Lipschitz",
        r"\|n \nabla \mathrm{risk}(A) - \nabla F(A)\|_K^2 \le (n - 1)^2 G^2",
    ),
    "unbiased": ("AB", "the noise has mean 0, given the past", r"\mathbb{E} \langle A, B \rangle = 0"),
    "variance": (
        "AK",
        "a batch has 1/c of the variance of one example, whose mean gradient is m",
        r"c \, \mathbb{E} \|\xi^{A}\|_K^2 \le G^2 - \mathbb{E} \|m\|_K^2",
    ),
    "noise": ("A", "the added noise has this variance", r"\mathbb{E} \|A\|^2 \le \sigma^2 d"),
    "change": ("AK", "the losses are Lipschitz", r"\|A\|_K^2 \le 4 G^2"),
    "diameter": ("AK", "the domain has this radius", r"\|A\|_K^2 \le 4 R^2"),
    "firm": ("AK", "a projection is firmly non-expansive", r"\langle \Delta_{A}, d_{A} - \Delta_{A} \rangle_K \ge 0"),
    "monotone": ("A", "the loss has curvature at least μ", r"\langle \Delta_{A} - \mu d_{A}, d_{A} \rangle \ge 0"),
    "near": ("A", "the gradient is Lipschitz", r"\|\Delta_{A}\|^2 \le L^2 \|d_{A}\|^2"),
    "cocoercive": (
        "A",
        "the curvature lies between μ and L",
        r"\langle \Delta_{A} - \mu d_{A}, L d_{A} - \Delta_{A} \rangle \ge 0",
    ),
    "apart": ("", "the runs start within d of each other", r"\|x - y\|^2 \le d^2"),
}
_NOTATION = (
    "Each inequality follows from the assumptions. Take them with their weights from the statement, and what remains "
    "is the sum of squares. N(p) is what the projection onto p removed, over the step, or the force that holds a "
    "minimiser p in the domain. In a game ∇f is (∇w f, −∇v f), and p|q has the w of p and the v of q."
)


def explain(certificate: Certificate) -> list[dict[str, Any]]:
    """Check a certificate, and give its steps, each with `text`, `latex`, `inequalities` and `squares`.

    An inequality has `text`, `latex` and `weight`. A weight or a square is LaTeX. Any of them may be empty.
    """
    steps = [Step(f"This proof covers {certificate.scope}. {_NOTATION}"), *steps_of(certificate)]
    return [_step(step) for step in steps]


def _step(step: Step) -> dict[str, Any]:
    inequalities, squares = [], []
    if step.derivation is not None:
        model, used, remainder = step.derivation
        inequalities = [_inequality(model, each) | {"weight": _scalar(weight)} for each, weight in used]
        squares = [_square(model, square) for square in remainder]
    latex = step.latex.format(*map(_factor, step.values))
    return {"text": step.text, "latex": latex, "inequalities": inequalities, "squares": squares}


def _inequality(model: Model, inequality: Inequality) -> dict[str, str]:
    rule, *arguments = inequality.words
    if rule == "unbiased":
        arguments[1] = _basis(model, int(arguments[1]))
    letters, text, latex = _RULES["saddle" if rule == "curvature" and len(model.blocks) > 1 else rule]
    if len(model.blocks) == 1:
        latex = latex.replace("_K", "")
    return {"text": text, "latex": latex.translate(str.maketrans(dict(zip(letters, arguments, strict=True))))}


def _square(model: Model, square: Square) -> str:
    terms = (f"{'' if (text := _factor(x)) == '1' else text} {_basis(model, i)}" for i, x in square.vector.items())
    return rf"{_factor(square.weight)} \left\| {' + '.join(terms)} \right\|^2".replace(" + -", " -")


def _basis(model: Model, index: int) -> str:
    latex = model.basis[index][0]
    if len(model.blocks) > 1:
        return f"({latex})_{BLOCKS[index % 2]}"
    return f"({latex})" if " - " in latex else latex


def _factor(value: Any) -> str:
    """In brackets if it is a sum."""
    is_sum = isinstance(value, Number) and value.real is None and value.expression.is_Add
    return rf"\left({_scalar(value)}\right)" if is_sum else _scalar(value)


def _scalar(value: Any) -> str:
    """Long fractions are shown to six digits. The file has them in full."""
    if isinstance(value, sympy.Expr):
        return sympy.latex(value)
    if isinstance(value, Number):
        long = [x for x in value.expression.atoms(sympy.Rational) if x.q > 10_000]
        return sympy.latex(value.expression.xreplace({x: sympy.Float(x, 6) for x in long}))
    digits, _, exponent = f"{float(value):.6g}".partition("e")
    return rf"{digits} \cdot 10^{{{int(exponent)}}}" if exponent else digits
