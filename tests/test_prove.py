"""What is proved, what must never be, and the values of the semidefinite programs."""

import json
from dataclasses import replace
from math import sqrt
from pathlib import Path

import pytest
import sympy
from proving import claim, is_proved, times

from boundcheck.auditing.auditor import audit
from boundcheck.auditing.options import Options
from boundcheck.claims import assumptions as a
from boundcheck.claims.algorithms import SGDmax
from boundcheck.claims.files import load_claim
from boundcheck.claims.kinds.one_step import TwoPoints
from boundcheck.claims.kinds.variants import PenalisedClaim
from boundcheck.evidence.certificates.setting import Setting
from boundcheck.evidence.replay import check
from boundcheck.evidence.witness import Witness
from boundcheck.prove import prove, worst_cases
from boundcheck.prove.screen import Screen
from boundcheck.prove.sizes import estimate

CLAIMS = Path(__file__).parent / "claims"
TRUTH = json.loads((CLAIMS / "truth.json").read_text())
PROVED = [
    *("erm-stability-02", "gda-optimization-03", "gda-stability-03", "ppm-stability-02", "sgd-generalization-01"),
    *("sgd-optimization-02", "sgd-stability-05", "sgd-stability-07", "sgda-generalization-01", "sgda-optimization-01"),
]

CONVEX, GAME = {"convex": True}, {"convex-concave": True}
LIPSCHITZ, SMOOTH, STRONG = {"lipschitz": "G"}, {"smooth": "L"}, {"strongly-convex": "mu"}
BALL, BALLS = {"radius-w": "B"}, {"radius-w": "B", "radius-v": "B"}
STABILITY, ERROR, GAP = "argument-stability", "optimization-error", "duality-gap"


@pytest.mark.parametrize("name", PROVED)
def test_true_claims_are_proved_and_tight_ones_not_when_lowered(name):
    statement = load_claim(CLAIMS / f"{name}.toml")
    assert TRUTH[name]["truth"] == "true"
    assert is_proved(statement)
    if TRUTH[name]["tight"]:
        assert not is_proved(times(statement, "0.999"))


@pytest.mark.parametrize("name", [name for name, label in TRUTH.items() if label["truth"] != "true"])
def test_no_false_claim_is_proved(name):
    assert not is_proved(load_claim(CLAIMS / f"{name}.toml"))


HARDT = CONVEX | LIPSCHITZ | SMOOTH
UNROLLED = "Sum(2*a*G/(n*(i + 1))*Product((m + a*L)/m, (m, i + 2, T)), (i, 0, T - 1))"


@pytest.mark.parametrize(
    "statement",
    [
        claim("sgda", "eta", STABILITY, "4*eta*G*(sqrt(T) + T/n)", GAME | LIPSCHITZ),
        claim("sgda", "h", STABILITY, "4*h*G*sqrt(T + T**2/n**2)", GAME | LIPSCHITZ),
        claim("sgd", "h", STABILITY, "2*h*G*T/(n - 1)", HARDT, "h < min(1/L, 1)", "n > 1", "T <= n**2"),
        claim("sgd", "h", STABILITY, "h*G*(T - 1)/n", HARDT, "h*L <= 2", output="average"),
        claim("sgd", "a/t", STABILITY, UNROLLED, LIPSCHITZ | SMOOTH),
        claim("sgd", "c/t", "uniform-stability", "O(c*G**2*log(e*T)/n)", HARDT, "c <= 2/L"),
        claim("sgd", "h", STABILITY, "2*G/(mu*n)*(1 - (1 - h*mu)**T)", STRONG | LIPSCHITZ | SMOOTH, "h <= 1/L"),
        claim("gd", "h", ERROR, "B**2/(2*h*T)", CONVEX | SMOOTH | BALL, "h <= 1/L"),
        claim("sgd", "B/(G*sqrt(t))", ERROR, "3*G*B/sqrt(T)", CONVEX | LIPSCHITZ | BALL, output="average"),
        claim("gd", "1/L", ERROR, "1.01*L*B**2/(4*T)", CONVEX | SMOOTH | BALL, "T <= 3"),
    ],
    ids=lambda statement: str(statement.bound)[:40],
)
def test_proofs_follow_the_structure_and_not_the_wording(statement):
    assert is_proved(statement)


@pytest.mark.parametrize(
    "change",
    [
        {"where": ["eta <= 2.01/L"]},
        {"assume": [a.Lipschitz("G"), a.Smooth("L")]},
        {"assume": [a.EmpiricalConvex(), a.Lipschitz("G"), a.Smooth("L")]},
        {"assume": [a.Convex(), a.Lipschitz("1.01*G"), a.Smooth("L")]},
        {"mode": "probability"},
    ],
    ids=str,
)
def test_a_claim_that_has_lost_what_its_proof_needs_is_not_proved(change):
    assert not is_proved(replace(load_claim(CLAIMS / "sgd-stability-07.toml"), **change))


def test_what_is_not_recognised_is_refused():
    statement = load_claim(CLAIMS / "sgd-stability-07.toml")
    parts = {name: getattr(statement, name) for name in ("algorithm", "quantity", "bound", "assume", "where")}
    assert prove(replace(statement, algorithm=SGDmax(step="eta"))) is None
    assert prove(PenalisedClaim(penalty="1", **parts)) is None
    assert prove(replace(statement, where=[*statement.where, "T < 1"])) is None
    assert prove(replace(statement, assume=[*statement.assume, a.StronglyConvex("L"), a.Unconstrained()])) is None


@pytest.mark.parametrize(
    ("value", "bound", "assumption"),
    [
        ("d_next**2", "(1 - 2*rho*eta)*d**2 + 8*G**2*eta**2", a.Lipschitz("G")),
        ("d_next**2", "(1 - 2*rho*eta + L**2*eta**2)*d**2", a.Smooth("L")),
        ("d_next", "sqrt(1 - 2*rho*eta + L**2*eta**2)*d", a.Smooth("L")),
    ],
)
def test_the_one_step_lemmas_are_proved_and_tight(value, bound, assumption):
    assume = [a.StronglyConvex("rho"), a.StronglyConcave("rho"), assumption]
    lemma = TwoPoints(value=value, bound=bound, step="eta", assume=assume)
    assert is_proved(lemma)
    assert not is_proved(times(lemma, "0.999"))
    assert not is_proved(replace(lemma, assume=assume[::2], minimax=True))


DECAYING = "B*(T + 1 - t)/(G*(T + 1)**(3/2))"
TIGHT = [  # worst cases that are known in closed form, and attained
    claim("gd", "1/L", ERROR, "L*B**2/(4*T)", CONVEX | SMOOTH | BALL, "T == 6"),
    claim("gd", DECAYING, ERROR, "G*B/sqrt(T + 1)", CONVEX | LIPSCHITZ | BALL, "T == 6"),
    claim("sgd", DECAYING, ERROR, "G*B/sqrt(T + 1)", CONVEX | LIPSCHITZ | BALL, "T == 4", "n == 10"),
    claim("gda", "B/(G*sqrt(T))", GAP, "2*G*B/sqrt(T)", GAME | LIPSCHITZ | BALLS, "T == 3", output="average"),
    claim("gd", "h", STABILITY, "2*h*G*(1 + 1/n)", CONVEX | LIPSCHITZ, "T == 2", "n == 1000"),
]


@pytest.mark.parametrize("statement", TIGHT[:4], ids=lambda statement: statement.algorithm.name)
@pytest.mark.parametrize("scale", ["1e-6", "1e4"])
def test_one_size_is_proved_just_above_its_value_and_not_below_at_any_scale(statement, scale):
    statement = replace(statement, where=[*statement.where, f"B == {scale}"])
    assert is_proved(times(statement, "1.001"))
    assert not is_proved(times(statement, "0.999"))


def test_a_stochastic_rule_is_followed_by_pattern_and_bounds_the_mean_not_its_square():
    """One differing draw parts the runs by 2; then a shared one adds 4 to the square, and a differing one 2."""
    mean = sympy.Rational(1, 9) * 4 + sympy.Rational(2, 9) * (2 + sympy.sqrt(8))
    statement = claim("sgd", "h", STABILITY, f"h*G*({mean})", CONVEX | LIPSCHITZ, "T == 2", "n == 3")
    assert is_proved(times(statement, "1.001"))
    assert not is_proved(times(statement, "0.99"))
    assert not is_proved(replace(times(statement, "1.001"), mode="always"))


def test_the_screen_rejects_only_what_fails_where_the_claim_applies():
    statement = claim("sgd", "h", STABILITY, "2*h*G*T/n", HARDT, "h <= 1/L", "T == n**2")
    screen, (h, L, n, T) = Screen(Setting(statement)), (statement.symbols[name] for name in "hLnT")
    assert screen.refutes(T, n) and screen.refutes(1 / L, h)
    assert not screen.refutes(n, T) and not screen.refutes(h * L, sympy.S.One)
    assert not screen.refutes(sympy.sqrt(T), n)


def test_some_sizes_are_not_the_whole_claim():
    certificate = prove(claim("gd", "1/L", ERROR, "1.01*L*B**2/(4*T)", CONVEX | SMOOTH | BALL))
    assert not certificate.complete
    assert certificate.scope == "only T = 1; T = 2; T = 3"


@pytest.mark.parametrize("statement", TIGHT[1:], ids=lambda statement: statement.algorithm.name)
def test_the_primal_refutes_a_bound_just_below_the_value(statement):
    lowered = times(statement, "0.99")
    values, instance = next(worst_cases(lowered))
    assert check(Witness(lowered, values, instance)).ratio == pytest.approx(1 / 0.99, rel=3e-3)
    assert not list(worst_cases(times(statement, "1.01")))


@pytest.mark.parametrize("steps", [1, 3, 8])
def test_values_agree_with_the_published_tight_rates(steps):
    fixed = f"T == {steps}", "B == 1"
    smooth = claim("gd", "1", ERROR, "1", CONVEX | BALL | {"smooth": "1"}, *fixed)
    decaying = claim("gd", DECAYING, ERROR, "1", CONVEX | LIPSCHITZ | BALL, *fixed, "G == 1")
    assert estimate(smooth) == pytest.approx(1 / (4 * steps), rel=1e-5)
    assert estimate(decaying) == pytest.approx(1 / sqrt(steps + 1), rel=1e-5)


@pytest.mark.parametrize("steps", [2, 4])
def test_values_agree_with_pepit(steps, monkeypatch):
    pytest.importorskip("PEPit")
    monkeypatch.syspath_prepend(Path(__file__).parents[1])
    from benchmarks.sdp import TASKS, by_pepit

    ours = {task.name: estimate(task.claim(steps)) for task in TASKS}
    assert ours == pytest.approx({task.name: by_pepit(task, steps) for task in TASKS}, rel=1e-5)


def test_an_audit_checks_what_the_search_offers(monkeypatch):
    true = load_claim(CLAIMS / "sgd-stability-07.toml")
    valid = prove(true)
    forged = replace(valid, proof=replace(valid.proof, stability=None, lengths=None))
    for offered, accepted in (([forged], None), ([forged, valid], valid)):
        monkeypatch.setattr("boundcheck.prove.unchecked_certificates", lambda _, offered=offered: offered)
        assert audit(true, Options(effort=0.01)).certificate is accepted
