"""A project's papers as records with their outcome, and that outcome read back from a record."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from pubsift.formats.cleaning.values import as_text, split_list
from pubsift.record import Record
from pubsift.review.consensus import STATES, Outcome
from pubsift.review.entries import LABELS, SKIP, UNREAD
from pubsift.review.judging import tidy_tags
from pubsift.review.store import Store
from pubsift.review.store.connection import storable

_NAMES = ("status", "note", "tags", "reason", "by", "at", "chosen")
FIELDS = {name: f"review_{name}" for name in _NAMES}


@dataclass(frozen=True)
class Carried:
    """The judgement that came with a record."""

    decision: str
    note: str = ""
    tags: tuple[str, ...] = ()
    reason: str = ""

    @classmethod
    def by(cls, record: Record) -> "Carried | None":
        status, note, tags, reason = (record.extra.get(FIELDS[name], "") for name in _NAMES[:4])
        labelled = [decision for decision, label in LABELS.items() if label == record.label]
        carried = cls(
            labelled[0] if labelled else SKIP if status == SKIP else UNREAD,
            storable(as_text(note)),
            tidy_tags(split_list(tags)),
            storable(as_text(reason)),
        )
        return None if carried == cls(UNREAD) else carried


def was_exported(record: Record) -> bool:
    return record.extra.get(FIELDS["status"]) in STATES


def exported(store: Store, states: Collection[str] = STATES) -> Iterator[Record]:
    results, unread, ids = store.judgements.outcomes(), Outcome(UNREAD, []), set()
    for number, record in store.papers:
        while record.id in ids:  # two files may each number their records from 1
            record.id += f"-{number}"
        ids.add(record.id)
        if (outcome := results.get(number, unread)).state in states:
            record.label = LABELS.get(outcome.state)
            record.extra |= {FIELDS[n]: value for n, value in _fields(outcome).items() if value}
            yield record


def _fields(outcome: Outcome) -> dict[str, str]:
    notes = {entry.note: entry.reviewer for entry in reversed(outcome.entries) if entry.note}
    is_shared = len(set(notes.values())) > 1
    signed = [f"{who}: {note}" if who and is_shared else note for note, who in notes.items()]
    deciding = outcome.deciding or outcome.votes
    return {
        "status": outcome.state,
        "note": "\n".join(signed[::-1]),
        "tags": "; ".join(dict.fromkeys(tag for entry in outcome.entries for tag in entry.tags)),
        "reason": outcome.reason,
        "by": "; ".join(dict.fromkeys(entry.reviewer for entry in deciding if entry.reviewer)),
        "at": max((entry.at for entry in deciding), default=""),
        "chosen": deciding[-1].chosen if deciding else "",
    }
