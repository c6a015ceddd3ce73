"""How well a language model's answers agree with what people decided."""

from collections.abc import Iterable
from dataclasses import dataclass

from scipy.special import betaincinv

from pubsift.review.asking.answers import UNDECIDED
from pubsift.wording import count, percent


@dataclass(frozen=True)
class Rate:
    """`low` and `high` are the 95% interval of Clopper and Pearson."""

    hits: int
    papers: int
    share: float
    low: float
    high: float

    @classmethod
    def of(cls, outcomes: list[bool]) -> "Rate | None":
        if not (papers := len(outcomes)):
            return None
        hits = sum(outcomes)
        low = float(betaincinv(hits, papers - hits + 1, 0.025)) if hits else 0.0
        high = float(betaincinv(hits + 1, papers - hits, 0.975)) if hits < papers else 1.0
        return cls(hits, papers, hits / papers, low, high)

    def __str__(self) -> str:
        return f"{percent(self.share)} (95% interval {percent(self.low)} to {percent(self.high)})"


@dataclass(frozen=True)
class Accuracy:
    """It passes a paper that fails no criterion. A rate is None while no such paper is judged."""

    sensitivity: Rate | None
    specificity: Rate | None

    @classmethod
    def of(cls, labelled_scores: Iterable[tuple[int, float]]) -> "Accuracy":
        pairs = list(labelled_scores)
        return cls(
            Rate.of([score >= UNDECIDED for label, score in pairs if label]),
            Rate.of([score < UNDECIDED for label, score in pairs if not label]),
        )

    @property
    def papers(self) -> int:
        return sum(rate.papers for rate in (self.sensitivity, self.specificity) if rate)

    def __str__(self) -> str:
        lines = []
        if rate := self.sensitivity:
            papers = count(rate.papers, "relevant paper")
            lines.append(f"Sensitivity {rate}: it passes {rate.hits:,} of {papers}.")
        if rate := self.specificity:
            papers = count(rate.papers, "irrelevant paper")
            lines.append(f"Specificity {rate}: it rejects {rate.hits:,} of {papers}.")
        return "\n".join(lines)
