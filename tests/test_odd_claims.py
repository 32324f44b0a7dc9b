"""Whole audits of claims that nobody would write: constants of 0, absurd steps, bounds of either sign."""

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

import boundcheck as bc
from boundcheck import prove
from boundcheck.claims.files import claim_from_table
from boundcheck.report.folder import Folder

STABILITIES = ["argument-stability", "uniform-stability", "generalization-gap"]
OF_GAMES = ["weak-stability", "duality-gap", "weak-pd-risk", "strong-pd-generalization", "excess-primal-risk"]
OF_MINIMISATION = ["optimization-error", "excess-risk"]


@st.composite
def tables(draw):
    def one_of(*options):
        return draw(st.sampled_from(options))

    game = one_of(False, True)
    algorithm = one_of("sgda", "gda", "agda", "ppm", "esp") if game else one_of("sgd", "gd", "ppm", "erm")
    quantity = one_of(*STABILITIES, *(OF_GAMES if game else OF_MINIMISATION))
    constants = {"lipschitz": "G", "smooth": "L", "strongly-convex": "mu", "radius-w": "B"}
    assume = {key: one_of(name, "1", "0", "1e-6", "1e4") for key, name in constants.items() if one_of(True, False)}
    for own, mirrored in (("strongly-convex", "strongly-concave"), ("radius-w", "radius-v")) if game else ():
        assume |= {mirrored: assume[own]} if own in assume else {}
    if "strongly-convex" not in assume and one_of(True, False):
        assume["convex-concave" if game else "convex"] = True
    settings = {"step": one_of("1", "1/2", "3", "0", "1/t", "1e-8"), "output": one_of("last", "average")}
    return {
        "algorithm": algorithm,
        **({"regularizer": one_of("1", "0")} if algorithm in ("erm", "esp") else settings),
        "quantity": quantity,
        "mode": "expectation" if "weak" in quantity else one_of("expectation", "always", "probability"),
        "bound": one_of("1/n", "0", "1", "-1", "3*T/n", "100", "1e-9"),
        "where": [f"{size} == {one_of(1, 2, 4)}" for size in ("n", "T") if one_of(True, True, False)],
        "assume": assume,
    }


@pytest.mark.slow
@settings(max_examples=60)
@given(table=tables())
def test_it_gets_a_report_whose_evidence_replays_and_is_never_both_refuted_and_proved(tmp_path, table):
    try:
        claim = claim_from_table(table, "odd")
    except bc.BadInput:
        reject()
    result = bc.audit(claim, bc.Options(effort=0.05))
    (row,) = Folder(tmp_path).write_results([result])
    assert (row["witness"] is not None) == (result.verdict in (bc.Verdict.REFUTED, bc.Verdict.PROVED))
    assert row["witness"] is None or bc.replay(row["witness"]).checks_out
    if result.verdict is bc.Verdict.REFUTED:
        certificate = prove.prove(claim)
        assert certificate is None or not certificate.complete
