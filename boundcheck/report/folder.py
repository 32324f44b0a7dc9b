"""The output folder: for each claim a page, its evidence and its record; a page for each paper; and the index."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from boundcheck import catalogue
from boundcheck.auditing.cache import derived
from boundcheck.auditing.result import Result
from boundcheck.evidence.certificates import certificate_to_json
from boundcheck.evidence.witness import witness_to_json
from boundcheck.report import pages, papers
from boundcheck.report.records import Record
from boundcheck.report.shelf import (
    CERTIFICATE,
    INDEX,
    PAGE,
    WITNESS,
    Shelf,
    check_usable,
    stamped_json,
    subject_of,
)
from boundcheck.report.typeset import to_text
from boundcheck.report.witnesses import narrate
from boundcheck.verdicts import Verdict

if TYPE_CHECKING:
    from boundcheck.experiments.auc import AucResult
    from boundcheck.experiments.mixing import MixingResult

Row = dict[str, Any]


class Folder:
    """Raises `BadInput` at once if it cannot be used, and creates nothing until there is something to write."""

    def __init__(self, path: Path) -> None:
        self.path = Path(path)
        check_usable(self.path)

    def write_results(self, results: Sequence[Result]) -> list[Row]:
        """Gives the row of each result, as `--json` prints it. An error leaves its earlier report as it was."""
        errors = [result for result in results if result.verdict is Verdict.ERROR]
        if len(errors) == len(results):
            return [plain_row(result) for result in results]
        with Shelf.locked(self.path) as shelf:
            stems = {
                place: shelf.stem_for(subject_of(Record(id=result.id)), result.id)
                for place, result in enumerate(results)
                if result.verdict is not Verdict.ERROR
            }
            links = {record.id: stem for stem, record in shelf.records.items() if record.kind == "result"}
            links |= {results[place].id: stem for place, stem in stems.items()}
            try:
                return [
                    self._write(shelf, result, stems[place], links) if place in stems else plain_row(result)
                    for place, result in enumerate(results)
                ]
            finally:
                _write_index(shelf, [results[place] for place in stems], errors)

    def write_auc(self, result: AucResult) -> Path:
        distances = ", ".join(f"{curve.distance:.3g}" for curve in result.curves)
        record = Record(
            kind="experiment",
            id=f"auc/{result.dataset}",
            title=f"The stability of SGDA for AUC maximisation, on {result.dataset}",
            reason=f"Estimates of the final distance, from the smallest step to the largest: {distances}.",
        )
        return self._write_experiment(record, "auc.html", result)

    def write_mixing(self, result: MixingResult) -> Path:
        series = result.dataset if result.column is None else f"{result.column} in {result.dataset}"
        record = Record(
            kind="experiment",
            id="/".join(filter(None, ("mixing", result.dataset, result.column))),
            title=f"Generalization under mixing, on {series}",
            reason="The measured gap beside Theorem 5 of Fu et al., as n grows.",
        )
        return self._write_experiment(record, "mixing.html", result)

    def _write_experiment(self, record: Record, template: str, result: object) -> Path:
        subject = subject_of(record)
        page = pages.render(template, subject, title=record.title, result=result)
        with Shelf.locked(self.path) as shelf:
            stem = shelf.stem_for(subject, f"experiment-{record.id}")
            shelf.put(stem, subject, {PAGE: page}, replace(record, stem=stem))
            _write_index(shelf)
        return self.path / f"{stem}{PAGE}"

    def _write(self, shelf: Shelf, result: Result, stem: str, links: dict[str, str]) -> Row:
        record, files = derived(result, [stem, sorted(links.items())], partial(_files, result, stem, links))
        shelf.put(stem, subject_of(record), files, record)
        paths = {suffix: str(self.path / f"{stem}{suffix}") for suffix in files}
        decisive = result.verdict in (Verdict.REFUTED, Verdict.PROVED)
        return plain_row(result) | {
            "report": paths[PAGE],
            "witness": paths.get(WITNESS, paths.get(CERTIFICATE)) if decisive else None,
        }


def _files(result: Result, stem: str, links: dict[str, str]) -> tuple[Record, dict[str, str]]:
    """A result's record, and the text of its other files by suffix."""
    paragraph = narrate(result.evidence.witness, result.evidence.finding) if result.evidence else ""
    record = replace(Record.of(result, paragraph, papers.home_of(result.claim)), stem=stem)
    files, attachment = {}, None
    if evidence := _evidence(result, paragraph):
        suffix, document = evidence
        files[suffix] = stamped_json(subject_of(record), document)
        attachment = pages.Attachment(f"{stem}{suffix}", files[suffix])
    return record, files | {PAGE: pages.claim_page(result, record, paragraph, attachment, links)}


def plain_row(result: Result) -> Row:
    """With no file to point to."""
    row = {"id": result.id, "verdict": result.verdict, "tightness": result.tightness, "witness": None}
    return row | {"message" if result.verdict is Verdict.ERROR else "reason": result.reason}


def _evidence(result: Result, paragraph: str) -> tuple[str, dict[str, Any]] | None:
    """The file that replay takes. What it has under `reported` is for readers, and replay ignores it."""
    if result.witness is not None and result.evidence is not None:
        finding = result.evidence.finding
        numbers = {"measured": finding.measured, "bound": finding.bound, "tightness": finding.ratio}
        reported = {key: x if x is not None and math.isfinite(x) else None for key, x in numbers.items()}
        words = {"grade": finding.grade, "origin": result.evidence.origin, "description": to_text(paragraph)}
        return WITNESS, witness_to_json(result.witness) | {"reported": reported | words}
    if result.certificate is not None:
        return CERTIFICATE, certificate_to_json(result.certificate) | {"reported": {"tightness": result.tightness}}
    return None


def _write_index(shelf: Shelf, written: Sequence[Result] = (), errors: Sequence[Result] = ()) -> None:
    """With the page of each paper that has results here. One is drawn anew only if some of them were just written."""
    records, latest = list(shelf.records.values()), {result.id: result for result in written}
    listed = []
    for name, own in papers.grouped(records).items():
        subject = f"paper {name}"
        stem = shelf.stem_for(subject, name)
        if name in map(catalogue.paper_of, latest) or not (shelf.folder / f"{stem}{PAGE}").exists():
            shelf.put(stem, subject, {PAGE: papers.page(name, subject, own, latest)})
        listed.append(pages.PaperLink(name, stem, list(own.values())))
    shelf.put(INDEX, INDEX, {PAGE: pages.index_page(records, listed, errors)})
