"""Data files: what is read as meant, and what is refused."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boundcheck.errors import BadInput
from boundcheck.problems.datasets import breast_cancer, read_column, read_labelled, tables

SHARED = Path(__file__).parents[2] / "shared" / "data"

FEATURES = [[1.5, 0, -3], [2.25, 8, 4], [0.125, 23, 7.5], [3.5, 9.75, 0]]
LABELS = [1, -1, -1, 1]
HEADER = "size,area,depth,kind\n"
BODY = "1.5,0,-3,1\n2.25,8,4,-1\n0.125,23,7.5,-1\n3.5,9.75,0,1\n"
CSV = HEADER + BODY
LIBSVM = "+1 1:1.5 3:-3\n-1 1:2.25 2:8 3:4\n-1 1:0.125 2:23 3:7.5\n+1 1:3.5 2:9.75\n"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / "sample.txt"
        path.write_bytes(text.encode())
        return path

    return save


def relabelled(positive, negative, text=CSV):
    return text.replace(",1\n", f",{positive}\n").replace(",-1\n", f",{negative}\n")


def reordered(*columns, text=CSV):
    return "\n".join(",".join(row.split(",")[j] for j in columns) for row in text.splitlines())


SAME = {
    "clean": CSV,
    "bom and crlf": "\ufeff" + CSV.replace("\n", "\r\n"),
    "empty rows": "\n" + CSV.replace("\n", "\n,,,\n\n"),
    "semicolons": CSV.replace(",", ";"),
    "tabs": CSV.replace(",", "\t"),
    "spaces": CSV.replace(",", "   "),
    "padded": CSV.replace(",", " , "),
    "trailing commas": CSV.replace("\n", ",\n"),
    "decimal commas": CSV.replace(",", ";").replace(".", ","),
    "title": "Survey of ponds\nSaved at 12:30, by hand\n\n" + CSV,
    "padded title": "Survey of ponds,,,\n" + CSV,
    "title that splits like a row": "Ponds, 2024, spring, final\n" + CSV,
    "title that reads like libsvm": "Saved 12:30\n" + CSV,
    "title wider than the table": "Ponds, lakes, pools, wells, and springs\n" + CSV,
    "title as wide as the header": "Ponds, lakes, pools, wells\n" + CSV.replace("kind", "label"),
    "title and no header": "Survey of ponds\n" + BODY,
    "no header": BODY,
    "no header and words": relabelled("yes", "no", BODY),
    "0 and 1": relabelled(1, 0),
    "1 and 2": relabelled(2, 1),
    "letter case": relabelled("yes", "no").replace("no", "NO", 1),
    "label first": reordered(3, 0, 1, 2),
    "label first and no header": reordered(3, 0, 1, 2, text=BODY),
    "label named": reordered(0, 3, 1, 2).replace("kind", "CLASS"),
    "row numbers": "," + HEADER + "".join(f"{k},{row}\n" for k, row in enumerate(BODY.splitlines())),
    "libsvm": LIBSVM,
    "libsvm from windows": "\ufeff" + LIBSVM.replace("\n", " \r\n\r\n"),
    "libsvm with tabs": LIBSVM.replace(" ", "\t").strip(),
    "libsvm with a title": "Survey of ponds\n# a comment\n" + LIBSVM,
    "libsvm with a title of one word": "Ponds\n" + LIBSVM,
    "libsvm with a year in its title": "2024 survey of ponds\n" + LIBSVM,
    "libsvm with words": LIBSVM.replace("+1 ", "pos ").replace("-1 ", "neg "),
    "libsvm with decimal commas": LIBSVM.replace(".", ","),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_data(saved, form):
    data = read_labelled(saved(SAME[form]))
    assert (data.name, data.features.tolist(), data.labels.tolist()) == ("sample.txt", FEATURES, LABELS)


@pytest.mark.parametrize("label", ["kind", " Kind", "2"])
def test_the_label_column_can_be_given(saved, label):
    data = read_labelled(saved(reordered(0, 3, 1, 2)), label)
    assert (data.features.tolist(), data.labels.tolist()) == (FEATURES, LABELS)


def test_a_row_may_be_longer_than_the_longest_cell(saved):
    text = "".join(f"{label}{',0.123456789' * 12_000}\n" for label in (0, 1, 1))
    assert read_labelled(saved(text)).features.shape == (3, 12_000)


@pytest.mark.parametrize("text", [BODY, LIBSVM], ids=["table", "libsvm"])
def test_reading_stops_at_the_limit_on_rows(saved, text):
    assert len(read_labelled(saved(text), max_rows=4).labels) == 4
    with pytest.raises(BadInput, match=r"line 5.*limit"):
        read_labelled(saved(text * 2), max_rows=4)


def test_a_column_number_may_be_too_long_for_an_integer(saved):
    with pytest.raises(BadInput, match="a number from 1 to 4"):
        read_labelled(saved(CSV), "9" * 5000)


def test_columns_without_numbers_are_reported(saved):
    data = read_labelled(saved("id,day,x,label\n1,2024-01-01 10:30,0.5,0\n2,2024-01-02 10:30,2,1\n"))
    assert (data.features.tolist(), data.ignored) == ([[0.5], [2]], ("column 'id'", "column 'day'"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no data"),
        (HEADER, "no rows"),
        (CSV.replace("23", "NaN"), "line 4, column 'area'.*missing"),
        (CSV.replace("23", ""), "line 4, column 'area'.*missing"),
        (CSV.replace("23", "1e999"), "line 4.*too large"),
        (CSV.replace("23", "many"), "line 4.*not a number"),
        (BODY.replace("1.5", "many"), "line 1.*not a number"),
        ("NA,NA,NA,NA\n" + BODY, "line 1.*missing"),
        (CSV.replace("8,", ""), "line 3.*3 cells"),
        (CSV.replace("8,", "8,8,"), "line 3.*5 cells"),
        (relabelled("yes", "no", BODY).replace("0,-3,", ""), "line 1.*2 cells"),
        (CSV.replace("area,", ""), "line 1.*header names 3"),
        (relabelled(1, 1), "two classes"),
        (CSV + "1,2,3,7\n", "line 6.*third class"),
        (CSV + "Total,40.75,8.5,0\n", "line 6.*totals"),
        ("a,b,c\n0,0.5,1\n1,1.5,1\n1,2.5,0\n", "could each hold the labels"),
        ("a,b,c\n0,0.5,1\n1,1.5,2\n1,2.5,3\n", "could each hold the labels"),
        ("x;label\n1,234;0\n5;1\n", "line 2.*thousands"),
        ("x;label\n1,5;0\n1.234;1\n", "line 2.*one mark"),
        ("1 1:1\n-1 1:nan\n", "line 2.*NaN"),
        ("1 1:1\n\n1 1:2\n-1 3:1 2:4\n1 1:1\n", "line 4.*rising"),
        ("1 1:1\n-1 2:1 2:4\n", "line 2.*rising"),
        ("1 1:1\n-1 1:2 3\n", "line 2.*pairs"),
        ("1 1:1\n1:2 3:1\n", "line 2.*label"),
        ("1:2 3:1\n" + LIBSVM, "line 1.*label"),
        ("? 1:2\n" + LIBSVM, "line 1.*missing"),
        ("1 1:1\n-1 1:1,234\n", "line 2"),
        ("1 1:1\n-1 2000000000:1\n", "line 2.*limit"),
        ("1 1:1\n-1 99999999999999999999:1\n", "line 2.*limit"),
        ("1 1:1\n-1 100000:1\n" * 100, "limit of 10,000,000 cells"),
        ("1 1:1\n1 1:2\n", "two classes"),
        ("1 1:1\n2 1:2\n3 1:1\n", "line 3.*third class"),
    ],
    ids=lambda value: value[-30:],
)
def test_bad_files_are_refused_with_the_cause(saved, text, message):
    with pytest.raises(BadInput, match=rf"sample\.txt: .*{message}"):
        read_labelled(saved(text))


def test_a_large_table_is_refused(saved, monkeypatch):
    monkeypatch.setattr(tables, "MAX_CELLS", 10)
    with pytest.raises(BadInput, match=r"line 3.*limit"):
        read_labelled(saved(CSV))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*'01,,;: \t\n\n"#.-a', "1:1", "label", "nan"]), max_size=25))
def test_any_text_is_read_or_refused(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_text("".join(pieces))
    try:
        data = read_labelled(path)
    except BadInput as error:
        assert "any.txt" in str(error)
    else:
        assert set(data.labels) == {-1, 1} and np.isfinite(data.features).all()


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        (CSV, "Area", [0, 8, 23, 9.75]),
        (BODY, 2, [0, 8, 23, 9.75]),
        ("Rain\n\nday;mm\n1.1.2012;0,5\n2.1.2012;12\n", "mm", [0.5, 12]),
        ("mm\n0.5\n12\n", "mm", [0.5, 12]),
        ("sky\nSun\nlight rain\nsun\n", "sky", ["sun", "light rain", "sun"]),
        ("sun\nrain\nsun\n", 1, ["sun", "rain", "sun"]),
        ("day,sky\nMon,sun\nTue,rain\n", 2, ["sun", "rain"]),
    ],
)
def test_a_column_is_a_series(saved, text, column, expected):
    assert read_column(saved(text), column).tolist() == expected


def test_a_misspelt_column_gets_a_hint(saved):
    with pytest.raises(BadInput, match="did you mean 'depth'"):
        read_column(saved(CSV), "dept")


def test_the_built_in_data_has_212_malignant_cases():
    data = breast_cancer()
    assert (data.features.shape, (data.labels == 1).sum()) == ((569, 30), 212)


@pytest.mark.skipif(not SHARED.exists(), reason="needs the public data sets")
def test_public_files():
    for name, shape, zero_rows in [
        ("svmguide3", (1243, 22), 0),
        ("w5a", (9888, 300), 831),
        ("heart_scale", (270, 13), 0),
    ]:
        features = read_labelled(SHARED / name).features
        assert (features.shape, (~features.any(axis=1)).sum()) == (shape, zero_rows)
    wet = read_column(SHARED / "seattle-weather.csv", "precipitation") > 0
    assert np.bincount(2 * wet[:-1] + wet[1:]).tolist() == [633, 204, 204, 419]
