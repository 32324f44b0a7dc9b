"""Claim files: reading, writing, and the messages for bad ones."""

import tomllib
from pathlib import Path

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import boundcheck as bc
from boundcheck.claims.files import claim_from_table, claim_to_table

CLAIMS = Path(__file__).with_name("claims")
TEXT = """title = "SGDA is stable"
algorithm = "sgda"
step = "eta"
quantity = "argument-stability"
bound = "4*eta*G*(sqrt(T) + T/n)"
where = ["n >= 2"]

[assume]
convex-concave = true
lipschitz = "G"
"""


def load(tmp_path, text):
    path = tmp_path / "mine.toml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return bc.load_claim(path)


def test_python_and_the_file_build_the_same_object(tmp_path):
    eta, G, n, T = sympy.symbols("eta G n T")
    assert load(tmp_path, TEXT) == bc.Claim(
        id="mine",
        title="SGDA is stable",
        algorithm=bc.SGDA(step=eta),
        quantity=bc.ArgumentStability(),
        assume=[bc.Lipschitz(G), bc.ConvexConcave()],
        bound=4 * eta * G * (sympy.sqrt(T) + T / n),
        where=[n >= 2],
    )


@pytest.mark.parametrize("path", sorted(CLAIMS.glob("*.toml")), ids=lambda path: path.stem)
def test_a_claim_survives_being_written(path):
    claim = bc.load_claim(path)
    assert claim_from_table(tomllib.loads(bc.claim_to_toml(claim)), claim.id) == claim


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        "\n\n" + TEXT.replace("\n", "  \n\n"),
        TEXT.replace('"sgda"', '"SGDA "').replace("bound", "Bound").replace("[assume]", "[ASSUME]"),
        TEXT.replace("convex-concave", "convex_concave").replace("argument-stability", "Argument Stability"),
        TEXT.replace('["n >= 2"]', '"n >= 2"') + "smooth = false\n",
    ],
    ids=["bom", "crlf", "cr", "empty rows", "letter case", "separators", "loose types"],
)
def test_files_as_people_save_them(tmp_path, saved):
    assert load(tmp_path, saved) == load(tmp_path, TEXT)


def test_one_name_or_condition_needs_no_list():
    def claim(**keys):
        algorithm = bc.SGD(step="eta(t)", batch="size")
        return bc.Claim(algorithm=algorithm, quantity=bc.ArgumentStability(), bound="size", **keys)

    listed = claim(integers=["size"], sequences=["eta"], where=["n >= 2"])
    assert claim(integers="size", sequences="eta", where=bc.n >= 2) == listed


def test_a_toml_float_is_exact(tmp_path):
    claim = load(tmp_path, TEXT.replace('step = "eta"', "step = 3e-8").replace("4*eta", "4"))
    assert claim.algorithm.step == sympy.Rational(3, 10**8)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("4*eta", "4*etta", ["bound", "etta", "did you mean 'eta'"]),
        ("lipschitz", "lipshitz", ["assume", "did you mean 'lipschitz'"]),
        ('"sgda"', '"sgd"', ["convex-concave", "minimisation"]),
        ('"argument-stability"', '"excess-risk"', ["excess-risk", "minimax"]),
        ('"sgda"', '"esp"', ["step", "does not fit"]),
        ('step = "eta"\n', "", ["step", "missing"]),
        ("T/n", "t/n", ["bound", "index of an update"]),
        ("T/n", "log(1/delta)", ["bound", "probability"]),
        ("n >= 2", "n + 2", ["where"]),
        ('bound = "4', 'bound = "2*O(n) + 4', ["bound", "rate"]),
        ('lipschitz = "G"', 'lipschitz = "G"\nmode = "always"', ["mode", "above"]),
        ("true", '"yes"', ["convex-concave", "true or false"]),
        ("[assume]", "[assume", ["TOML", "line 8"]),
        ("[assume]", "#" * 200_000, ["limit"]),
        ('["n >= 2"]', "[" * 20_000, ["TOML"]),
        ("title", "title" + ".a" * 20_000, ["nested"]),
        ('"SGDA is stable"', ("{a" + ".a" * 40 + " = ") * 100 + "1" + "}" * 100, ["nested"]),
        ('"eta"', "0x" + "f" * 9000, ["bits"]),
    ],
    ids=lambda value: str(value)[:16],
)
def test_bad_input_names_the_file_the_key_and_the_cause(tmp_path, old, new, words):
    with pytest.raises(bc.BadInput) as error:
        load(tmp_path, TEXT.replace(old, new))
    assert all(word in str(error.value) for word in ["mine.toml", *words]), error.value


def test_another_encoding_is_named(tmp_path):
    with pytest.raises(bc.BadInput, match="UTF-8"):
        load(tmp_path, TEXT.encode("utf-16"))


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "n", "G", "sgd", "erm", "probability", "n > 1"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["convex", "smooth", "x"]), inner),
    max_leaves=3,
)
KEYS = [*tomllib.loads(TEXT), "mode", "output", "integers", "sequences", "varying", "two-sided", "data", "statement"]


@settings(max_examples=300)
@given(st.dictionaries(st.sampled_from(KEYS), JUNK, max_size=2))
def test_fuzzed_tables_are_read_or_refused(changes):
    try:
        claim = claim_from_table(tomllib.loads(TEXT) | changes, "fuzzed")
    except bc.BadInput as error:
        assert str(error)
    else:
        assert claim_from_table(claim_to_table(claim), "fuzzed") == claim


@pytest.mark.parametrize(("condition", "meant"), [("eta <= 2/g", "G"), ("Eta <= 1", "eta"), ("N >= 2", "n")])
def test_a_symbol_in_the_wrong_case_is_a_slip(tmp_path, condition, meant):
    with pytest.raises(bc.BadInput, match=f"where: .* did you mean '{meant}'"):
        load(tmp_path, TEXT.replace("n >= 2", condition))


@pytest.mark.parametrize(("condition", "name"), [("kappa == G/eta", "kappa"), ("g <= G", "g"), ("N == 2*n", "N")])
def test_where_may_have_symbols_of_its_own(tmp_path, condition, name):
    assert name in load(tmp_path, TEXT.replace("n >= 2", condition)).symbols


@pytest.mark.parametrize("value", ["true", "False", "L-smooth", "$L$-smooth", r"\beta\text{-smooth}", "G‐Lipschitz"])
def test_an_assumption_takes_its_constant_alone(tmp_path, value):
    with pytest.raises(bc.BadInput, match=r"assume\.smooth: expected its constant alone"):
        load(tmp_path, f"{TEXT}smooth = '{value}'")


def test_a_sum_of_rates_is_one_rate(tmp_path):
    def with_bound(bound):
        return load(tmp_path, TEXT.replace("4*eta*G*(sqrt(T) + T/n)", bound))

    assert with_bound("O(1/n) + G + O(1/T)") == with_bound("O(1/n + 1/T) + G")
    with pytest.raises(bc.BadInput, match="a rate is written"):
        with_bound("O(1/n) - O(1/T)")
