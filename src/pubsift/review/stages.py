"""Which papers have come how far: past the abstract, to the full text, and into the review."""

from pubsift.review.entries import FULL_TEXT, IRRELEVANT, LABELS, NOT_RETRIEVED, RELEVANT
from pubsift.review.store import Store
from pubsift.review.store.sources import PREVIOUS


def passed(store: Store) -> set[int]:
    """Give the papers whose abstract the team has passed."""
    return {paper for paper, one in store.judgements.outcomes().items() if LABELS.get(one.state)}


def sought(store: Store) -> list[int]:
    """Give those whose full text is wanted. The previous version's have been assessed before."""
    return sorted(passed(store) - store.sources.papers_found_by(PREVIOUS))


def included(store: Store, final: bool = False) -> list[int]:
    """Give those that are still in the review, or with `final` those that are in it for good."""
    papers, outcomes = passed(store), store.judgements_at(FULL_TEXT).outcomes()
    papers -= {paper for paper, one in outcomes.items() if one.state in (IRRELEVANT, NOT_RETRIEVED)}
    if final:
        assessed = {paper for paper, one in outcomes.items() if one.state == RELEVANT}
        papers &= assessed | store.sources.papers_found_by(PREVIOUS)
    return sorted(papers)
