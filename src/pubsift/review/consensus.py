"""What the team has decided, as a pure function of the standing entries, and how far it agrees."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pubsift.review.entries import ANSWERS, SKIP, UNREAD, Entry, precedence
from pubsift.review.protocol import Protocol
from pubsift.wording import count

CONFLICT, AWAITING = "conflict", "awaiting vote"
VOTED = (*ANSWERS, CONFLICT)  # the states of a paper that needs no further vote
STATES = (*VOTED, AWAITING, SKIP, UNREAD)


@dataclass(frozen=True)
class Outcome:
    """`entries` has all that stand: settlements first, then by reviewer, and imports last."""

    state: str
    entries: list[Entry]
    votes: list[Entry] = field(default_factory=list)  # with the labels that nobody has overruled
    is_outdated: bool = False  # the reviewers have come to agree on the settlement's opposite
    reason: str = ""

    @property
    def settlements(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.settles and entry.answer]

    @property
    def deciding(self) -> list[Entry]:
        agreeing = (entry for entry in self.entries if _agree(entry.decision, self.state))
        return [entry for entry in agreeing if not entry.remark or self.state == UNREAD]


UNTOUCHED = Outcome(UNREAD, [])


@dataclass(frozen=True)
class Agreement:
    reviewers: tuple[str, str]
    papers: int  # that both have judged
    agreed: int
    kappa: float | None  # Cohen's; None where both gave one and the same answer throughout

    def __str__(self) -> str:
        return self.describe("record")

    def describe(self, noun: str) -> str:
        kappa = "undefined" if self.kappa is None else f"{self.kappa:.2f}"
        return (
            f"{' and '.join(self.reviewers)} agreed on {self.agreed:,} of the "
            f"{count(self.papers, noun)} that both judged (Cohen's kappa {kappa})."
        )


def outcome(standing: Sequence[Entry], by_uid: Mapping[str, Entry], protocol: Protocol) -> Outcome:
    """A settlement overrules reviewers, and a reviewer overrules an imported label."""
    entries = sorted(standing, key=lambda e: (not e.settles, not e.reviewer, e.reviewer))
    own = [entry for entry in entries if entry.reviewer and not entry.settles and not entry.remark]
    given = [entry for entry in entries if not entry.reviewer]
    imported = [entry for entry in given if not any(other.overrules(entry) for other in own)]
    votes = list({(e.reviewer, e.answer): e for e in own + imported if e.answer}.values())
    answers = {vote.answer for vote in votes}
    # An imported label was decided elsewhere, so it needs no vote until somebody contradicts it.
    is_known = any(entry.answer in answers for entry in given)
    if not votes:
        state = SKIP if any(entry.decision == SKIP for entry in own + imported) else UNREAD
    elif len({vote.reviewer for vote in votes}) < (protocol.votes or 1) and not is_known:
        state = AWAITING
    else:
        state = _joint([entry for entry in own + imported if entry.answer])

    settlements = [entry for entry in entries if entry.settles and entry.answer]
    ruling = [one for one in settlements if not _is_outdated(one, own + imported, by_uid)]
    if ruling:
        is_whole = all(_has_heard_all(one, own + imported, by_uid) for one in ruling)
        state = _joint(ruling) if is_whole else CONFLICT
    is_outdated = bool(settlements) and not ruling
    return Outcome(state, entries, votes, is_outdated, _reason(entries, state, protocol))


def _agree(one: str, other: str) -> bool:
    return ANSWERS.get(one, one) == ANSWERS.get(other, other)


def _joint(votes: Sequence[Entry]) -> str:
    if len({vote.answer for vote in votes}) > 1:
        return CONFLICT
    return min(votes, key=precedence).decision


def _reason(entries: Sequence[Entry], state: str, protocol: Protocol) -> str:
    """A paper counts under one reason: the settlement's, or else the first in the protocol."""
    places = {reason: place for place, reason in enumerate(protocol.reasons)}
    given = [entry for entry in entries if entry.reason and entry.decision == state]
    given.sort(key=lambda entry: (not entry.settles, places.get(entry.reason, len(places))))
    return given[0].reason if given else ""


def _against(settlement: Entry, entries: Sequence[Entry]) -> list[Entry]:
    """Give the votes against a settlement that it was not made in view of."""
    against = (entry for entry in entries if entry.answer not in (None, settlement.answer))
    return [vote for vote in against if vote.uid not in settlement.saw]


def _is_outdated(settlement: Entry, entries: Sequence[Entry], by_uid: Mapping[str, Entry]) -> bool:
    """Did it side with somebody, and have all reviewers since come to agree on something else?"""
    seen = {by_uid[uid].answer for uid in settlement.saw if uid in by_uid}
    now = {entry.answer for entry in entries if entry.answer}
    return settlement.answer in seen and len(now) == 1 and bool(_against(settlement, entries))


def _has_heard_all(
    settlement: Entry, entries: Sequence[Entry], by_uid: Mapping[str, Entry]
) -> bool:
    """A settlement is no answer to a vote on a duplicate that was merged in later."""
    seen = [by_uid[uid] for uid in settlement.saw if uid in by_uid]
    records = {entry.record for entry in (settlement, *seen)}
    heard = {(entry.reviewer, entry.answer) for entry in seen}
    return all(
        vote.record in records or (vote.reviewer, vote.answer) in heard
        for vote in _against(settlement, entries)
    )


def agreements(results: Mapping[int, Outcome]) -> list[Agreement]:
    """Compare each two reviewers' own answers, whatever was settled afterwards.

    Somebody who has given both answers to a paper, or had no full text, is left out there.
    """
    answers: dict[tuple[str, str], list[tuple[bool, bool]]] = defaultdict(list)
    for result in results.values():
        names = [vote.reviewer for vote in result.votes]
        read = (vote for vote in result.votes if vote.reviewer and vote.label is not None)
        clear = [vote for vote in read if names.count(vote.reviewer) == 1]
        for a, b in itertools.combinations(clear, 2):
            answers[a.reviewer, b.reviewer].append((a.label == 1, b.label == 1))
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
