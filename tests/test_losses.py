"""A user's loss against sympy's own values and derivatives, and claims about one problem."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import sympy

from boundcheck.arithmetic.arrays import exactly
from boundcheck.auditing.auditor import audit
from boundcheck.auditing.options import Options
from boundcheck.claims.algorithms import GD, SGD
from boundcheck.claims.assumptions import Convex, Lipschitz, RadiusW, Smooth
from boundcheck.claims.files import claim_from_table, claim_to_table, load_claim
from boundcheck.claims.kinds.one_problem import ProblemClaim
from boundcheck.claims.point import Point
from boundcheck.claims.quantities import ArgumentStability, ExcessRisk
from boundcheck.errors import BadInput, NoWitness
from boundcheck.evidence.replay import check, examine
from boundcheck.evidence.witness import Witness, witness_from_json, witness_to_json
from boundcheck.measure.case import Case
from boundcheck.problems import constants
from boundcheck.problems.atoms import ALL
from boundcheck.problems.scores import Selection
from boundcheck.verdicts import Verdict

HEART = Path(__file__).parents[2] / "shared" / "data" / "heart_scale"
CLASSES = ("1 0.5 -1", "-1 2 0.25", "1 -1.5 0.75")
BITS = ("1 0.5 -1", "0 2 0.25", "1 -1.5 0.75")
TARGETS = ("0.3 0.5 -1", "-2 2 0.25", "1.25 -1.5 0.75")
s, y = sympy.symbols("s y", real=True)
LOGISTIC, HINGE, R = sympy.log(1 + sympy.exp(-y * s)), sympy.Max(0, 1 - y * s), s - y
HUBER = sympy.Piecewise((R**2 / 2, abs(R) <= 1), (abs(R) - sympy.S.Half, True))

# Each spelling, with its rows, the same loss for sympy, and the best bounds on its first two derivatives in s.
SPELLINGS = [
    ("log(1 + exp(-y*s))", CLASSES, LOGISTIC, 1, 1 / 4),
    ("-log(1/(1 + e^(-label*score)))", CLASSES, LOGISTIC, 1, 1 / 4),
    ("log(1 + exp(y*w*x)) - y*w*x", CLASSES, LOGISTIC, 1, 1 / 4),
    ("max(-y*s, 0) + log(1 + exp(-abs(y*s)))", CLASSES, LOGISTIC, 1, 1 / 4),
    ("log(exp(s/2) + exp(-s/2)) - y*s/2", CLASSES, LOGISTIC, 1, 1 / 4),
    ("log2(1 + exp(-y*s))", CLASSES, LOGISTIC / sympy.log(2), 1 / np.log(2), 1 / 4 / np.log(2)),
    ("-y*log(1/(1 + exp(-s))) - (1 - y)*log(1 - 1/(1 + exp(-s)))", BITS, LOGISTIC.subs(y, 2 * y - 1), 1, 1 / 4),
    ("max(0, 1 - y*s)", CLASSES, HINGE, 1, np.inf),
    ("(abs(1 - y*s) + 1 - y*s)/2", CLASSES, HINGE, 1, np.inf),
    ("1 - min(y*s, 1)", CLASSES, HINGE, 1, np.inf),
    ("max(abs(s - y) - 1/2, 0)", TARGETS, sympy.Max(abs(R) - sympy.S.Half, 0), 1, np.inf),
    ("sqrt((y*s)**2)/2 - y*s/2", CLASSES, sympy.Max(0, -y * s), 1, np.inf),
    (r"\log(1 + e^{-y s})", CLASSES, LOGISTIC, 1, 1 / 4),
    (r"\log(1 + \exp(-y \langle w, x \rangle)) + 0 \|w\|_2^2", CLASSES, LOGISTIC, 1, 1 / 4),
    ("Max(0, 1 - y*dot(w, x)) + 0*norm(w)**2", CLASSES, HINGE, 1, np.inf),
    (r"(w^\top x - y)^2", TARGETS, R**2, np.inf, 2),
    ("(y - w*x)**2/2", TARGETS, R**2 / 2, np.inf, 1),
    ("s**2 - 2*s*y + y**2", TARGETS, R**2, np.inf, 2),
    ("(1 - y*s)^2", CLASSES, (1 - y * s) ** 2, np.inf, 2),
    ("huber(s - y)", TARGETS, HUBER, 1, 1),
    ("k**2*huber((y - s)/k)", TARGETS, 4 * HUBER.subs({s: s / 2, y: y / 2}, simultaneous=True), 2, 1),
    ("min(abs(s - y), 1)*(abs(s - y) - min(abs(s - y), 1)/2)", TARGETS, HUBER, 1, 1),
    (HUBER, TARGETS, HUBER, 1, 1),
    ("Piecewise((k*(abs(s - y) - k/2), abs(s - y) > k), ((s - y)**2/2, True))", CLASSES, None, 2, 1),
]


def claim_of(loss, rows=CLASSES, **changes):
    plain = {"algorithm": GD(step=1), "quantity": ExcessRisk(), "bound": 1, "data": "rows"}
    return ProblemClaim(loss=loss, rows=rows, **plain | changes)


def case_of(claim, **values):
    point = Point({name: np.float64(value) for name, value in {"n": 1, "T": 1, "k": 2, **values}.items()})
    return Case.of(claim, point, Selection((1, 2, 3), np.float64(1)))


@pytest.mark.parametrize(("loss", "rows", "same", "slope", "bend"), SPELLINGS, ids=lambda x: str(x)[:30])
def test_a_loss_has_sympys_values_and_gradients_and_the_best_constants(loss, rows, same, slope, bend):
    same = 4 * HUBER.subs({s: s / 2, y: y / 2}, simultaneous=True) if same is None else same
    claim = claim_of(loss, rows)
    problem, labels, features = case_of(claim).problem, claim.numbers[:, 0], claim.numbers[:, 1:]
    for w in np.random.default_rng(0).normal(size=(6, 2)) * 2:
        at = [{s: float(x @ w), y: label} for x, label in zip(features, labels, strict=True)]
        np.testing.assert_allclose(problem.value(w[None], ALL), [float(same.subs(each)) for each in at], atol=1e-12)
        slopes = np.array([float(same.diff(s).subs(each)) for each in at])
        np.testing.assert_allclose(problem.gradient(w[None], ALL), slopes[:, None] * features, atol=1e-12)
    sizes = np.linalg.norm(features, axis=1)
    np.testing.assert_allclose(constants.lipschitz(problem), slope * sizes)
    np.testing.assert_allclose(constants.smoothness(problem), bend * sizes**2)


def test_computed_constants_count_the_penalty_and_the_domain():
    claim = claim_of("log(1 + exp(-y*s)) + k/2*w**2", assume=[Lipschitz("G"), Smooth("L"), RadiusW("B")])
    observed, size = case_of(claim, B=3).observed(), np.hypot(2, 0.25)
    assert observed["G"] == pytest.approx(size / (1 + np.exp(-3 * size)) + 2 * 3)
    assert observed["L"] == pytest.approx(size**2 / 4 + 2)


@pytest.mark.parametrize(
    ("loss", "reason"),
    [
        ("exp(-y*s)", "not a polynomial"),
        ("(s - y)**4", "not a polynomial"),
        ("1/(1 + exp(y*s))", "not a polynomial"),
        ("log(1 + (s - y)**2)", "not of the form"),
        ("s*log(1 + exp(y*s))", "multiplied"),
        ("max(0, 1 - y*s)**2", "squared hinge"),
        ("min(1, max(0, 1 - y*s))", "concave kink"),
        ("Piecewise((1, y*s < 0), (0, True))", "jumps"),
        ("(s - y)**2 + abs(w)", "w may enter only"),
        ("max(a - y*s, 0, b - 2*y*s)", "depends on the sign"),
        ("log(1 + exp(-z*s))", "the label y"),
        ("(s - y + a + b)**5000", "too large"),
        ("__import__('os')", "loss"),
    ],
)
def test_what_cannot_be_certified_is_refused(loss, reason):
    with pytest.raises(BadInput, match=reason):
        claim_of(loss)


def stability(**changes):
    plain = {"algorithm": SGD(step="eta"), "quantity": ArgumentStability(), "bound": "eta*G/4"}
    return claim_of("log(1 + exp(-y*s))", **plain | {"assume": [Convex(), Lipschitz("G")]} | changes)


def witness_of(claim, **changes):
    instance = replace(Selection((2, 1), exactly(1), counts=(1, 0), swap=(0, 1)), **changes)
    return Witness(claim, dict.fromkeys(("n", "T", "eta"), sympy.S.One), instance)


def test_one_step_matches_the_closed_form_and_replays_from_json():
    finding = check(witness_from_json(json.loads(json.dumps(witness_to_json(witness_of(stability()))))))
    assert finding.measured == pytest.approx(np.hypot(2.5, 0.75) / 2)
    assert finding.bound == pytest.approx(np.hypot(2, 0.25) / 4)


@pytest.mark.parametrize("changes", [{"rows": (2, 4)}, {"rows": (0, 1)}, {"feature_scale": exactly(2)}])
def test_a_witness_cannot_change_the_problem(changes):
    with pytest.raises(NoWitness, match="own rows"):
        examine(witness_of(stability(), **changes))


def test_an_assumed_constant_is_checked_on_rows_outside_the_sample():
    with pytest.raises(NoWitness, match="lipschitz"):
        examine(witness_of(stability(assume=[Lipschitz(2)], bound=0), rows=(1, 3)))


@pytest.mark.parametrize(("name", "message"), [("a\0.csv", "path of a file"), ("classes.csv", "cannot read it[^;]*$")])
def test_a_path_that_names_no_file_is_bad_input(tmp_path, name, message):
    with pytest.raises(BadInput, match=message):
        ProblemClaim(algorithm=GD(step=1), quantity=ExcessRisk(), bound=1, loss="(s - y)**2", data=tmp_path / name)


def test_a_witness_never_reads_a_file(tmp_path):
    (tmp_path / "data").write_text("1 1:1\n-1 1:2\n")
    table = claim_to_table(stability())
    table["problem"] = {"loss": "(s - y)**2", "data": str(tmp_path / "data")}
    with pytest.raises(BadInput, match="no file is read"):
        claim_from_table(table, "claim")


def write_claim(folder, problem, bound="1"):
    text = f'algorithm = "sgd"\nstep = "eta"\nquantity = "generalization-gap"\nbound = "{bound}"\n'
    text += 'where = ["eta <= 2/L"]\n[assume]\nconvex = true\nlipschitz = "G"\nsmooth = "L"\n'
    (folder / "claim.toml").write_text(f"{text}[problem]\n{problem}")
    return folder / "claim.toml"


@pytest.mark.parametrize(
    ("keys", "rows"),
    [
        ("", ("1 0.1 3", "-1 2 1e-07")),
        ('labels = "zero-one"', ("1 0.1 3", "0 2 1e-07")),
        ('labels = "values"\nlabel = "a"', ("0.1 3", "2 1e-07")),
    ],
)
def test_a_table_beside_the_claim_file_is_carried_by_the_claim(tmp_path, keys, rows):
    (tmp_path / "data.csv").write_text("a,b,class\n0.1,3,yes\n2,1e-7,no\n")
    claim = load_claim(write_claim(tmp_path, f'loss = "huber(s - y)"\ndata = "data.csv"\n{keys}'))
    assert (claim.rows, claim.data) == (rows, "data.csv")
    assert claim_from_table(claim_to_table(claim), claim.id) == claim == pickle.loads(pickle.dumps(claim))


@pytest.mark.slow
@pytest.mark.skipif(not HEART.exists(), reason="needs the heart_scale data")
@pytest.mark.parametrize(
    ("bound", "verdict"), [("2*eta*G**2*T/n", Verdict.SURVIVED), ("eta*G**2*T/(10*n**2)", Verdict.REFUTED)]
)
def test_logistic_regression_on_heart_scale(tmp_path, bound, verdict):
    claim = load_claim(write_claim(tmp_path, f"loss = 'log(1 + exp(-y*s))'\ndata = '{HEART}'", bound))
    assert audit(claim, Options(effort=1, explore=False)).verdict is verdict
