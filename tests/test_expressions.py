"""Plain expressions: reading, printing and evaluating them."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boundcheck.arithmetic.real import Real, precision
from boundcheck.arithmetic.simple import simplest
from boundcheck.claims.parsing import parse_conditions, parse_expression
from boundcheck.claims.point import Point
from boundcheck.claims.printing import as_text
from boundcheck.errors import BadInput, NoWitness, Undecided, Undefined


def point(exact=True, **values):
    return Point.of({name.rstrip("_"): parse_expression(str(x)) for name, x in values.items()}, exact=exact)


@pytest.fixture(autouse=True)
def _precision():
    with precision(128):
        yield


@pytest.mark.parametrize(
    ("text", "values", "expected"),
    [
        ("3e-8", {}, "3/100000000"),
        ("0.1 + 1/2", {}, "3/5"),
        ("2^3**2 - -2**2", {}, "516"),
        ("2*beta*gamma/(lambda*N) + E*I", {"beta": 3, "gamma": 2, "lambda_": 4, "N": 6, "E": 2, "I": 3}, "13/2"),
        ("Sum(k, (k, 5, T))", {"T": 2}, "0"),
        ("Product(k, (k, 5, T))", {"T": 2}, "1"),
        ("Sum(k, (k, 1, T/2))", {"T": 5}, "3"),
        ("Sum(k, (k, T/2, T))", {"T": 5}, "12"),
        ("Sum(q**k*Product(1 + q/j, (j, k+1, T)), (k, 1, T))", {"q": "1/2", "T": 3}, "55/48"),
        ("Sum(Sum(j*k, (j, 1, k)), (k, 1, T))", {"T": 3}, "25"),
        ("Sum(Sum(j, (j, k, 2*k)), (k, 1, T))", {"T": 2}, "12"),
        ("k + Sum(k, (k, 1, k))", {"k": 3}, "9"),
        ("ceil(log2(n)) + floor(sqrt(n/2)) + min(n, 2, 3) + max(1, abs(1 - n))", {"n": 8192}, "8270"),
    ],
)
def test_values_in_both_arithmetics(text, values, expected):
    expression = parse_expression(text)
    assert point(**values)(expression).fraction == Fraction(expected)
    assert point(False, **values)(expression) == pytest.approx(float(Fraction(expected)))
    assert point(**values)(parse_expression(as_text(expression))).fraction == Fraction(expected)


@pytest.mark.parametrize("text", ["1/(n - 2)", "sqrt(1 - n)", "log(n - 2)", "(1 - n)**(1/3)", "(n - 2)**(-n)"])
def test_no_real_value(text):
    with pytest.raises(Undefined):
        point(n=2)(parse_expression(text))


def test_equalities_that_intervals_cannot_decide():
    at = point(eta="1/sqrt(2)", T=2, L="2*sqrt(2)", n=1)
    for text, holds in [("eta == 1/sqrt(T)", True), ("eta <= 2/L", True), ("eta < 2/L", False), ("eta != 2/L", False)]:
        assert at.holds(*parse_conditions(text)) is holds
    assert at(parse_expression("sqrt(log(e*n) - 1)")) == 0


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os').system('touch ran')",
        "G.__class__",
        "[x for x in ()]",
        "lambda: 1",
        "9**9**9**9",
        "exp(exp(exp(exp(10))))",
        "((2*G)**9999)**9999",
        "(n**9999)**9999",
        "n**9999*n**9999",
        "exp(9999)**9999",
        "2**ceil(exp(9999))",
        "2**(exp(9999) - exp(9998))",
        "2**Sum(k**9, (k, 1, 100000))",
        "Sum(k, (k, 1, exp(30)))",
        "1e999999999",
        "(" * 50_000 + "1" + ")" * 50_000,
        "(" * 200 + "1" + ")" * 200,
        "-" * 5_000 + "1",
        "1/0",
        "Sum(k, k)",
        "",
    ],
    ids=lambda text: text[:20],
)
def test_refused_and_never_run(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BadInput):
        parse_expression(text)
    assert not list(tmp_path.iterdir())


WORDS = "n T G k 0 1 2 0.5 1e9 e pi + - * / ** ^ ( ) ( ) , sqrt( exp( log( log2( ceil( min( Sum( O( (k,1,T) <= _ \\ {"


@settings(max_examples=400)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=14).map("".join) | st.text(max_size=12))
def test_fuzzed_text_is_read_or_refused(text):
    try:
        expression = parse_expression(text)
    except BadInput as error:
        assert str(error)
    else:
        assert parse_expression(as_text(expression)).free_symbols == expression.free_symbols


def test_the_minimum_of_an_interval():
    wide = Real(1).union(3)
    least = wide.minimum(2)
    assert 0.99 < float(least.lower()) <= 1 and 2 <= float(least.upper()) < 2.01
    with pytest.raises(Undecided):
        assert wide < 2


def test_exp_encloses_where_mpmath_does_not():
    with precision(53):
        value = Real(Fraction(3893924827815215, 2**50)).exp()
        low, high = value.lower(), value.upper()
    assert low < Fraction("31.76928682610392584731") < high


@given(st.fractions(Fraction(1, 100), 50), st.sampled_from(["exp", "log", "sqrt", "sin", "cos"]))
def test_functions_enclose_the_value(x, name):
    value = getattr(Real(x), name)()
    with mpmath.workdps(120):
        true = Fraction(str(getattr(mpmath, name)(mpmath.mpf(x.numerator) / x.denominator)))
    low, high = value.lower(), value.upper()
    with precision(1024):
        assert low <= true + Fraction(1, 10**100) and true - Fraction(1, 10**100) <= high


def test_a_sum_too_long_is_refused():
    with pytest.raises(NoWitness):
        point(T=10**12)(parse_expression("Sum(1/k, (k, 1, T))"))


@given(st.floats(1e-30, 1e30), st.sampled_from([0.1, 1e-4, 1e-13]))
def test_simple_fractions_are_close(x, tolerance):
    assert abs(simplest(-x, tolerance) + Fraction(x)) <= tolerance * x * (1 + 1e-9)


def test_simple_fractions_are_found_again():
    assert [simplest(np.float64(x), 1e-13) for x in (1 / 3, 7.0**-9, 3e-8)] == [
        Fraction(1, 3),
        Fraction(1, 7**9),
        Fraction(3, 10**8),
    ]
