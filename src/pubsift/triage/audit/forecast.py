"""What a sample can prove, before it is judged."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pubsift.models.shared.base import Floats, Mask
from pubsift.record import Record
from pubsift.triage.audit.bounds import Stratum, assured_recall, size_needed
from pubsift.triage.audit.findings import are_nearly_all_judged
from pubsift.triage.cutoff import CutOff
from pubsift.triage.figures import Result
from pubsift.triage.predictions import Judged
from pubsift.triage.promise import round_down
from pubsift.triage.tables import aligned
from pubsift.triage.topics import NO_TOPIC
from pubsift.triage.training.topic_set import NOT_JUDGED
from pubsift.wording import count, for_caller


@dataclass(frozen=True)
class Forecast(Result):
    """The most that a sample can prove."""

    kept: int
    skipped: int
    drawn: int  # of the skipped
    kept_drawn: int
    relevant_kept: int  # as their labels, or else their scores, have it
    is_judged: bool  # nearly all the kept papers are
    aim: float | None

    @classmethod
    def of(cls, labels: Judged, scores: Floats, kept: Mask, drawn: Mask, cut: CutOff) -> "Forecast":
        expected = np.where(labels == NOT_JUDGED, scores, labels)[kept].sum()
        return cls(
            kept=int(kept.sum()),
            skipped=int((~kept).sum()),
            drawn=int(drawn[~kept].sum()),
            kept_drawn=int(drawn[kept].sum()),
            relevant_kept=round(float(expected)),
            is_judged=are_nearly_all_judged(labels[kept]),
            aim=cut.recall,
        )

    def assured(self, missed: int, all_kept: bool = False) -> float:
        return assured_recall(self._kept(all_kept), Stratum(self.skipped, self.drawn, missed))

    @property
    def size_needed(self) -> int | None:
        return size_needed(self._kept(False), self.skipped, self.aim) if self.aim else None

    def _kept(self, all_kept: bool) -> Stratum:
        judged = self.kept if all_kept or self.is_judged else self.kept_drawn or self.kept
        return Stratum(self.kept, judged, round(self.relevant_kept * judged / max(self.kept, 1)))

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"assured": self.assured(0), "size_needed": self.size_needed}

    def __str__(self) -> str:
        most = Stratum(self.skipped, self.drawn, 0).interval()[1]
        basis = "their labels say" if self.is_judged else "the scores suggest"
        cases = [
            f"{round_down(self.assured(missed))} with {missed or 'none'}"
            for missed in (0, 1, 3)
            if missed <= self.drawn
        ]
        lines = [
            f"Drew {self.drawn:,} of the {count(self.skipped, 'skipped paper')}"
            + (
                f", mixed with {self.kept_drawn:,} of the {self.kept:,} kept."
                if self.kept_drawn
                else "."
            ),
            f"If none of the {self.drawn:,} is relevant, at most {most:,} were missed in all.",
            f"If {self.relevant_kept:,} of the kept papers are relevant, as {basis}, the recall "
            f"that it can assure depends on the relevant ones among the {self.drawn:,}: "
            f"{', '.join(cases)}.",
        ]
        if self.aim and self.assured(0) < self.aim:
            lines.append(
                f"Assuring {self.aim:g} takes at least --size {self.size_needed}."
                if self.size_needed
                else f"No --size can assure {self.aim:g}: too few relevant papers would be judged."
            )
        if not self.kept_drawn and not self.is_judged:
            lines.append(f"None of the kept papers is drawn, so judge all {self.kept:,} too.")
        elif (with_all := self.assured(0, all_kept=True)) > self.assured(0) + 0.01:
            lines.append(f"Judging all the kept papers too could assure {round_down(with_all)}.")
        return for_caller("\n".join(lines))


@dataclass(frozen=True)
class Sample:
    """The papers to judge, and what they can prove for each topic."""

    records: list[Record] = field(repr=False)
    forecasts: dict[str, Forecast]

    @property
    def has_topics(self) -> bool:
        return NO_TOPIC not in self.forecasts

    @property
    def instructions(self) -> str:
        if not self.has_topics:
            return "Judge every row, with 1 or 0 under 'label'."
        return (
            "In every row, put 1 under each topic that the paper has; and under 'label', 1 if it "
            "has any and 0 if none."
        )

    def to_dict(self) -> dict[str, Any]:
        each = {name: forecast.to_dict() for name, forecast in self.forecasts.items()}
        own = {"topics": each} if self.has_topics else next(iter(each.values()))
        return {"papers": len(self.records)} | own

    def __str__(self) -> str:
        if not self.has_topics:
            return str(next(iter(self.forecasts.values())))
        rows: list[tuple[str, ...]] = [
            ("Topic", "Kept", "Drawn", "Skipped", "Drawn", "Can assure", "Size for the aim")
        ]
        for name, one in self.forecasts.items():
            counts = (f"{n:,}" for n in (one.kept, one.kept_drawn, one.skipped, one.drawn))
            rows.append((name, *counts, round_down(one.assured(0)), str(one.size_needed or "-")))
        return "\n".join(
            [
                f"Drew {count(len(self.records), 'paper')} for {count(len(rows) - 1, 'topic')}. "
                "If no skipped one among them is relevant, and the kept ones are as expected:",
                *aligned(rows),
            ]
        )
