"""The retracted papers among those that are still in the review."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from pubsift.record import Record
from pubsift.review import stages
from pubsift.review.store import Store
from pubsift.sources.attempts import Attempts, Unanswered
from pubsift.sources.europepmc import EuropePMC, Listing
from pubsift.wording import count, some


def retracted(store: Store) -> list[int]:
    return [paper for paper in stages.included(store) if store.papers.paper(paper).retracted]


def warning(store: Store) -> str:
    if not (papers := retracted(store)):
        return ""
    titles = [repr(one.title[:80] or one.id) for one in map(store.papers.paper, papers)]
    return f"Retracted, and among the included: {count(len(papers), 'paper')}: {some(titles, 10)}."


def look_up(
    store: Store, papers: Mapping[int, Record], europe: EuropePMC, attempts: Attempts
) -> dict[int, Listing] | None:
    """Give what Europe PMC has on these papers, or None if it fails, and note any retraction."""
    with suppress(Unanswered):
        found = attempts.ask("listings", europe.listings, list(papers.values()))
        listings = {paper: one for paper, one in zip(papers, found, strict=True) if one}
        mark(store, (paper for paper, one in listings.items() if one.is_retracted))
        return listings
    return None


def mark(store: Store, papers: Iterable[int]) -> None:
    """A paper may be retracted after the search that found it."""
    for paper in papers:
        if not store.papers.paper(paper).retracted:
            stored = store.papers.record(store.papers.shown(store.papers.paper_of(paper)))
            store.papers.fill_in(stored.number, replace(stored.record, retracted=True))
