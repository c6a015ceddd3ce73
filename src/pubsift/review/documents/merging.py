"""Takes over the full texts of a colleague's copy. Merging either way gives the same."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from pubsift.review.store import Store
from pubsift.review.store.documents import Attachment


def take_documents(
    store: Store, path: Path, theirs: Sequence[Attachment], numbers: Mapping[int, int], via: int
) -> int:
    """Count those that were new or placed anew. Files are read from `path` one at a time."""
    have, news = {one.digest: one for one in store.documents.with_removed()}, 0
    with ExitStack() as stack:
        other = stack.enter_context(closing(Store(path))) if theirs else None
        for one in theirs:
            ours, record = have.get(one.digest), one.record and numbers[one.record]
            paper = record and store.papers.paper_of(record)
            winner = _winner(ours, replace(one, record=record, paper=paper))
            if winner is not ours:
                stored, news = store.documents.put(winner, via), news + 1
                if other and not winner.is_removed and (not ours or ours.is_removed):
                    text = other.documents.full_text(one.number)
                    content = other.documents.content(one.number)
                    store.documents.keep_contents(stored.number, text, content)
    return news


def _winner(ours: Attachment | None, theirs: Attachment) -> Attachment:
    """Whoever changed it more often has seen more. A tie loses no file and guesses no paper."""

    def rank(one: Attachment) -> tuple[int, bool, bool]:
        return one.changes, not one.is_removed, bool(one.paper)

    if not ours or rank(theirs) > rank(ours):
        return theirs
    if rank(theirs) == rank(ours) and ours.paper != theirs.paper and not ours.is_removed:
        return replace(ours, record=None, matched_by="", changes=ours.changes + 1)
    return ours
