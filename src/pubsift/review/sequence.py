"""What the stopping test may count of a reviewer's judgements, and its result in each round."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import groupby

from pubsift.review.entries import ABSTRACT, LABELS, LIST, MODEL, NOBODY, RANDOM, Entry
from pubsift.review.offering import Pile
from pubsift.review.stopping import CONFIDENCE, RECALL, Aim, Reading, Stopping
from pubsift.review.store import Store


def aim_of(store: Store) -> Aim:
    setting = store.settings.get
    return Aim(setting("recall", RECALL), setting("confidence", CONFIDENCE), setting("missed"))


def set_aim(store: Store, aim: Aim) -> None:
    with store.writing():
        for name, value in asdict(aim).items():
            store.settings.set(name, value)


def reading_of(store: Store, reviewer: str, stage: str = ABSTRACT) -> Reading:
    """Give the papers that the order brought in this round, out of those that it drew from.

    Each topic has an order and a test of its own. What another order brought counts as picked.
    """
    unsure = store.papers.unsure()
    with store.reading():
        judgements = store.judgements_at(stage)
        latest, papers = store.sources.round, len(store.papers)
        view, entries = judgements.view(reviewer), list(judgements.entries)
    labels = {paper: LABELS[e.decision] for paper, e in view.items() if e.decision in LABELS}
    first: dict[int, Entry] = {}
    for entry in entries:
        is_vote = not entry.settles and not entry.remark
        if entry.reviewer in (reviewer, NOBODY) and is_vote and judgements.holds(entry):
            if entry.decision in LABELS:
                first.setdefault(judgements.paper_of(entry), entry)
            else:
                first.pop(judgements.paper_of(entry), None)
    found = ((p, entry) for p, entry in first.items() if entry.round >= latest and p in labels)
    read = list(_brought_by_order(found, labels))
    closed = Pile(store, reviewer, stage).closed()  # colleagues have given them all their votes
    return Reading(
        labels=[labels[paper] for paper in read],
        papers=papers - len(closed) - len(labels) + len(read),
        unsure=[paper in unsure for paper in read],
        unsure_unread=len(unsure) - sum(paper in unsure for paper in (*labels, *closed)),
    )


def _brought_by_order(judged: Iterable[tuple[int, Entry]], labels: dict[int, int]) -> Iterator[int]:
    """Papers picked from the list's first page count once the reviewer is back at its top.

    Its relevant papers then count as the last, so that no dry spell looks longer than it was.
    """
    picked: list[int] = []
    for (_, chosen), action in groupby(judged, lambda pair: (pair[1].action, pair[1].chosen)):
        papers = [paper for paper, _ in action]
        if chosen == LIST:
            picked += papers
        elif chosen in (MODEL, RANDOM):
            yield from sorted(picked + papers, key=labels.__getitem__) if picked else papers
            picked = []


def stopping_for(store: Store, reviewer: str, stage: str = ABSTRACT) -> Stopping:
    return Stopping.of(reading_of(store, reviewer, stage), aim_of(store))


def results_so_far(store: Store, stage: str = ABSTRACT) -> dict[str, Stopping]:
    """Give the result of each reviewer who has read in this round."""
    reviewers = store.judgements_at(stage).reviewers
    readings = {name: reading_of(store, name, stage) for name in reviewers}
    aim = aim_of(store)
    return {name: Stopping.of(one, aim) for name, one in readings.items() if one.labels}


def keep_results(store: Store, round: int, results: dict[str, Stopping]) -> None:
    for reviewer, result in results.items():
        store.sources.keep_result(round, reviewer, asdict(result))


def earlier_results(store: Store) -> dict[int, dict[str, Stopping]]:
    """Give each reviewer's result as it stood when the next round began."""
    rounds: dict[int, dict[str, Stopping]] = {}
    latest = store.sources.round
    for round, reviewer, result in store.sources.results():
        if round < latest:  # else the round that followed it was withdrawn
            rounds.setdefault(round, {})[reviewer] = Stopping(**result)
    return rounds
