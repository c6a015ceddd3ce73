"""The pilot: a random sample that every reviewer reads first, to learn how far they agree."""

import random

from pubsift.errors import UsageError
from pubsift.review.store import Store
from pubsift.wording import count

_LARGEST = 10_000


def pilot_papers(store: Store) -> list[int]:
    """Give its papers, in the order in which they were drawn."""
    return store.papers.papers_of(store.protocols.pilot)


def drawn(store: Store, size: int | None) -> list[int] | None:
    """Give a sample of this size: the present one, cut short or filled up with unread papers."""
    if size is None:
        return None
    if not 0 <= size <= _LARGEST:
        raise UsageError(f"A pilot has from 0 to {_LARGEST:,} papers, not {size:,}.")
    sample, standing = pilot_papers(store)[:size], store.judgements.standing()
    read = {paper for paper, entries in standing.items() if any(e.answer for e in entries)}
    taken = read | store.papers.absent() | set(sample)
    unread = [paper for paper in range(1, store.papers.records + 1) if paper not in taken]
    if size > (most := len(sample) + len(unread)):
        raise UsageError(
            f"There are only {count(most, 'paper')} for a pilot of {size:,}. Add the searches "
            "first, or ask for fewer."
        )
    return sample + random.Random(store.settings.get("seed")).sample(unread, size - len(sample))
