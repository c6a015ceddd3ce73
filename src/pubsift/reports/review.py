"""The pages of a watch's digest and of a replay."""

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


def simulation_page(name: str, seed: int, result: Any) -> Iterator[str]:
    from pubsift.reports.plots import recall_in_replay

    plot = recall_in_replay(result.labels, result.stopped_at)
    return render("simulation.html", name=name, seed=seed, result=result, plot=plot)
