"""What a judged sample shows."""

from dataclasses import asdict, dataclass
from datetime import date
from itertools import compress
from typing import Any

from pubsift.models.shared.base import Mask
from pubsift.record import Record
from pubsift.triage.audit.bounds import (
    Stratum,
    assured_recall,
    recall_estimate,
    recall_interval,
)
from pubsift.triage.cutoff import CONFIDENCE, CutOff
from pubsift.triage.figures import Result
from pubsift.triage.intervals import Interval
from pubsift.triage.predictions import Judged
from pubsift.triage.promise import AuditRecord, round_down, round_up
from pubsift.triage.tables import aligned
from pubsift.triage.training.topic_set import NOT_JUDGED
from pubsift.wording import count, for_caller, some

_NEARLY_ALL = 0.95


def are_nearly_all_judged(labels: Judged) -> bool:
    return bool((labels != NOT_JUDGED).sum() >= _NEARLY_ALL * len(labels))


@dataclass(frozen=True, kw_only=True)
class Audit(Result):
    """The recall that one cut-off reached on a pile of papers."""

    recall: float | None  # None while papers are unjudged, or if none was relevant
    interval: Interval  # 95%, of the recall among these papers
    assured: float  # on new papers like these, with 95% confidence
    aim: float | None
    threshold_rule: str
    unjudged: list[str]  # the ids of the papers that are still to judge
    kept: Stratum
    skipped: Stratum
    missed: list[str]  # the ids of the skipped papers that are known to be relevant

    @classmethod
    def of(
        cls, records: list[Record], labels: Judged, kept: Mask, drawn: Mask, cut: CutOff
    ) -> "Audit":
        if not drawn[kept].any() and not are_nearly_all_judged(labels[kept]):
            drawn = drawn | kept  # with no sample of them, all the kept papers are to be judged
        # Where nearly all are judged, taking the rest at their worst says more than a sample.
        counted = drawn | kept if are_nearly_all_judged(labels[kept]) else drawn
        above, below = (_stratum(labels[side], counted[side]) for side in (kept, ~kept))
        unjudged = [record.id for record in compress(records, drawn & (labels == NOT_JUDGED))]
        return cls(
            recall=None if unjudged else recall_estimate(above, below),
            interval=recall_interval(above, below),
            assured=assured_recall(above, below),
            aim=cut.recall,
            threshold_rule=cut.rule,
            unjudged=unjudged,
            kept=above,
            skipped=below,
            missed=[record.id for record in compress(records, ~kept & (labels == 1))],
        )

    @property
    def at_most(self) -> float:
        """The recall that new papers like these don't exceed, with 95% confidence."""
        return 1 - assured_recall(self.skipped, self.kept)

    @property
    def shown_interval(self) -> str:
        return f"{round_down(self.interval[0])} to {round_up(self.interval[1])}"

    @property
    def verdict(self) -> str:
        if self.unjudged:
            return "unfinished"
        if self.aim is None:
            return ""
        if self.assured >= self.aim:
            return "met"
        return "missed" if self.at_most < self.aim else "open"

    def for_model(self, cut: CutOff, sources: list[str]) -> AuditRecord:
        return AuditRecord(
            date=date.today().isoformat(),
            sources=sources,
            cut_off=cut.rule,
            logit=cut.logit,
            title_logit=cut.for_titles,
            papers=self.kept.papers + self.skipped.papers,
            skipped=self.skipped.papers,
            drawn=self.skipped.drawn,
            missed=self.skipped.relevant,
            recall=self.recall,
            interval=list(self.interval),
            assured=self.assured,
            refutes=self.at_most < cut.assured,
        )

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "verdict": self.verdict,
            "kept": asdict(self.kept),
            "skipped": asdict(self.skipped),
        }

    def __str__(self) -> str:
        lines = [f"At the cut-off for {self.threshold_rule}:"]
        lines += [_describe("Kept", self.kept), _describe("Skipped", self.skipped)]
        if self.missed:
            lines.append(f"Relevant, but skipped: {some(self.missed, 10)}.")
        if self.unjudged:
            return "\n".join(
                [
                    *lines,
                    f"Unfinished, with {count(len(self.unjudged), 'paper')} still to judge: "
                    f"{some(self.unjudged)}.",
                    "Whatever they turn out to be, the 95% interval of recall is within "
                    f"{self.shown_interval}.",
                ]
            )
        if self.recall is None:
            return "\n".join([*lines, "No judged paper is relevant, so the recall is unknown."])
        verdicts = {
            "met": f" That meets the aim of {self.aim}.",
            "missed": f" It falls short of the aim of {self.aim}: give a higher --recall, or train "
            "again with these judgements.",
            "open": f" That neither shows nor rules out the aim of {self.aim}.",
        }
        return "\n".join(
            [
                *lines,
                f"Recall on these papers: {self.recall:.3f} (95% interval {self.shown_interval}).",
                f"On new papers like them, it is at least {round_down(self.assured)} with "
                f"{CONFIDENCE:.0%} confidence.{for_caller(verdicts.get(self.verdict, ''))}",
            ]
        )


@dataclass(frozen=True)
class TopicAudit(Result):
    topics: dict[str, Audit]

    def __str__(self) -> str:
        rows: list[tuple[str, ...]] = [
            (
                "Topic",
                "Kept",
                "Skipped",
                "Drawn",
                "Missed",
                "Recall",
                "95% interval",
                "Assured",
                "Aim",
            )
        ]
        for name, one in self.topics.items():
            counts = one.kept.papers, one.skipped.papers, one.skipped.drawn, len(one.missed)
            recall = "-" if one.recall is None else f"{one.recall:.3f}"
            figures = recall, one.shown_interval, round_down(one.assured), one.verdict or "-"
            rows.append((name, *(f"{number:,}" for number in counts), *figures))
        lines = [
            f"At each topic's cut-off for {next(iter(self.topics.values())).threshold_rule}:",
            *aligned(rows),
            "",
            "Drawn is the sample of the skipped papers, and Missed all those found relevant.",
            f"Assured is the recall on new papers like these, with {CONFIDENCE:.0%} confidence for "
            "each topic alone.",
            "An open aim is neither shown nor ruled out.",
        ]
        if open_ := [
            f"{n} {len(one.unjudged):,}" for n, one in self.topics.items() if one.unjudged
        ]:
            lines.append(
                f"Still to judge, and counted at their worst until then: {some(open_, 20)}. An "
                "empty cell is not judged, unless its row has a 1 or 0 under 'label'."
            )
        return "\n".join(lines)


def _stratum(labels: Judged, drawn: Mask) -> Stratum:
    counts = drawn, labels[drawn] == 1, labels[drawn] == NOT_JUDGED, labels[~drawn] == 1
    return Stratum(len(labels), *(int(mask.sum()) for mask in counts))


def _describe(title: str, part: Stratum) -> str:
    low, high = part.interval()
    sample = "all" if part.drawn == part.papers else f"a random {part.drawn:,}"
    return (
        f"{title}: {count(part.papers, 'paper')}. Of {sample}, {part.relevant:,} relevant"
        + (f" and {part.unjudged:,} not judged" if part.unjudged else "")
        + (f", with {part.known:,} more known outside it" if part.known else "")
        + ("." if low == high == part.relevant else f"; so {low:,} to {high:,} in all.")
    )
