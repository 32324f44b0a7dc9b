"""Claims at one size, 1% to either side of a worst case that is known in closed form."""

import json
from dataclasses import replace

import pytest
from proving import claim, is_proved, times

from boundcheck.arithmetic.arrays import exactly
from boundcheck.auditing.auditor import audit
from boundcheck.auditing.options import Options
from boundcheck.errors import NoWitness
from boundcheck.evidence.replay import Grade, check
from boundcheck.evidence.witness import Witness, witness_from_json, witness_to_json
from boundcheck.prove import sharpening, worst_cases
from boundcheck.prove.sizes import estimate
from boundcheck.report.witnesses import narrate
from boundcheck.verdicts import Verdict

CONVEX, GAME = {"convex": True}, {"convex-concave": True}
LIPSCHITZ, SMOOTH, STRONG = {"lipschitz": "G"}, {"smooth": "L"}, {"strongly-convex": "mu"}
BALL = {"radius-w": "B"}
STABILITY, ERROR = "argument-stability", "optimization-error"


CURVED = STRONG | SMOOTH | BALL
LINEAR_RATE = "mu*B**2/2/((1 - mu/L)**(-2*T) - 1)"  # of a parabola whose minimiser lies just outside an interval
TWO_DRAWS = "h*G*(4/n**2 + (n - 1)/n**2*(2 + sqrt(8)))"
# With hL = 1 the first differing draw gives 2hG, and every later update adds as much.
SLIDING = "2*h*G*Sum(1 - (1 - 1/n)**k, (k, 1, T))"

KNOWN = {
    "projected": claim("gd", "1/L", ERROR, "L*B**2/(4*T)", CONVEX | SMOOTH | BALL, "T == 6"),
    "irrational step": claim("gd", "sqrt(2)/L", ERROR, "L*B**2/(4*sqrt(2)*T)", CONVEX | SMOOTH | BALL, "T == 3"),
    "short step": claim("gd", "1e-3/L", ERROR, "1e3*L*B**2/(4*T)", CONVEX | SMOOTH | BALL, "T == 6"),
    "linear rate": claim("gd", "1/L", ERROR, LINEAR_RATE, CURVED, "T == 4", "mu == L/10"),
    "value of 1e-13": claim("gd", "1/L", ERROR, LINEAR_RATE, CURVED, "T == 6", "mu == 0.9*L", "L == 1e7", "B == 1e-3"),
    "idle slope": claim("gd", "1/L", ERROR, LINEAR_RATE, CURVED | LIPSCHITZ, "T == 5", "mu == 0.8*L", "G == 3*L*B"),
    "two draws": claim("sgd", "h", STABILITY, TWO_DRAWS, CONVEX | LIPSCHITZ, "T == 2", "n == 3"),
    "two players": claim("sgda", "h", STABILITY, f"sqrt(2)*{TWO_DRAWS}", GAME | LIPSCHITZ, "T == 2", "n == 5"),
    "nonconvex": claim("sgd", "h", STABILITY, SLIDING, SMOOTH | LIPSCHITZ, "T == 6", "n == 10", "h*L == 1"),
    "test loss": claim("gda", "h", "uniform-stability", "4*h*G**2/n", GAME | LIPSCHITZ, "T == 1", "n == 4"),
    "always": claim("sgd", "h", STABILITY, "2*h*G*T", CONVEX | LIPSCHITZ, "T == 4", "n == 5", mode="always"),
}
EXPANSIVE = claim("gd", "3", STABILITY, "1", CONVEX | {"smooth": "1", "lipschitz": "1"}, "T == 3", "n == 4")


def through_a_file(statement):
    values, instance = next(worst_cases(statement))
    return witness_from_json(json.loads(json.dumps(witness_to_json(Witness(statement, values, instance)))))


@pytest.mark.parametrize("statement", KNOWN.values(), ids=KNOWN)
def test_just_above_is_proved_and_just_below_is_refuted_exactly(statement):
    raised, lowered = times(statement, "1.01"), times(statement, "0.99")
    assert is_proved(raised)
    assert not list(worst_cases(raised))
    finding = check(through_a_file(lowered))
    assert finding.grade is Grade.EXACT
    assert 1 < finding.ratio <= 1 / 0.99 + 1e-12


@pytest.mark.parametrize("name", ["value of 1e-13", "idle slope"])
def test_a_tiny_value_is_not_proved_when_lowered(name):
    assert not is_proved(times(KNOWN[name], "0.999"))


@pytest.mark.parametrize(
    ("statement", "change", "broken"),
    [
        ("projected", lambda block: replace(block, domain=block.domain.map(lambda x: x * exactly(1.001))), "radius-w"),
        ("projected", lambda block: replace(block, others=(block.others[0].scaled(exactly([1.001])),)), "smooth"),
        ("linear rate", lambda block: replace(block, others=(block.others[0].scaled(exactly([0.999])),)), "strongly"),
    ],
)
def test_replay_computes_the_constants_of_an_interpolant(statement, change, broken):
    witness = through_a_file(times(KNOWN[statement], "0.99"))
    problem = replace(witness.instance.problem, blocks=tuple(map(change, witness.instance.problem.blocks)))
    with pytest.raises(NoWitness, match=broken):
        check(replace(witness, instance=replace(witness.instance, problem=problem)))


def test_a_witness_defines_its_envelope_and_its_polytope():
    witness = through_a_file(times(KNOWN["linear rate"], "0.99"))
    assert "Moreau envelope" in narrate(witness, check(witness))


@pytest.mark.slow
@pytest.mark.parametrize(("factor", "verdict"), [(1.01, Verdict.PROVED), (0.99, Verdict.REFUTED)])
def test_an_audit_settles_an_expansive_step_after_a_brief_search(factor, verdict):
    result = audit(times(EXPANSIVE, f"{factor * estimate(EXPANSIVE):.6f}"), Options(budget=20))
    assert result.verdict is verdict
    assert result.tightness == pytest.approx(1 / factor, rel=6e-3)
    assert result.tried.cases < 2000


def test_an_output_that_never_moves_has_no_worst_case():
    still = claim(
        "gd", "1/t", "uniform-stability", "1e-9", {"convex": True, "lipschitz": "G"}, "T == 1", output="average"
    )
    assert not list(worst_cases(still))


@pytest.mark.parametrize(
    ("bound", "assume"),
    [
        ("1e-9", CONVEX | LIPSCHITZ | {"radius-w": "0"}),
        ("0", CONVEX | {"lipschitz": "0"}),
        ("100", {"strongly-convex": "1e4", "lipschitz": "1", "radius-w": "1"}),
    ],
)
def test_a_value_that_cannot_reach_the_bound_is_not_sharpened(bound, assume, monkeypatch):
    monkeypatch.setattr(sharpening, "Sharpened", lambda *_: pytest.fail("a program was sharpened"))
    assert not list(worst_cases(claim("sgd", "1", STABILITY, bound, assume, "T == 3", "n == 4")))
