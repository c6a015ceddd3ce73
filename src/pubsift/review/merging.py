"""Merges a colleague's project into ours: their records, and each of their judgements once."""

from collections import defaultdict
from dataclasses import replace

from pubsift.progress import Progress
from pubsift.review.entries import IMPORT, NOBODY, Entry
from pubsift.review.exporting import Carried
from pubsift.review.importing import Added, Batch, Numbers, add, take_over
from pubsift.review.store import Store
from pubsift.review.store.connection import storable

_OUTSIDE_THE_TEST = 0  # a round that no source has


def merge_project(store: Store, other: Store, progress: Progress, owner: str = "") -> Added:
    """`owner` is the name to give to whoever started the other project."""
    entries = list(other.judgements.entries)  # first, so that every record that they name is read
    batches, theirs = [], []
    for source in other.sources.all():
        numbers = other.sources.records(source.digest)
        records = [other.papers.copy(number)[1] for number in numbers]
        batches.append(Batch(source.name, records, source.digest, source.round))
        theirs += numbers

    def take_entries(placed: Numbers) -> int:
        ours = dict(zip(theirs, (number for batch in placed for number in batch), strict=True))
        moved = [replace(entry, record=ours[entry.record]) for entry in entries]
        # Their reading order counts in the stopping test only if they drew from the same papers.
        alike = len(set(ours.values())) == store.papers.records
        rounds = {other.sources.round: store.sources.round} if alike else {}
        moved = [replace(e, round=rounds.get(e.round, _OUTSIDE_THE_TEST)) for e in moved]
        return _take(store, other, moved, owner)

    added = add(store, batches, progress, also=take_entries)
    return replace(added, known=() if added.records or added.judgements else (other.path.name,))


def _take(store: Store, other: Store, entries: list[Entry], owner: str) -> int:
    judgements = store.judgements
    have, known_there = (
        {entry.uid for entry in judgements.entries},
        {entry.uid for entry in entries},
    )
    names = {name: name and store.reviewer(name) for name in {entry.reviewer for entry in entries}}
    names |= {other.reviewer(None): owner} if owner else {}
    undone = {entry.undoes for entry in entries}

    by_paper: dict[tuple[int, str, bool], list[Entry]] = defaultdict(list)
    for entry in entries:
        by_paper[judgements.paper_of(entry), names[entry.reviewer], entry.settles].append(entry)
    taken, labels = dict[str, Entry](), []
    for (paper, name, settles), history in by_paper.items():
        new = [entry for entry in history if entry.uid not in have]
        standing = [entry for entry in new if not entry.undoes and entry.uid not in undone]
        ours = judgements.settled.get(paper) if settles else judgements.standing[name].get(paper)
        diverged = ours is not None and ours.uid not in known_there and bool(standing)
        if name == NOBODY and (diverged or not ours):
            labels += [
                (paper, Carried(e.decision, e.note, e.tags, e.reason)) for e in standing[-1:]
            ]
            continue
        if ours and diverged:
            if _says(ours) == _says(standing[-1]):
                continue
            if ours.label is not None or ours.note or ours.tags:
                # Both copies judged it under one name. Theirs stands beside ours, not over it.
                name, settles = storable(f"{name} ({other.path.stem})"), False
        taken |= {entry.uid: replace(entry, reviewer=name, settles=settles) for entry in new}
    added = [taken[entry.uid] for entry in entries if entry.uid in taken]
    imported = take_over(store, labels, NOBODY)
    judgements.append(added)
    judged = (e for e in added if e.label is not None and e.uid not in undone)
    return imported + len(
        {(e.record, e.reviewer) for e in judged if e.chosen != IMPORT or e.reviewer}
    )


def _says(entry: Entry) -> tuple[object, ...]:
    return entry.decision, entry.note, entry.tags, entry.reason
