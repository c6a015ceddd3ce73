"""How each source's records were found: where, by which method, when, and with what strategy."""

from dataclasses import dataclass, replace

from pubsift.errors import UsageError
from pubsift.progress import SILENT
from pubsift.review import importing
from pubsift.review.placing import Batch
from pubsift.review.store import Store
from pubsift.review.store.sources import PREVIOUS, Search, Source


@dataclass(frozen=True)
class Logged:
    """A line of the search log."""

    id: int
    name: str  # the database's, or else the file's
    file: str
    method: str
    date: str  # of the search, if it was given
    strategy: str
    records: int
    round: int


def search_log(store: Store) -> list[Logged]:
    sizes = store.sources.sizes()
    return [
        Logged(
            id=source.number,
            name=source.database or source.name,
            file=source.name,
            method=source.method,
            date=source.searched,
            strategy=source.strategy,
            records=sizes[source.number],
            round=store.sources.round_of(source.round),
        )
        for source in store.sources.all()
        if sizes[source.number]
    ]


def describe(store: Store, number: int, search: Search) -> Logged:
    """Change what is given of a source's search."""
    with store.writing():
        if not (found := [one for one in store.sources.all() if one.number == number]):
            raise UsageError(f"{store.path}: there is no source {number}.")
        if not store.sources.sizes()[number]:
            raise UsageError(f"{found[0].name} is withdrawn. Put it back first.")
        store.sources.describe(number, search)
        if search.method == PREVIOUS:
            _mark_as_included(store, found[0])
        elif search.method:
            for one in store.imports.all():
                if (one.source, one.kind) == (number, PREVIOUS):
                    importing.withdraw(store, one.number)
        return next(line for line in search_log(store) if line.id == number)


def _mark_as_included(store: Store, source: Source) -> None:
    """A list that nobody has screened is that of the reports which the previous version had."""
    stored, judgements = store.papers.of_source(source.number), store.judgements
    if not any(entry.answer for one in stored for entry in judgements.standing_on(one.number)):
        records = [replace(one.record, label=1) for one in stored]
        known_as = source.digest, [one.identity for one in stored]
        importing.add(store, [Batch(source.name, records, PREVIOUS, known_as)], SILENT)
