"""Merges a colleague's copy into ours.

Entries, links and imports are facts that are the same in every copy, and merging is their union.
So it gives the same in either direction, and twice is once. One thing differs from copy to copy:
who the reviewer without a name is. Each copy's is a reader of their own.
"""

import itertools
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from uuid import uuid4

from pubsift.progress import Progress
from pubsift.review.documents.merging import take_documents
from pubsift.review.entries import FULL_TEXT, NOBODY, Entry
from pubsift.review.importing import Added, Rounds
from pubsift.review.linking import Link
from pubsift.review.placing import Batch, Plan, placing
from pubsift.review.sequence import earlier_results, keep_results, results_so_far
from pubsift.review.stopping import Stopping
from pubsift.review.store import Store
from pubsift.review.store.answers import Row
from pubsift.review.store.authors import Author
from pubsift.review.store.connection import now, storable
from pubsift.review.store.documents import Attachment
from pubsift.review.store.duplicates import PAPER, STUDY, Pair
from pubsift.review.store.imports import PROJECT, Import
from pubsift.review.store.papers import Stored
from pubsift.review.store.protocols import Change
from pubsift.review.store.sources import Source
from pubsift.wording import count

log = logging.getLogger(__name__)

_OUTSIDE_THE_TEST = 0  # a round that no source has


@dataclass(frozen=True)
class Copy:
    """All that a colleague's project held at one moment, but what it withdrew of other copies."""

    name: str
    sources: list[tuple[Source, list[Stored]]]
    imports: list[Import]
    links: dict[str, list[Link]]  # by kind
    doubts: list[Pair]
    entries: list[Entry]
    authors: dict[str, Author]
    usual: Author
    round: int
    papers: int
    results: dict[int, dict[str, Stopping]]  # of the stopping test, by round and reviewer
    protocol: list[Change]
    documents: list[Attachment]
    answers: list[Row]
    path: Path  # from which their contents are read

    @classmethod
    def of(cls, store: Store) -> "Copy":
        with store.snapshot():
            gone = store.imports.withdrawn_with_copies()
            return cls(
                name=store.path.name,
                sources=[(one, store.papers.of_source(one.number)) for one in store.sources.all()],
                imports=[i for i in store.imports.all() if i.kind != PROJECT and i.uid not in gone],
                links={kind: store.duplicates.links(kind) for kind in (PAPER, STUDY)},
                doubts=store.duplicates.doubts(),
                entries=[e for e in store.entries(withdrawn=True) if e.uid not in gone],
                authors=store.authors.all(),
                usual=store.authors.usual,
                round=store.sources.round,
                papers=len(store.papers),
                results=earlier_results(store) | {store.sources.round: results_so_far(store)},
                protocol=store.protocols.changes(),
                documents=store.documents.with_removed(),
                answers=store.answers.rows(),
                path=store.path,
            )


def merge_copy(store: Store, copy: Copy, progress: Progress, whose: str = NOBODY) -> Added:
    """`whose` is the name to give to whoever worked in that copy without one."""
    batches = [
        Batch(
            source.name,
            [one.record for one in records],
            known_as=(source.digest, [one.identity for one in records]),
        )
        for source, records in copy.sources
    ]
    try:
        with placing(store, batches, progress) as plan:
            return _merge(store, copy, plan, whose)
    except _NothingNewError:
        return Added(known=(copy.name,))


class _NothingNewError(Exception):
    """Rolls a merge back, so that it leaves no trace."""


def _merge(store: Store, copy: Copy, plan: Plan, whose: str) -> Added:
    rounds, authors, before = Rounds(store), store.authors.all(), _votes(store)
    via = store.imports.add(Import(uuid4().hex, copy.name, PROJECT, now()))
    plan.write(via)
    numbers, sources = dict[int, int](), {}  # ours for theirs
    for (source, stored), placed in zip(copy.sources, plan.placed, strict=True):
        sources[source.number] = placed.source
        numbers |= zip((one.number for one in stored), placed.numbers, strict=True)

    news = 0
    for kind, links in copy.links.items():
        own = [replace(link, a=numbers[link.a], b=numbers[link.b]) for link in links]
        news += store.duplicates.add_links(own, via, kind)
    news += _take_imports(store, copy, sources, via)
    news += _take_descriptions(store, copy, sources) + _take_protocol(store, copy, numbers, via)
    store.duplicates.add_doubts(Pair(numbers[p.a], numbers[p.b], p.why) for p in copy.doubts)
    store.regroup()
    news += take_documents(store, copy.path, copy.documents, numbers, via)
    news += store.answers.add([replace(row, record=numbers[row.record]) for row in copy.answers])
    opened = _take_rounds(store, copy, sources, rounds, has_papers=bool(plan.arrivals()[1]))

    have = {entry.uid: entry for entry in store.entries(withdrawn=True)}
    keys = _match_authors(store, copy, have, whose)
    gone, names = store.imports.withdrawn_with_copies(), store.authors.all()
    # Their reading order counts in the stopping test only if they drew from the same papers.
    round = store.sources.round if copy.papers == len(store.papers) else _OUTSIDE_THE_TEST
    new = [
        replace(
            entry,
            record=numbers[entry.record],
            author=keys[entry.author],
            reviewer=names[keys[entry.author]].name if entry.author else NOBODY,
            round=round if entry.round >= copy.round else _OUTSIDE_THE_TEST,
        )
        for entry in copy.entries
        if entry.uid not in have or entry.uid in gone
    ]
    if not (news or new) and names == authors:
        raise _NothingNewError
    store.judgements.append(new)
    renamed = {one.name: names[keys[key]].name for key, one in copy.authors.items() if key in keys}
    _take_results(store, copy, renamed)
    store.imports.note_brought((entry.uid for entry in new), via)
    store.regroup()

    after, (records, papers) = _votes(store), plan.arrivals()
    _warn_of_changes(store, copy, before, after)
    paper_of = store.judgements.paper_of
    votes = (entry for entry in after.values() if entry.uid not in before)
    judged = {(paper_of(e), e.reviewer, e.stage == FULL_TEXT) for e in votes}  # with their ticks
    return Added(len(records), len(papers), len(plan.doubts), len(judged), (), (via,), opened)


def _take_results(store: Store, copy: Copy, names: dict[str, str]) -> None:
    """Keep how far their reviewers came in the rounds that we shared, and that are over here."""

    def searches(sources: Iterable[Source], round: int) -> set[str]:
        return {s.digest for s in sources if s.stands and s.is_search and s.round == round}

    kept, ours, theirs = earlier_results(store), store.sources.all(), dict(copy.sources)
    for round, results in copy.results.items():
        if round < store.sources.round and searches(ours, round) == searches(theirs, round):
            for name in results.keys() & names.keys():
                result = results[name]
                old = kept.get(round, {}).get(names[name])
                if not old or old.read < result.read:
                    keep_results(store, round, {names[name]: result})


def _take_imports(store: Store, copy: Copy, sources: dict[int, int | None], via: int) -> int:
    have = {one.uid: one for one in store.imports.all()}
    gone, news = store.imports.withdrawn_with_copies(), 0
    for theirs in copy.imports:
        if not (ours := have.get(theirs.uid)):
            store.imports.add(replace(theirs, source=sources.get(theirs.source or 0), via=via))
        elif theirs.changes > ours.changes or ours.uid in gone:
            carrier = via if ours.uid in gone else ours.via
            store.imports.update(
                replace(ours, changes=max(ours.changes, theirs.changes), via=carrier)
            )
        else:
            continue
        news += 1
    return news


def _take_descriptions(store: Store, copy: Copy, sources: dict[int, int | None]) -> int:
    ours, news = {source.number: source for source in store.sources.all()}, 0
    for theirs, _ in copy.sources:
        if (own := ours.get(sources[theirs.number] or 0)) and theirs.description > own.description:
            store.sources.take_description(own.number, theirs)
            news += 1
    return news


def _take_protocol(store: Store, copy: Copy, numbers: dict[int, int], via: int) -> int:
    have, before = {change.uid for change in store.protocols.changes()}, store.protocols.current
    new = [
        replace(change, pilot=change.pilot and [numbers[record] for record in change.pilot])
        for change in copy.protocol
        if change.uid not in have
    ]
    topics = store.topics.names
    store.protocols.add(new)
    store.imports.note_brought((change.uid for change in new), via)
    if have and (changes := "; ".join(store.protocols.current.changes_since(before))):
        log.warning("%s has changed the protocol. %s.", copy.name, changes.rstrip("."))
    if topics and topics != (names := store.topics.names):
        log.warning("%s has changed the topics to: %s.", copy.name, "; ".join(names) or "none")
    return len(new)


def _take_rounds(
    store: Store, copy: Copy, sources: dict[int, int | None], rounds: Rounds, has_papers: bool
) -> int:
    """Put the sources that are new to us after ours, in rounds that follow as theirs did."""
    new = [s for s, _ in copy.sources if s.stands and sources[s.number] not in rounds.sources]
    searches = [source.round for source in new if source.is_search and has_papers]
    opened = rounds.open_if_due() if searches else 0
    for source in new:
        later = max(source.round - min(searches), 0) if searches else 0
        round = (opened or rounds.latest) + later
        store.sources.put_in_round(
            sources[source.number] or 0, round, source.is_search and has_papers
        )
    return opened


def _match_authors(store: Store, copy: Copy, have: dict[str, Entry], whose: str) -> dict[str, str]:
    """Give our key for each of their authors, and take over their renames."""
    by_author = defaultdict(list)
    for entry in copy.entries:
        by_author[entry.author].append(entry)
    keys, ours = {NOBODY: NOBODY}, store.authors.all()
    for theirs in copy.authors.values():
        if not (entries := by_author[theirs.key]):
            continue
        if theirs.unnamed:
            given = whose if theirs.key == copy.usual.key else NOBODY
            keys[theirs.key] = _match_unnamed(store, copy, have, theirs, entries, given)
            continue
        keys[theirs.key] = theirs.key
        if theirs.key not in ours or theirs.renamed > ours[theirs.key].renamed:
            store.authors.put(theirs)
    return keys


def _match_unnamed(
    store: Store,
    copy: Copy,
    have: dict[str, Entry],
    theirs: Author,
    entries: Sequence[Entry],
    whose: str,
) -> str:
    """A reader without a name is known by their entries, whatever their file is called now."""
    authors = store.authors
    ours, usual = authors.all(), authors.usual
    there = {entry.uid for entry in copy.entries}
    shared = [have[entry.uid].author for entry in reversed(entries) if entry.uid in have]
    is_behind = len(shared) == len(entries)
    # Somebody of whom each side has entries that the other lacks has become two readers.
    others = set() if is_behind else {e.author for e in have.values() if e.uid not in there}
    key = next((key for key in shared if key != usual.key and key not in others), None)
    if key is None and is_behind:
        return usual.key

    was_named = theirs.renamed not in ("", usual.renamed)  # and not before the copy was made
    if key is None or (whose and not ours[key].unnamed):
        taken = {one.name.casefold() for one in ours.values() if one.unnamed}
        name = next(name for name in _names_for(theirs, copy) if name.casefold() not in taken)
        author = authors.put(Author(uuid4().hex, name, unnamed=True))
    else:
        author = ours[key]
    if whose and whose != author.name:
        authors.rename(author, whose)
    elif not whose and was_named and theirs.renamed > author.renamed:
        authors.put(replace(author, name=theirs.name, renamed=theirs.renamed))
    return author.key


def _names_for(author: Author, copy: Copy) -> Iterator[str]:
    yield author.name
    name, file = author.name[:50], storable(copy.name.rpartition(".")[0] or copy.name)[:40]
    yield " ".join(f"{name} ({file})".split())
    yield from (" ".join(f"{name} ({file} {n})".split()) for n in itertools.count(2))


def _votes(store: Store) -> dict[str, Entry]:
    standing = (e for q in store.questions for e in store.judgements_at(q).standing().values())
    return {entry.uid: entry for entries in standing for entry in entries if entry.answer}


def _warn_of_changes(
    store: Store, copy: Copy, before: dict[str, Entry], after: dict[str, Entry]
) -> None:
    usual = store.authors.usual
    gone = (entry for uid, entry in before.items() if uid not in after)
    if changed := len({(e.action, e.record) for e in gone if e.author == usual.key}):
        log.warning(
            "%s has changed %s that %s made before it was copied. The history has both, and "
            "withdrawing this import takes the changes back.",
            *(copy.name, count(changed, "judgement"), usual.name),
        )
