"""The measures of some papers with their intervals, and the tables that show them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from pubsift.triage.groups import Groups
from pubsift.triage.intervals import Interval
from pubsift.triage.outcome import MEASURES, MacroAverage, Outcome
from pubsift.triage.tables import Table

Measured = TypeVar("Measured", Outcome, MacroAverage)

_IF_ASKED_FOR = ("against", "by")
_IN_A_ROW = {"average_precision": "AP", "precision": "Precision", "recall": "Recall", "f1": "F1"}
_WITH_INTERVAL = ("average_precision", "recall")


class Result:
    def to_dict(self: Any) -> dict[str, Any]:
        parts = {part.name: getattr(self, part.name) for part in fields(self) if part.compare}
        return {n: _plain(value) for n, value in parts.items() if value or n not in _IF_ASKED_FOR}


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(part) for name, part in value.items()}
    return value.to_dict() if isinstance(value, Result) else value


@dataclass(frozen=True, kw_only=True)
class Figures(Result):
    """A measure is None where it means nothing, as recall with no relevant paper."""

    average_precision: float | None = None
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    roc_auc: float | None = None
    mcc: float | None = None
    wss95: float | None = None
    intervals: dict[str, Interval]  # 95%
    papers: int
    relevant: int
    kept: int
    against: "Comparison | None" = None

    def shown(self, measure: str, digits: int = 3) -> str:
        return "-" if (value := getattr(self, measure)) is None else f"{value:.{digits}f}"

    def shown_interval(self, measure: str) -> str:
        ends = self.intervals.get(measure)
        return "{:.3f} to {:.3f}".format(*ends) if ends else "-"


@dataclass(frozen=True, kw_only=True)
class Comparison(Figures):
    """The other model's figures on the same papers. A difference is ours less the other's."""

    name: str
    differences: dict[str, float]
    difference_intervals: dict[str, Interval]

    def shown_difference(self, measure: str, digits: int = 3) -> tuple[str, str]:
        if measure not in self.differences:
            return "-", "-"
        ends = self.difference_intervals[measure]
        return f"{self.differences[measure]:+.{digits}f}", "{:+.3f} to {:+.3f}".format(*ends)

    @property
    def verdict(self) -> str:
        ends = self.difference_intervals
        better = [MEASURES[name] for name, (low, _) in ends.items() if low > 0]
        worse = [MEASURES[name] for name, (_, high) in ends.items() if high < 0]
        sentences = [
            f"It is clearly {side} than {self.name} in: {', '.join(names)}."
            for side, names in (("better", better), ("worse", worse))
            if names
        ]
        return " ".join(sentences) or f"These papers don't tell it from {self.name}."


def figures_of(ours: Measured, theirs: Measured | None, name: str) -> dict[str, Any]:
    """Give the fields of `Figures`. `theirs` is of the other model, which has that name."""
    found: dict[str, Any] = {**ours.values, "intervals": ours.intervals, **ours.counts}
    if theirs:
        differences, intervals = ours.differences(theirs)
        found["against"] = Comparison(
            **figures_of(theirs, None, ""),
            name=name,
            differences=differences,
            difference_intervals=intervals,
        )
    return found


def figures_by(
    groupings: Mapping[str, Groups], ours: Outcome, theirs: Outcome | None, name: str
) -> dict[str, dict[str, Figures]]:
    return {
        field: {
            value: Figures(**figures_of(ours.among(papers), theirs and theirs.among(papers), name))
            for value, papers in groups.items()
            if papers[ours.places].any()
        }
        for field, groups in groupings.items()
    }


def comparison_table(ours: Figures, theirs: Comparison) -> Table:
    return [("Measure", "Model", "Other", "Difference", "95% interval")] + [
        (title, ours.shown(name, 4), theirs.shown(name, 4), *theirs.shown_difference(name, 4))
        for name, title in MEASURES.items()
    ]


def overview_table(heading: str, rows: list[tuple[str, Figures]]) -> Table:
    headings = [heading, "Papers", "Relevant", "Kept"]
    for measure, title in _IN_A_ROW.items():
        headings += [title, "95% interval"] if measure in _WITH_INTERVAL else [title]
    table = [tuple(headings)]
    for name, figures in rows:
        cells = [name, f"{figures.papers:,}", f"{figures.relevant:,}", f"{figures.kept:,}"]
        for measure in _IN_A_ROW:
            cells += [figures.shown(measure)]
            cells += [figures.shown_interval(measure)] if measure in _WITH_INTERVAL else []
        table.append(tuple(cells))
    return table


def differences_table(heading: str, rows: list[tuple[str, Figures]]) -> Table:
    """Give the rows that were compared with another model, or no table if none was."""
    measures = ("average_precision", "recall", "f1")
    body = [
        (name, *(cell for measure in measures for cell in other.shown_difference(measure)))
        for name, figures in rows
        if (other := figures.against)
    ]
    headings = (heading, *(cell for m in measures for cell in (_IN_A_ROW[m], "95% interval")))
    return [headings, *body] if body else []


def breakdown_tables(by: Mapping[str, Mapping[str, Figures]], what: str = "By") -> dict[str, Table]:
    """Give each table under its title."""
    tables = {}
    for field, groups in by.items():
        rows = [
            (value if len(value) < 50 else f"{value[:47]}...", f) for value, f in groups.items()
        ]
        tables[f"{what} {field}"] = overview_table(field, rows)
        if differences := differences_table(field, rows):
            tables[f"{what} {field}, less the other model's"] = differences
    return tables
