"""The page of a paper, from its own statements, errata and tables."""

from collections.abc import Iterable, Mapping
from functools import partial

from boundcheck import catalogue
from boundcheck.auditing.cache import derived
from boundcheck.auditing.result import Result
from boundcheck.claims.paper import Paper
from boundcheck.claims.statement import Statement
from boundcheck.report import graph, pages, statements
from boundcheck.report.records import Record


def grouped(records: Iterable[Record]) -> dict[str, dict[str, Record]]:
    """The results for built-in statements, by paper and id. A paper stays listed if users' claims took over its ids."""
    papers: dict[str, dict[str, Record]] = {}
    for record in sorted(records, key=lambda record: record.id):
        if record.kind == "result" and record.id in catalogue.record():
            own = papers.setdefault(catalogue.paper_of(record.id), {})
            if record.paper:
                own[record.id] = record
    return papers


def home_of(claim: Statement | None) -> str:
    """Its paper. Empty for a user's claim, even one that was made from a theorem and kept its id."""
    return catalogue.paper_of(claim.id) if claim is not None and catalogue.is_built_in(claim) else ""


def page(name: str, subject: str, audited: Mapping[str, Record], latest: Mapping[str, Result]) -> str:
    """It is cached if the latest run has a stored result for each statement, since their keys then cover them all."""
    draw, ids = partial(_draw, name, subject, audited), catalogue.select([name])
    if not all(id in audited and id in latest and latest[id].key for id in ids):
        return draw()
    return derived(
        latest[ids[0]], [[latest[id].key for id in ids], audited, catalogue.paper(name), catalogue.record()], draw
    )


def _draw(name: str, subject: str, audited: Mapping[str, Record]) -> str:
    """A statement that was not audited in this folder shows its verdict on record, marked as that."""
    paper = catalogue.paper(name) or Paper(title=name, authors="", published="")
    claims = {id: catalogue.theorem(id) for id in catalogue.select([name])}
    on_record = {
        id: Record(id=id, title=entry.title, verdict=entry.verdict) for id, entry in catalogue.record().items()
    }
    cites = {
        id: [c.statement.id for c in claim.derivation.citations] for id, claim in claims.items() if claim.derivation
    }
    ids = dict.fromkeys([*claims, *(id for cited in cites.values() for id in cited)])
    labels = {id: id.removeprefix(f"{name}/") for id in ids}
    return pages.render(
        "paper.html",
        subject,
        title=paper.title,
        name=name,
        paper=paper,
        claims=claims,
        records={id: Record(id=id) for id in ids} | on_record | dict(audited),
        audited=audited,
        describe=statements.describe,
        graphs=graph.lay_out({id: [other for other in cited if other != id] for id, cited in cites.items()}, labels),
    )
