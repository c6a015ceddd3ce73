"""The page of a watch's new papers."""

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

_SHADED = 300  # papers in each part; the others are listed by title


@dataclass(frozen=True)
class Part:
    """The papers of one query, or of one topic."""

    title: str
    records: Sequence[Record]  # in reading order, and with verdicts if there is a model
    promise: str = ""
    model: Triage | None = None


def digest_page(
    name: str, day: date, basis: str, warnings: Sequence[str], parts: Sequence[Part]
) -> Iterator[str]:
    about = {"name": name, "day": day, "basis": basis, "warnings": warnings}
    return render("digest.html", **about, parts=list(map(_laid_out, parts)), links=links_of)


def _is_kept(record: Record) -> bool:
    return getattr(record, "keep", True)


def _laid_out(part: Part) -> dict[str, Any]:
    kept = list(filter(_is_kept, part.records))
    shaded = shaded_papers(part.model, kept[:_SHADED], 0, SILENT) if part.model else iter(())
    runs, start = [], 1
    for keep, run in groupby(part.records, _is_kept):
        records = list(run)
        cards = list(islice(shaded, len(records))) if keep else []
        runs.append(
            {"keep": keep, "start": start, "shaded": cards, "listed": records[len(cards) :]}
        )
        start += len(records)
    return {"part": part, "kept": len(kept), "runs": runs}
