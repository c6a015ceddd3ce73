"""Adds files to a project, with their labels and in a search round, and withdraws them again."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from uuid import uuid4

from pubsift.progress import Progress
from pubsift.review.entries import ABSTRACT, ANSWERS, IMPORT, IRRELEVANT, LABELS, NOBODY, Entry
from pubsift.review.exporting import Carried
from pubsift.review.judging import uid_for
from pubsift.review.placing import Batch, Plan, placing
from pubsift.review.sequence import keep_results, results_so_far
from pubsift.review.store import Store
from pubsift.review.store.authors import Author
from pubsift.review.store.connection import now
from pubsift.review.store.imports import Import
from pubsift.review.store.judgements import Judgements
from pubsift.review.store.topics import Topic
from pubsift.review.ticking import DECISION_FOR, EXCLUDED
from pubsift.wording import count, some

log = logging.getLogger(__name__)

WATCH = "watch"  # a kind of batch


@dataclass(frozen=True)
class Added:
    """What adding did. `known` names the files that the project held already."""

    records: int = 0
    papers: int = 0
    doubtful: int = 0
    judgements: int = 0
    known: tuple[str, ...] = ()
    imports: tuple[int, ...] = field(default=(), compare=False)
    round: int = 0  # the search round that it opened, if any
    described: int = field(default=0, compare=False)  # known files whose search is now another
    topics: tuple[str, ...] = ()  # that are new to the project
    full_texts: int = 0  # that came with the papers, and were attached

    def __add__(self, other: "Added") -> "Added":
        sums = {name: value + getattr(other, name) for name, value in vars(self).items()}
        return replace(Added(**sums), round=max(self.round, other.round))

    def __str__(self) -> str:
        parts = [f"Already in the project: {some(self.known)}."] if self.known else []
        if self.described:
            parts.append("The search log now has what you said of it.")
        if self.records or not (self.known or self.judgements):
            merged = count(self.records - self.papers, "duplicate")
            parts.append(f"Added {count(self.papers, 'new paper')}, and merged {merged}.")
        if self.round:
            parts.append(f"Search round {self.round} begins, and the stopping test starts again.")
            parts.append("Its result so far is kept.")
        if self.doubtful:
            parts.append(f"{count(self.doubtful, 'doubtful pair')} can be settled on the page.")
        if self.judgements:
            parts.append(f"Took over {count(self.judgements, 'judgement')}.")
        if self.full_texts:
            parts.append(f"Attached {count(self.full_texts, 'full text')}.")
        if self.topics:
            parts.append(f"New topics: {some(self.topics, 12)}.")
        return " ".join(parts)


def add(store: Store, batches: Sequence[Batch], progress: Progress, whose: str = NOBODY) -> Added:
    """Add all or nothing. Labels are known to all reviewers, unless they are one reviewer's."""
    with placing(store, batches, progress) as plan:
        return write(store, plan, whose)


def write(store: Store, plan: Plan, whose: str = NOBODY) -> Added:
    """Carry out a plan, within its transaction."""
    rounds = Rounds(store)
    plan.write()
    imports = [
        Import(uuid4().hex, one.batch.name, one.batch.kind, now(), one.source)
        for one in plan.placed
    ]
    stored: dict[str, int] = {}  # the imports that bring anything, by uid
    first: dict[int, None] = {}  # the sources that they bring
    for one in imports:
        if one.source and one.source not in rounds.sources and one.source not in first:
            stored[one.uid], first[one.source] = store.imports.add(one), None
    store.regroup()
    described = {
        one.source
        for one in plan.placed
        if one.source and store.sources.describe(one.source, one.batch.search)
    }

    carried = [
        (one.uid, number, judgement)
        for one, placed in zip(imports, plan.placed, strict=True)
        for record, number in zip(placed.batch.records, placed.numbers, strict=True)
        if (judgement := Carried.by(record))
    ]
    known = [
        one.name
        for one, p in zip(imports, plan.placed, strict=True)
        if p.numbers and one.uid not in stored
    ]
    entries = _take_over(store, carried, whose, rounds.latest)
    topics = store.topics.names
    entries += list(_take_topics(store, plan, imports, entries, whose, rounds.latest))
    for one in imports:
        if one.uid not in stored and any(entry.action == one.uid for entry in entries):
            stored[one.uid] = store.imports.add(one)

    (records, papers), merged = plan.arrivals(), store.papers.merged()
    labelled = {
        merged.get(entry.record, entry.record) for entry in entries if entry.label is not None
    }
    unread = papers - {merged.get(n, n) for _, n, given in carried if given.decision in LABELS}
    searches = {one.source for one in plan.placed if not unread.isdisjoint(one.numbers)}
    is_watch = any(one.kind == WATCH for one in imports)
    opened = rounds.open_if_due(always=is_watch) if unread else 0
    for source in first:
        store.sources.put_in_round(source, opened or rounds.latest, source in searches)
    store.judgements.append(replace(entry, round=opened) if opened else entry for entry in entries)
    return Added(
        records=len(records),
        papers=len(papers),
        doubtful=len(plan.doubts),
        judgements=len(labelled),
        known=tuple(known),
        imports=tuple(stored.values()),
        round=opened,
        described=len(described - first.keys()),
        topics=tuple(name for name in store.topics.names if name not in topics),
    )


class Rounds:
    """The search rounds as they are before an import."""

    def __init__(self, store: Store) -> None:
        self._store, self.latest = store, store.sources.round
        self.sources = {source.number: source for source in store.sources.all() if source.stands}
        used = (e.round for one in _screened(store) for e in one.entries if e.chosen != IMPORT)
        self._last_used = max(used, default=0)
        self._results = results_so_far(store)

    def open_if_due(self, always: bool = False) -> int:
        """More to screen opens a round, once somebody has read in the present one.

        This is the one place where a round opens. It gives the round's number, or 0.
        """
        searched = any(one.is_search for one in self.sources.values())
        if searched and (always or self._last_used >= self.latest):
            keep_results(self._store, self.latest, self._results)
            return max(self.latest, self._last_used) + 1
        return 0


def _screened(store: Store) -> list[Judgements]:
    """Give the judgements of abstracts, and those of each topic."""
    return list(map(store.judgements_at, [ABSTRACT, *store.topics.judged()]))


def _take_topics(
    store: Store,
    plan: Plan,
    imports: Sequence[Import],
    labels: Sequence[Entry],
    whose: str,
    round: int,
) -> Iterator[Entry]:
    """Take the topics that came with the records. One that comes as irrelevant has none."""
    given = {
        (one.uid, placed.numbers[place]): {name.casefold(): label for name, label in own.items()}
        for one, placed in zip(imports, plan.placed, strict=True)
        for place, own in placed.batch.topics.items()
    }
    names = (name for one in plan.placed for own in one.batch.topics.values() for name in own)
    store.topics.change(store.reviewer(whose), add=list(dict.fromkeys(names)))
    paper_of, merged = store.judgements.paper_of, store.papers.merged()
    stated = {merged.get(record, record) for _, record in given}
    excluded = [e for e in labels if e.decision == IRRELEVANT and paper_of(e) not in stated]
    for topic in store.topics:
        judged = store.judgements_at(topic.question).standing()
        carried = [
            (action, record, Carried(DECISION_FOR[label]))
            for (action, record), own in given.items()
            if (label := own.get(topic.name.casefold())) is not None
        ]
        no = Carried(IRRELEVANT, reason=EXCLUDED)
        carried += [(e.action, e.record, no) for e in excluded if paper_of(e) not in judged]
        yield from _take_over(store, carried, whose, round, topic)


def _take_over(
    store: Store,
    carried: Collection[tuple[str, int, Carried]],
    whose: str,
    round: int,
    topic: Topic | None = None,
) -> list[Entry]:
    """Make entries of what came with the records, for the papers that have no judgement yet."""
    if not carried:
        return []
    stage = topic.question if topic else ABSTRACT
    judgements, merged, at = store.judgements_at(stage), store.papers.merged(), now()
    by_paper = defaultdict(list)
    for action, record, judgement in carried:
        by_paper[merged.get(record, record)].append((action, record, judgement))
    taken, contested = [], []
    for paper, given in by_paper.items():
        held = [e for e in judgements.standing_on(paper) if not e.settles]
        held = [entry for entry in held if entry.reviewer == whose or not whose]
        ours = {entry.answer for entry in held} - {None}
        theirs = {ANSWERS.get(judgement.decision) for *_, judgement in given} - {None}
        if len(theirs) > 1 or (ours and not theirs <= ours):
            contested.append(paper)
        elif not held or (theirs and not ours):
            taken += given
    if contested:
        log.warning(
            "Left %s as before, since the labels given contradict each other or a judgement in "
            "the project: %s.",
            count(len(contested), "paper") + (f" in the topic {topic.name}" if topic else ""),
            some([store.papers.paper(paper).id for paper in contested[:10]], 10)
            + (", ..." if len(contested) > 10 else ""),
        )
    author = store.authors.writer(whose) if whose and taken else Author(NOBODY, NOBODY)
    return [
        Entry(
            uid=uid_for(action, record, stage),
            action=action,
            record=record,
            reviewer=author.name,
            author=author.key,
            at=at,
            chosen=IMPORT,
            round=round,
            stage=stage,
            **vars(judgement),
        )
        for action, record, judgement in taken
    ]


def withdraw(store: Store, number: int, withdrawn: bool = True) -> str:
    """Take an import's labels and papers out, or put them back, and say what came of it."""
    with store.writing():
        one, before = store.imports.get(number), _size(store)
        if one.is_withdrawn != withdrawn:
            store.imports.update(replace(one, changes=one.changes + 1))
            store.regroup()
        papers, labels, kept = (now - then for now, then in zip(_size(store), before, strict=True))
    what = f"{count(abs(papers), 'paper')} and {count(abs(labels), 'judgement')}"
    if not withdrawn:
        return f"Put back {one.name}: {what}."
    stay = f" Kept {count(kept, 'record')} that a reviewer has judged or noted." if kept > 0 else ""
    return f"Withdrew {one.name}: {what}.{stay}"


def _size(store: Store) -> tuple[int, int, int]:
    """Count the papers, the votes and labels, and the records that only a judgement keeps."""
    standing = (item for one in _screened(store) for item in one.standing().items())
    labels = {(p, e.reviewer) for p, entries in standing for e in entries if e.label is not None}
    kept = store.sources.withdrawn_records() - store.papers.hidden()
    return len(store.papers), len(labels), len(kept)
