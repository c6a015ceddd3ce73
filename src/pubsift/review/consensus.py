"""What several reviewers' judgements come to: outcomes, conflicts and agreement."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pubsift.review.entries import LABELS, RELEVANT, SKIP, UNREAD, Entry
from pubsift.review.store.judgements import Judgements
from pubsift.wording import count

CONFLICT = "conflict"
STATES = (*LABELS, CONFLICT, SKIP, UNREAD)


@dataclass(frozen=True)
class Outcome:
    """`entries` has each reviewer's standing entry, with a settlement first and an import last."""

    state: str
    entries: list[Entry]

    @property
    def deciding(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.decision == self.state]

    @property
    def reason(self) -> str:
        return next(filter(None, (entry.reason for entry in self.deciding)), "")

    @property
    def votes(self) -> list[Entry]:
        return [e for e in self.entries if e.reviewer and not e.settles and e.decision in LABELS]

    @property
    def is_disputed(self) -> bool:
        return len({vote.decision for vote in self.votes}) > 1


@dataclass(frozen=True)
class Agreement:
    reviewers: tuple[str, str]
    papers: int  # that both have judged
    agreed: int
    kappa: float | None  # Cohen's; None where both gave one and the same answer throughout

    def __str__(self) -> str:
        kappa = "undefined" if self.kappa is None else f"{self.kappa:.2f}"
        return (
            f"{' and '.join(self.reviewers)} agreed on {self.agreed:,} of the "
            f"{count(self.papers, 'record')} that both judged (Cohen's kappa {kappa})."
        )


def outcomes(judgements: Judgements) -> dict[int, Outcome]:
    """A settlement overrules reviewers, and a reviewer overrules an imported label."""
    entries: dict[int, list[Entry]] = defaultdict(list)
    for layer in judgements.layers():
        for paper, entry in layer.items():
            entries[paper].append(entry)
    return {paper: Outcome(_state(standing), standing) for paper, standing in entries.items()}


def _state(entries: Sequence[Entry]) -> str:
    if entries[0].settles and entries[0].decision in LABELS:
        return entries[0].decision
    said = {e.decision for e in entries if e.reviewer and not e.settles}
    said = said or {entries[-1].decision}
    if len(decided := said & LABELS.keys()) > 1:
        return CONFLICT
    return decided.pop() if decided else SKIP if SKIP in said else UNREAD


def agreements(results: dict[int, Outcome]) -> list[Agreement]:
    """Compare each two reviewers' own answers, whatever was settled afterwards."""
    answers: dict[tuple[str, str], list[tuple[bool, bool]]] = defaultdict(list)
    for outcome in results.values():
        for a, b in itertools.combinations(outcome.votes, 2):
            answers[a.reviewer, b.reviewer].append((a.decision == RELEVANT, b.decision == RELEVANT))
    return [
        Agreement(names, len(pairs), sum(a == b for a, b in pairs), kappa(pairs))
        for names, pairs in sorted(answers.items())
    ]


def kappa(pairs: Sequence[tuple[bool, bool]]) -> float | None:
    n = len(pairs)
    first, second = (sum(answers) for answers in zip(*pairs, strict=True))
    by_chance = first * second + (n - first) * (n - second)
    agreed = n * sum(a == b for a, b in pairs)
    return (agreed - by_chance) / (n * n - by_chance) if by_chance < n * n else None
