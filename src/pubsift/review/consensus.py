"""What the team has decided, as a pure function of the standing entries, and how far it agrees."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pubsift.review.entries import LABELS, RELEVANT, SKIP, UNREAD, Entry
from pubsift.wording import count

CONFLICT = "conflict"
STATES = (*LABELS, CONFLICT, SKIP, UNREAD)


@dataclass(frozen=True)
class Outcome:
    """`entries` has all that stand: settlements first, then by reviewer, and imports last."""

    state: str
    entries: list[Entry]
    votes: list[Entry] = field(default_factory=list)  # with the labels that nobody has overruled
    is_outdated: bool = False  # the reviewers have come to agree on the settlement's opposite

    @property
    def settlements(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.settles and entry.label is not None]

    @property
    def deciding(self) -> list[Entry]:
        agreeing = (entry for entry in self.entries if entry.decision == self.state)
        return [entry for entry in agreeing if not entry.remark or self.state == UNREAD]

    @property
    def reason(self) -> str:
        agreeing = (entry for entry in self.entries if entry.decision == self.state)
        return next(filter(None, (entry.reason for entry in agreeing)), "")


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


def outcome(standing: Sequence[Entry], by_uid: Mapping[str, Entry]) -> Outcome:
    """A settlement overrules reviewers, and a reviewer overrules an imported label."""
    entries = sorted(standing, key=lambda e: (not e.settles, not e.reviewer, e.reviewer))
    own = [entry for entry in entries if entry.reviewer and not entry.settles and not entry.remark]
    imported = [e for e in entries if not e.reviewer and not any(o.overrules(e) for o in own)]
    votes = list({(e.reviewer, e.label): e for e in own + imported if e.label is not None}.values())
    said = {entry.decision for entry in votes}
    if len(said) > 1:
        state = CONFLICT
    elif said:
        state = said.pop()
    else:
        state = SKIP if any(entry.decision == SKIP for entry in own + imported) else UNREAD

    settlements = [entry for entry in entries if entry.settles and entry.label is not None]
    rulings = {_ruling(settlement, own + imported, by_uid) for settlement in settlements}
    if ruling := rulings - {None}:
        state = str(ruling.pop()) if len(ruling) == 1 else CONFLICT
    return Outcome(state, entries, votes, is_outdated=rulings == {None})


def _ruling(settlement: Entry, entries: Sequence[Entry], by_uid: Mapping[str, Entry]) -> str | None:
    """Give what a settlement makes of the paper, or None if it is outdated."""
    seen = [by_uid[uid] for uid in settlement.saw if uid in by_uid]
    votes = [entry for entry in entries if entry.label is not None]
    against = [vote for vote in votes if vote.label != settlement.label]
    since = [vote for vote in against if vote.uid not in settlement.saw]
    took_a_side = any(entry.label == settlement.label for entry in seen)
    if since and took_a_side and against == votes:
        return None
    # It is no answer to a vote on a duplicate that was merged in later.
    records = {entry.record for entry in (settlement, *seen)}
    heard = {(entry.reviewer, entry.label) for entry in seen}
    if any(
        vote.record not in records and (vote.reviewer, vote.label) not in heard for vote in since
    ):
        return CONFLICT
    return settlement.decision


def agreements(results: dict[int, Outcome]) -> list[Agreement]:
    """Compare each two reviewers' own answers, whatever was settled afterwards.

    Somebody who has given both answers to a paper is left out there.
    """
    answers: dict[tuple[str, str], list[tuple[bool, bool]]] = defaultdict(list)
    for result in results.values():
        names = [vote.reviewer for vote in result.votes]
        clear = [vote for vote in result.votes if vote.reviewer and names.count(vote.reviewer) == 1]
        for a, b in itertools.combinations(clear, 2):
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
