"""The pages of a review: its status with the PRISMA diagram, a watch's digest, and a replay."""

import base64
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby, islice
from typing import Any

from pubsift.progress import SILENT
from pubsift.record import Record
from pubsift.reports.explanation import links_of, shaded_papers
from pubsift.reports.pages import render
from pubsift.triage.model import Triage

_SHADED = 300  # papers in each part of a digest; the others are listed by title
_LINE, _PADDING, _GAP, _CHARACTERS = 19, 12, 36, 40  # of the diagram's boxes
_MOST_LINES = 8


@dataclass(frozen=True)
class DigestPart:
    title: str
    records: Sequence[Record]  # in reading order, and with verdicts if there is a model
    summary: str = ""
    model: Triage | None = None


def digest_page(name: str, day: date, basis: str, parts: Sequence[DigestPart]) -> Iterator[str]:
    shown = []
    for part in parts:
        kept = [record for record in part.records if getattr(record, "keep", True)]
        shaded = shaded_papers(part.model, kept[:_SHADED], 0, SILENT) if part.model else iter(())
        runs = []
        for keep, run in groupby(part.records, lambda record: getattr(record, "keep", True)):
            records = list(run)
            cards = list(islice(shaded, len(records))) if keep else []
            runs.append({"keep": keep, "shaded": cards, "listed": records[len(cards) :]})
        shown.append({"part": part, "runs": runs})
    return render("digest.html", name=name, day=day, basis=basis, parts=shown, links=links_of)


def status_page(name: str, status: Any) -> Iterator[str]:
    diagram = "".join(render("prisma.svg", **_diagram(status)))
    address = "data:image/svg+xml;base64," + base64.b64encode(diagram.encode()).decode()
    return render("status.html", name=name, status=status, diagram=diagram, address=address)


def simulation_page(name: str, seed: int, result: Any) -> Iterator[str]:
    from pubsift.reports.plots import recall_in_replay

    plot = recall_in_replay(result.labels, result.stopped_at)
    return render("simulation.html", name=name, seed=seed, result=result, plot=plot)


def _diagram(status: Any) -> dict[str, Any]:
    """Lay out PRISMA 2020's boxes, as far as titles and abstracts go."""
    total = status.total
    sources = [(source.name, source.counts.records) for source in status.sources]
    reasons = [(reason or "No reason given", n) for reason, n in status.reasons.items()]
    unread = [("Never read", total.never_read)] * bool(total.never_read)
    conflicts = [f"Awaiting a settlement (n = {total.conflicts:,})"] * bool(total.conflicts)
    stages = [
        (
            "Identification",
            [f"Records identified (n = {total.records:,})", *_listed(sources)],
            ["Records removed before screening", *_listed([("Duplicates", total.duplicates)])],
        ),
        (
            "Screening",
            [f"Records to screen (n = {total.papers:,})"],
            ["Records neither screened nor excluded", *_listed(unread)] if unread else [],
        ),
        (
            "Screening",
            [f"Records screened (n = {total.screened:,})", *conflicts],
            [
                f"Records excluded (n = {total.excluded:,})",
                *_listed(reasons if any(status.reasons) else []),
            ],
        ),
        ("Included", [f"Reports sought for retrieval (n = {total.included:,})"], []),
    ]
    rows, top = [], 10
    for stage, left, right in stages:
        height = max(3, len(left), len(right)) * _LINE + 2 * _PADDING + 20
        rows.append({"stage": stage, "boxes": (left, right), "top": top, "height": height})
        top += height + _GAP
    return {"rows": rows, "height": top - _GAP + 10, "line": _LINE, "gap": _GAP}


def _listed(counts: Sequence[tuple[str, int]]) -> list[str]:
    if len(counts) > _MOST_LINES:
        rest = counts[_MOST_LINES - 1 :]
        counts = [*counts[: _MOST_LINES - 1], (f"{len(rest)} others", sum(n for _, n in rest))]
    return [
        line
        for name, number in counts
        for line in textwrap.wrap(
            "".join(filter(str.isprintable, name[:100])) + f" (n\xa0=\xa0{number:,})", _CHARACTERS
        )
    ]
