"""The output folder, and what its pages say."""

import errno
import json
import math
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from html import unescape
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import boundcheck as bc
from boundcheck import catalogue, prove
from boundcheck.arithmetic.arrays import exactly
from boundcheck.attack.conjectures import Conjecture
from boundcheck.attack.landscape import Cell, Landscape
from boundcheck.attack.rates import Growth, Stage
from boundcheck.attack.vacuity import Threshold
from boundcheck.auditing.result import Evidence, Result
from boundcheck.evidence.certificates import explain
from boundcheck.evidence.replay import check
from boundcheck.evidence.witness import Witness
from boundcheck.experiments import auc, mixing
from boundcheck.problems.atoms import Quadratic
from boundcheck.problems.domains import Box
from boundcheck.problems.instance import Instance
from boundcheck.problems.problem import Block, Problem
from boundcheck.report import figures, graph, pages
from boundcheck.report.folder import Folder
from boundcheck.report.notebook import result_html
from boundcheck.report.plots import Axis, Chart, Dot, Series
from boundcheck.symbolic.checks import Check, Topic

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
CLAIM = bc.Claim(
    algorithm=bc.SGD(step="eta"),
    quantity=bc.ArgumentStability(),
    assume=[bc.Convex(), bc.Lipschitz("G")],
    bound="eta*G*T/n",
)
HOSTILE = '<img src=x onerror="alert(1)"></title> $x$ {{ 7*7 }}'


def refuted(id="claim", **fields):
    slopes = exactly(np.array([[1.0], [-1.0]]))
    block = Block(Box.whole_space(1).map(exactly), Quadratic(0 * slopes[:, 0], slopes, 0 * slopes))
    claim, instance = replace(CLAIM, id=id, **fields), Instance(Problem((block,)), (1, 0), (0, 1))
    witness = Witness(claim, dict.fromkeys(claim.symbols, sympy.S.One), instance)
    evidence = Evidence(witness, check(witness), "linear")
    return Result(id=id, verdict=bc.Verdict.REFUTED, reason="Broken.", claim=claim, evidence=evidence)


def survived(id="claim", claim=None, **fields):
    claim = claim or replace(CLAIM, id=id)
    return Result(id=id, verdict=bc.Verdict.SURVIVED, reason="Not broken.", claim=claim, **fields)


def error(id="claim"):
    return Result(id=id, verdict=bc.Verdict.ERROR, reason="No such key.")


def write(folder, *results):
    return Folder(folder).write_results(results)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def words(page):
    body = Path(page).read_text("utf-8").partition("<body>")[2].partition("<script>")[0]
    return " ".join(unescape(re.sub(r"<[^>]*>", "", body)).split())


def listed(folder):
    return re.findall(r'<td><a href="([^"]+)"', (folder / "index.html").read_text("utf-8"))


def test_a_witness_replays_whatever_it_reports(tmp_path):
    [row] = write(tmp_path, refuted())
    document = json.loads(Path(row["witness"]).read_text())
    assert (row["tightness"], document["reported"]["measured"], document["reported"]["bound"]) == (2, 2, 1)
    Path(row["witness"]).write_text(json.dumps(document | {"reported": {"measured": 0}}))
    assert bc.replay(row["witness"]).finding.measured == 2
    assert json.loads((tmp_path / "claim.result.json").read_text())["format"] == 1
    assert "boundcheck replay claim.witness.json" in words(row["report"])


def test_nothing_is_created_for_errors_and_nothing_is_harmed(tmp_path):
    assert write(tmp_path / "out", error())[0]["message"] == "No such key."
    assert not (tmp_path / "out").exists()
    write(tmp_path, refuted())
    before = contents(tmp_path)
    write(tmp_path, error())
    assert contents(tmp_path) == before
    write(tmp_path, error(), survived("other"))
    assert all(contents(tmp_path)[name] == before[name] for name in before if name != "index.html")
    assert listed(tmp_path) == ["claim.html", "other.html"] and "No such key." in words(tmp_path / "index.html")


@pytest.mark.parametrize("out", ["file", "file/below", "x" * 300, "site"])
def test_a_folder_that_cannot_be_used_is_refused_at_once(tmp_path, out):
    (tmp_path / "file").write_text("mine")
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text("<p>My notes on boundcheck</p>")
    with pytest.raises(bc.BadInput, match=out):
        Folder(tmp_path / out)


def test_an_index_that_appears_during_the_work_is_kept(tmp_path):
    folder = Folder(tmp_path)
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(bc.BadInput):
        folder.write_results([refuted()])
    assert (tmp_path / "index.html").read_text() == "mine"


def test_any_ids_give_safe_distinct_and_lasting_names(tmp_path):
    ids = [
        "a/b",
        "a-b",
        "A-B",
        "a-b",
        "../up",
        "/",
        "",
        ".",
        "index",
        "INDEX",
        "con",
        "a.witness",
        "a",
        "-f",
        "定理",
        "\udcff",
    ]
    results = [refuted(id) for id in [*ids, "x" * 400, "x" * 401]]
    rows = write(tmp_path / "out", *results)
    names = [Path(row[key]).name for row in rows for key in ("report", "witness")]
    assert len({name.lower() for name in [*names, "index.html"]}) == len(names) + 1
    assert all(re.fullmatch(r"\w[\w.-]{1,110}", name, re.ASCII) for name in names)
    assert [path.name for path in tmp_path.iterdir()] == ["out"] and len(listed(tmp_path / "out")) == len(results)
    assert write(tmp_path / "out", *results) == rows
    assert write(tmp_path / "out", results[2]) == [rows[2]]


@pytest.mark.parametrize("name", ["claim.html", "claim.witness.json", "claim.result.json", "CLAIM.certificate.json"])
def test_a_file_of_the_user_is_never_touched(tmp_path, name):
    (tmp_path / name).write_text('{"format": 1, "id": "claim", "verdict": "proved"}')
    before = contents(tmp_path)[name]
    write(tmp_path, refuted())
    write(tmp_path, survived())
    assert contents(tmp_path)[name] == before and listed(tmp_path) == ["claim-2.html"]


def test_a_witness_that_the_user_replaced_is_kept_and_its_old_verdict_is_not(tmp_path):
    [row] = write(tmp_path, refuted())
    Path(row["witness"]).write_text("mine")
    write(tmp_path, survived())
    assert Path(row["witness"]).read_text() == "mine"
    assert listed(tmp_path) == ["claim-2.html"] and not Path(row["report"]).exists()


def test_a_copy_of_a_witness_is_not_taken_for_that_of_another_claim(tmp_path):
    [row] = write(tmp_path, refuted())
    (tmp_path / "kept.witness.json").write_bytes(Path(row["witness"]).read_bytes())
    write(tmp_path, survived("kept"), survived())
    assert bc.replay(tmp_path / "kept.witness.json").checks_out


def test_a_newer_verdict_replaces_the_old_with_its_witness(tmp_path):
    write(tmp_path, refuted(), refuted("other"))
    [row] = write(tmp_path, survived())
    assert row["witness"] is None and [path.name for path in tmp_path.glob("*.witness.json")] == ["other.witness.json"]
    assert re.findall(r'data-verdict="(\w+)"', (tmp_path / "index.html").read_text("utf-8")) == ["survived", "refuted"]


@pytest.mark.parametrize("damage", [("{", "["), ('"format": 1', '"format": 2'), ('"refuted"', "[]"), ("refuted", "no")])
def test_a_damaged_record_is_left_out_until_it_is_written_again(tmp_path, damage):
    write(tmp_path, refuted())
    record = tmp_path / "claim.result.json"
    record.write_text(record.read_text().replace(*damage))
    write(tmp_path, survived("other"))
    assert listed(tmp_path) == ["other.html"]
    write(tmp_path, refuted())
    assert listed(tmp_path) == ["claim.html", "other.html"]


def test_runs_that_share_a_folder_lose_nothing(tmp_path):
    results = [refuted("a" + "./"[k % 2] * (k + 1) + "b") for k in range(8)]  # all want the name a-b
    with ThreadPoolExecutor(4) as pool:
        rows = [row for [row] in pool.map(lambda result: write(tmp_path, result), results)]
    assert len(listed(tmp_path)) == 8
    assert [json.loads(Path(row["witness"]).read_text())["id"] for row in rows] == [result.id for result in results]


def test_a_full_disk_leaves_the_earlier_report_whole(tmp_path, monkeypatch):
    def one_more(path, content):
        """There is room for the witness, but not for the page after it."""
        if b"<html" in content:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_bytes(path, content)

    write(tmp_path, refuted())
    before, write_bytes = contents(tmp_path), Path.write_bytes
    monkeypatch.setattr(Path, "write_bytes", one_more)
    with pytest.raises(OSError, match=r"No space.*\.html"):
        write(
            tmp_path, replace(refuted(), reason="Another reason.", evidence=replace(refuted().evidence, origin="new"))
        )
    assert contents(tmp_path) == before


def test_a_page_that_cannot_be_drawn_says_so_and_keeps_its_verdict(tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "claim_to_toml", lambda claim: str(1 / len(claim.title)))
    rows = write(tmp_path, refuted(), refuted("other", title="Other"))
    assert bc.replay(rows[0]["witness"]).checks_out and "ZeroDivisionError" in words(rows[0]["report"])
    assert "failed" not in words(rows[1]["report"])


def test_users_text_stays_text(tmp_path):
    result = refuted(HOSTILE, title=HOSTILE, source=HOSTILE, note=HOSTILE)
    result = replace(result, reason=HOSTILE, notes=(HOSTILE,), checks=(Check(Topic.STEP, False, HOSTILE, HOSTILE),))
    [row] = write(tmp_path, result, error(HOSTILE))[:1]
    for html in (
        Path(row["report"]).read_text("utf-8"),
        (tmp_path / "index.html").read_text("utf-8"),
        result_html(result),
    ):
        assert "<img" not in html and HOSTILE in unescape(html)


def test_a_page_shows_all_that_a_result_holds(tmp_path):
    cells = ((Cell(2, 1, False), None), (Cell(0.5, 4, True, 0.1), Cell(0, 0, False)))
    result = replace(
        refuted(),
        landscape=Landscape("T", "n", (1, 3), (1, 3), cells, (0, 0)),
        growth=Growth("kink", "T", tuple(Stage(1, 4**k, 2.0**k) for k in range(6)), 0.5, {"G": 1.0}, True),
        threshold=Threshold(134, {"G": 1.0}),
        conjectures=(Conjecture("multiply the bound by 2", CLAIM, 1234),),
        checks=(Check(Topic.STEP, False, "Step one is false.", point={"n": "3/2"}), Check(Topic.UNITS, False, "Odd.")),
    )
    page = Path(write(tmp_path, result)[0]["report"])
    for part in ("Measured2 exact", "0.5 estimate", "conjectureMultiply the bound by 2", "fails Step one", "n = 3/2"):
        assert part in words(page)
    assert "first beats it at n = 134" in words(page)
    assert "fails Odd." not in words(page) and "0.125" in words(page) and 'class="band"' in page.read_text("utf-8")
    assert not re.search(r"\b(nan|inf|None)\b", words(page))


def with_proof(claim):
    certificate = prove.prove(claim)
    return survived(claim=claim, certificate=certificate, proof=tuple(explain(certificate)))


def test_a_proof_is_shown_and_a_partial_one_is_no_proof(tmp_path):
    claim = replace(CLAIM, bound="2*eta*G*(sqrt(T) + T/n)")
    [row] = write(tmp_path, replace(with_proof(claim), verdict=bc.Verdict.PROVED))
    assert bc.replay(row["witness"]).checks_out and "squares that remain" in words(row["report"])
    claim = bc.Claim(
        algorithm=bc.GD(step="1/L"),
        quantity=bc.OptimizationError(),
        assume=[bc.Convex(), bc.Smooth("L"), bc.RadiusW("B")],
        bound="L*B**2/T**2",  # true for the first few T only
    )
    [row] = write(tmp_path, with_proof(claim))
    assert row["witness"] is None and "does not prove the whole claim" in words(row["report"])


def test_every_theorem_is_typeset_and_every_paper_has_its_page(tmp_path):
    write(tmp_path, *(survived(id, catalogue.theorem(id)) for id in catalogue.record()))
    for page in tmp_path.glob("*.html"):
        html = re.sub(r"(?s)<(pre|script)>.*?</\1>", "", page.read_text("utf-8"))
        assert "boundcheck failed" not in html and not re.search(r"\\[a-zA-Z]|\$", html), page.name
        assert all((tmp_path / target).exists() for target in re.findall(r'href="([^"#:]+)"', html))
    for name in {catalogue.paper_of(id) for id in catalogue.record()}:
        paper = catalogue.paper(name)
        assert f'href="{name}.html"' in (tmp_path / "index.html").read_text("utf-8")
        assert all(f"{each.label}. " in words(tmp_path / f"{name}.html") for each in (paper.errata if paper else ()))


def test_a_users_claim_with_the_id_of_a_theorem_does_not_speak_for_the_paper(tmp_path):
    write(tmp_path, survived("lei2021/thm2a", bc.theorem("lei2021/thm2a")))
    assert "lei2021-thm2a.html" in (tmp_path / "lei2021.html").read_text("utf-8")
    write(tmp_path, refuted("lei2021/thm2a"))
    assert "lei2021-thm2a.html" not in (tmp_path / "lei2021.html").read_text("utf-8")


def test_a_rerun_draws_no_paper_again_unless_a_result_is_new(tmp_path, monkeypatch):
    monkeypatch.setenv("BOUNDCHECK_CACHE", str(tmp_path / "cache"))
    first, *rest = (survived(id, bc.theorem(id), key=id) for id in catalogue.select(["fu2023"]))
    page = tmp_path / "fu2023.html"
    write(tmp_path, first, *rest)
    before = page.read_bytes()
    page.unlink()
    with monkeypatch.context() as patched:
        patched.delattr(graph, "lay_out")
        write(tmp_path, first, *rest)
    assert page.read_bytes() == before
    write(tmp_path, first, *rest[:-1], replace(rest[-1], verdict=bc.Verdict.SUSPECT, key="new"))
    assert "1 suspect" in words(page)


def test_a_rerun_writes_only_the_files_that_differ(tmp_path):
    write(tmp_path, refuted())
    page, witness = tmp_path / "claim.html", tmp_path / "claim.witness.json"
    before, inode = contents(tmp_path), witness.stat().st_ino
    page.write_bytes(page.read_bytes()[:-10])
    write(tmp_path, refuted())
    assert contents(tmp_path) == before and witness.stat().st_ino == inode


def test_the_auc_page(tmp_path):
    numbers = (0.3, (1.0, 2.0), (0.01, 0.0234), (0.001, 0.002))
    projected = auc.Projected(0.4, 1.0, 2.0, 3.0, 4.0, 10, (auc.BoundedCurve(*numbers, (5.0, 6.78), (7.0, math.inf)),))
    result = auc.AucResult("a b.csv", "By <them>", 50, 3, 20, ("<id>",), 0, 100, (auc.Curve(*numbers),), projected)
    write(tmp_path, refuted())
    page = Folder(tmp_path).write_auc(result)
    assert all(part in words(page) for part in ("By <them>", "left out: <id>", "0.0234", "6.78", "Theorem 2(b)"))
    assert page.name in (tmp_path / "index.html").read_text("utf-8") and listed(tmp_path) == ["claim.html"]


def test_the_mixing_page(tmp_path):
    gaps = (
        mixing.Gaps(10, 0.0, 0.123, False, 0.2, 45.6, 1, 30.0),
        mixing.Gaps(1000, 0.01, 0.1, True, None, 0.789, 5, 0.5),
    )
    chain = ("<dry>", "wet"), ((3, 1), (1, 1)), ((0.75, 0.25), (0.5, 0.5)), (2 / 3, 1 / 3)
    result = mixing.MixingResult(
        "days.csv", "rain", *chain, (mixing.Lag(1, 0.167, 1, 1, 1),), "It learns.", 0.05, 0, gaps
    )
    text = words(Folder(tmp_path).write_mixing(result))
    assert all(part in text for part in ("<dry>", "is an estimate", "0.167", "0.123", "45.6", "0.789", "3 moves"))


def test_a_notebook_fragment():
    html = result_html(refuted())
    assert "refuted" in html and "<math" in html and not re.search("<(html|script|body)", html)
    assert "No such key." in result_html(error())


def test_a_logarithmic_axis_and_a_fitted_line():
    axis = Axis.around([1, 1e4], 0, 110, logarithmic=True)
    assert axis.ticks == [(5, "1"), (30, "10"), (55, "100"), (80, "1000"), (105, "10⁴")]
    stages = tuple(Stage(1, 4**k, 3 * 2.0**k) for k in range(6))
    fit = figures.growth(Growth("kink", "T", stages, 0.5, {}, True)).series[1]
    assert [dot.y for dot in fit.dots] == pytest.approx([24, 48, 96])


@seeded
@given(st.lists(st.tuples(st.floats(), st.floats(), st.floats(min_value=0)), max_size=5))
def test_any_numbers_are_drawn_inside_the_frame(points):
    chart = Chart("", "x", "y", [Series("", [Dot(*point) for point in points])])
    for series in chart.series:
        for x, y in (map(float, pair.split(",")) for pair in f"{chart.line(series)} {chart.band(series)}".split()):
            assert chart.left <= x <= chart.right and chart.top <= y <= chart.bottom
    assert all(1 <= len(axis.ticks) <= 7 for axis in (chart.x, chart.y))


@seeded
@given(st.sets(st.sampled_from(list(combinations("abcdefgh", 2)))))
def test_a_graph_has_every_citation_from_left_to_right_and_no_overlap(links):
    cites = {user: [cited for cited, other in sorted(links) if other == user] for user in "abcdefgh"}
    graphs = graph.lay_out(cites, {id: id for id in cites})
    assert {(cited.id, user.id) for each in graphs for cited, user, _ in each.edges} == links
    for each in graphs:
        assert all(cited.x + cited.width < user.x for cited, user, _ in each.edges)
        assert all(a.x != b.x or abs(a.y - b.y) >= 22 for a, b in combinations(each.nodes, 2))
        assert all(11 <= node.y <= each.height - 11 for node in each.nodes)
