"""What the prose says is what the data holds: formulas are read back and evaluated."""

import re
from dataclasses import dataclass
from decimal import ROUND_FLOOR
from fractions import Fraction
from types import SimpleNamespace
from typing import ClassVar
from xml.etree import ElementTree

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy.parsing.sympy_parser import implicit_multiplication, parse_expr, standard_transformations

import boundcheck as bc
from boundcheck import catalogue
from boundcheck.arithmetic.arrays import exactly, floats
from boundcheck.evidence.replay import Finding, Grade, examine
from boundcheck.evidence.witness import Witness
from boundcheck.measure.case import Plan, Route
from boundcheck.problems import atoms
from boundcheck.problems.dependent import DependentInstance
from boundcheck.problems.domains import Ball, Box, Corner
from boundcheck.problems.instance import Instance
from boundcheck.problems.parts import Part
from boundcheck.problems.problem import Block, Coupling, Problem
from boundcheck.problems.processes import Chain
from boundcheck.report import formulas, instances, losses, typeset
from boundcheck.report.examples import Examples
from boundcheck.report.linear import formula_text
from boundcheck.report.mathml import mathml
from boundcheck.report.prose import statement_text, witness_paragraph

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)
FUNCTIONS = {
    "sqrt": sympy.sqrt,
    "max": sympy.Max,
    "huber": lambda s: s**2 / 2 if abs(s) <= 1 else abs(s) - sympy.Rational(1, 2),
}


def read_back(text, **values):
    """One line of Unicode, evaluated by sympy's parser with the usual order of operations."""
    text = re.sub("[⁰¹²³⁴-⁹]+", lambda power: f"**{power[0]} ", text)
    text = text.translate(str.maketrans("₀₁₂₃₄₅₆₇₈₉⁰¹²³⁴⁵⁶⁷⁸⁹−·{}", "01234567890123456789-*()"))
    text = re.sub(r"√(\d+|[a-z])", r"√(\1)", text).replace("√", " sqrt ").replace("^", "**")
    text = re.sub(r"\|([^|]*)\|", r" Abs(\1)", text)
    text = re.sub(r"huber|log|exp|cos|max|sqrt|Abs|[wv]\d?|[a-z]", r" \g<0> ", text)
    text = re.sub(r"(?<![a-zA-Z])[a-z]\d?(?![a-z])", lambda name: f"({values[name[0]]})", text)
    return float(parse_expr(text, dict(FUNCTIONS), (*standard_transformations, implicit_multiplication)))


expressions = st.recursive(
    st.sampled_from([*bc.symbols("a b c"), *map(sympy.Integer, (2, 3))]),
    lambda inner: (
        st.builds(lambda f, x, y: f(x, y), st.sampled_from([sympy.Add, sympy.Mul, lambda x, y: x / y]), inner, inner)
        | st.builds(lambda f, x: f(x), st.sampled_from([sympy.sqrt, lambda x: x**2, lambda x: sympy.log(1 + x)]), inner)
    ),
    max_leaves=7,
)


@settings(seeded, max_examples=120)
@given(expressions, expressions)
def test_plain_text_keeps_the_value_of_a_formula(first, second):
    values = {"a": 1.3, "b": 0.7, "c": 2.9}
    true = float((first - second).subs({bc.symbols(name): x for name, x in values.items()}))
    assert read_back(formula_text(formulas.latex(first - second)), **values) == pytest.approx(true)


def quarters(rng, *shape):
    return exactly(rng.integers(-3, 4, shape) * rng.integers(2, size=shape) / 4)


def random_block(rng, d):
    ridges = [kind(quarters(rng, 1, 1), quarters(rng, 1, 1, d), quarters(rng, 1, 1)) for kind in RIDGES]
    kinks = [
        atoms.MaxAffine(quarters(rng, 1), quarters(rng, 1, 3, d), quarters(rng, 1, 3)),
        atoms.Hinge(quarters(rng, 1), quarters(rng, 1, d), quarters(rng, 1, 2), quarters(rng, 1, 2)),
        atoms.MaxCoordinate(quarters(rng, 1), quarters(rng, 1, d), quarters(rng, 1)),
        *[atoms.Distance(quarters(rng, 1), quarters(rng, 1, d))] * (d == 1),
    ]
    diagonal = quarters(rng, 1, d) + np.arange(d) * 2  # unequal, or it would be written as a norm
    others = [(ridges + kinks)[k] for k in rng.permutation(len(ridges + kinks))[:2]]
    return Block(Box.whole_space(d), atoms.Quadratic(quarters(rng, 1), quarters(rng, 1, d), diagonal), tuple(others))


RIDGES = atoms.Square, atoms.Huber, atoms.Logistic, atoms.Cosine


@settings(seeded, max_examples=80)
@given(st.integers(0, 10**6), st.integers(1, 2), st.booleans())
def test_a_written_loss_has_the_value_of_the_loss(seed, d, game):
    rng = np.random.default_rng(seed)
    coupling = Coupling(quarters(rng, 1, 1, d), quarters(rng, 1, 1, d)) if game else None
    problem = Problem(tuple(random_block(rng, d) for _ in range(1 + game)), coupling)
    u = rng.normal(size=d * (1 + game)) * 2
    names = [f"{x}{j + 1 if d > 1 else ''}" for x in "wv"[: 1 + game] for j in range(d)]
    text = formula_text(losses.loss(problem, 0))
    true = problem.map(floats).value(u[None], np.array([0]))[0]
    assert read_back(text, **dict(zip(names, u, strict=True))) == pytest.approx(true)
    assert not re.search(r"(^|[+−] )0 [wv(a-z]", text)


@seeded
@given(st.fractions())
def test_a_number_is_written_in_full_or_marked_as_cut(fraction):
    text = formula_text(formulas.number(fraction)).replace("⁻", "-")
    head, _, power = text.replace("−", "-").replace("…", "").partition("·10")
    exponent = int(power.translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")) or 0)
    read = Fraction(head) * Fraction(10) ** exponent
    assert read == pytest.approx(fraction, rel=1e-5) if "…" in text else read == fraction


def test_a_lower_bound_is_never_rounded_up():
    assert formulas.decimal(2 / 3, 4, ROUND_FLOOR) == "0.6666"
    assert formulas.decimal(0.3, 4, ROUND_FLOOR) == "0.3"


@pytest.mark.parametrize(
    ("name", "text"), [("Gabs", "Gabs"), ("lambda", "λ"), ("t0", "t₀"), ("B_W", "B_W"), ("phi_prime", "ϕ′")]
)
def test_names_are_not_read_as_accents(name, text):
    assert formula_text(formulas.latex(sympy.Symbol(name))) == text


def test_domains():
    one = exactly(1)
    half_line = Box(exactly(np.array([0, 0, -np.inf])), exactly(np.array([np.inf, np.inf, np.inf])))
    assert formula_text(losses.domain(half_line, "w")) == "[0, ∞)² × ℝ"
    assert formula_text(losses.domain(Ball(3, one), "v")) == "{v ∈ ℝ³ : ‖v‖ ≤ 1}"
    assert formula_text(losses.domain(Corner(1, one), "w")) == "[0, 1]"


def linear_witness(slopes, values, plan=None, bound="eta*G*T/n", quantity=None, mode="expectation", **data):
    claim = bc.Claim(
        algorithm=bc.SGD(step="eta"),
        quantity=quantity or bc.ArgumentStability(),
        assume=[bc.Convex(), bc.Lipschitz("G")],
        mode=mode,
        bound=bound,
    )
    slopes = exactly(np.array(slopes, dtype=float))
    loss = atoms.Quadratic(0 * slopes[:, 0], slopes, 0 * slopes)
    problem = Problem((Block(Box.whole_space(slopes.shape[1]).map(exactly), loss),))
    exact = {name: sympy.Rational(x) for name, x in ({"G": 1, "eta": "1/2"} | values).items()}
    return Witness(claim, exact, Instance(problem, **data), plan or Plan())


def paragraph_of(witness):
    return witness_paragraph(witness, examine(witness))


def test_a_paragraph_has_all_that_a_check_by_hand_needs():
    """The runs part by 2η = 1 at each draw of the third of the sample that differs: twice with chance 1/9."""
    witness = linear_witness([[0], [0.25], [1], [-1]], {"n": 3, "T": 2}, counts=(2, 0, 1, 0), swap=(2, 3))
    text, latex = paragraph_of(witness)
    for part in (
        "Take n = 3, T = 2, η = 1/2 and G = 1.",
        "W = ℝ",
        "f(w; z₁) = 0, f(w; z₂) = w, f(w; z₃) = −w.",
        "2 copies of z₁ and one copy of z₂",
        "one copy of z₂ is replaced by z₃",
        "2 with probability 1/9, 1 with probability 4/9 and 0 with probability 4/9",
        "≥ 2/3 ≈ 0.666667, but the bound is only GTη/n = 1/3",
        "The comparison is exact",
    ):
        assert part in text
    assert latex.isascii() and r"\ge \frac{2}{3}" in latex
    assert latex.count("$") % 2 == 0 and latex.count("{") == latex.count("}")


def test_the_test_example_and_the_outputs_are_named():
    quantity = bc.UniformStability()
    witness = linear_witness([[1], [-1]], {"n": 1, "T": 3}, quantity=quantity, counts=(1, 0), swap=(0, 1))
    text = paragraph_of(witness).text
    assert "The test example is z = z₂." in text and "w(S) = −3/2 and w(S′) = 3/2" in text


def test_one_outcome_is_given_by_its_draws():
    values, plan = {"n": 2, "T": 3}, Plan(Route.ENUMERATED, outcome=3)  # 110, with the lowest bit first
    witness = linear_witness([[0], [1], [-1]], values, plan, mode="always", counts=(1, 1, 0), swap=(1, 2))
    assert "on S they are z₂ (2 times), z₁; on S′ they are z₃ (2 times), z₁" in paragraph_of(witness).text


def test_a_distribution_and_a_sampled_plan():
    plan, quantity = Plan(Route.SAMPLED, 2000), bc.GeneralizationGap()
    witness = linear_witness(
        [[1], [-1]], {"n": 2, "T": 2, "delta": "1/10"}, plan, "0", quantity, "probability", odds=(1, 3)
    )
    text = paragraph_of(witness).text
    for part in ("Pr(z₁) = 1/4 and Pr(z₂) = 3/4", "2,000 independent runs", "probability more than δ", "confidence"):
        assert part in text
    assert "is exact" not in text


def test_a_large_instance_is_summarised():
    slopes = np.random.default_rng(0).uniform(-1, 1, (40, 100)) / 10
    text = paragraph_of(linear_witness(slopes, {"n": 40, "T": 1}, counts=(1,) * 40, swap=(38, 39))).text
    assert len(text) < 4000
    assert all(part in text for part in ("40 examples in all", "f(w; z₄₀)", "one copy of each example", "Dots stand"))


def test_an_unknown_kind_of_instance_is_described_by_its_fields():
    @dataclass(frozen=True)
    class Urn(Part):
        kind = "test-urn"
        shapes: ClassVar = {"ball_weights": "m"}
        ball_weights: object
        draws: int

    urn = Urn(exactly(np.array([0.5, 2])), 7)
    text = typeset.to_text(" ".join(instances.describe(SimpleNamespace(instance=urn), Examples(urn))))
    assert text == "The test urn has ball weights (1/2, 2) and draws 7."


def test_every_constructed_witness_has_its_paragraph():
    witnesses = [witness for id in catalogue.record() for witness in catalogue.constructed(id)]
    assert len({type(witness.instance) for witness in witnesses}) > 1
    for witness in witnesses:
        text, latex = witness_paragraph(witness, Finding(2.0, 1.0, True, Grade.EXACT, False))
        assert "but the bound is only" in text and "\\" not in text, text
        assert latex.isascii(), latex


def test_a_statement_in_words():
    claim = bc.Claim(
        algorithm=bc.ERM(regularizer="lambda"),
        quantity=bc.GeneralizationGap(two_sided=True),
        assume=[bc.Lipschitz("G + 1")],
        where=["n >= 2"],
        bound="G**2/(lambda*n)",
    )
    text = statement_text(claim)
    assert all(part in text for part in ("(G + 1)-Lipschitz", "n ≥ 2", "|𝔼[F(u) − F_S(u)]| ≤ G²/(λn)"))


@seeded
@given(st.lists(st.sampled_from([*"$\\{}<>&\"'%_ ", "<b>", r"\text{", r"\href{x}", r"\style{a}", "&lt;"])).map("".join))
def test_markup_never_becomes_html(text):
    for html in (typeset.to_html(text), mathml(text), mathml(rf"\text{{{text}}}")):
        for element in ElementTree.fromstring(f"<span>{html}</span>").iter():
            assert element.tag in ("span", "code") or element.tag.startswith("m")
            assert not {"href", "style"} & element.attrib.keys()


def test_literal_text_stays_text():
    markup = f"{typeset.literal('$5 & 10% of a_b, or $6')} and $x$"
    assert typeset.to_text(markup) == "$5 & 10% of a_b, or $6 and x"
    assert typeset.to_latex(markup) == r"\$5 \& 10\% of a\_b, or \$6 and $x$"


def test_the_likeliest_samples_of_a_process_are_not_told_as_draws():
    claim = bc.DependentClaim(
        algorithm=bc.GD(step=1), quantity=bc.GeneralizationGap(), mode="probability", test_point="stationary", bound=0
    )
    slopes = exactly(np.array([[1.0], [-1.0]]))
    block = Block(Box.whole_space(1).map(exactly), atoms.Quadratic(0 * slopes[:, 0], slopes, 0 * slopes))
    chain = Chain(exactly(np.array([[99.0, 1.0], [1.0, 99.0]])))
    instance = DependentInstance(Problem((block,)), process=chain, example_of_value=(0, 1))
    values = {"n": sympy.Integer(3), "T": sympy.S.One, "delta": sympy.S.Half}
    witness = Witness(claim, values, instance, Plan(Route.LIKELIEST))
    text = witness_paragraph(witness, examine(witness)).text
    assert "Only the samples that repeat one example are counted" in text and "sequences of draws" not in text
