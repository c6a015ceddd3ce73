"""The reviewers of a project: how far each is, and changing or joining their names."""

from pubsift.errors import UsageError
from pubsift.review.entries import ABSTRACT
from pubsift.review.sequence import earlier_results, results_so_far
from pubsift.review.store import Store
from pubsift.review.store.authors import tidy_name
from pubsift.wording import not_among


def judged_by(store: Store, stage: str = ABSTRACT) -> dict[str, int]:
    """Count the papers that each reviewer has voted on."""
    judgements = store.judgements_at(stage)
    return {
        name: sum(
            e.reviewer == name and e.answer is not None for e in judgements.view(name).values()
        )
        for name in store.reviewers
    }


def last_stop(store: Store, reviewers: int = 1) -> int:
    """Give the last search round in which so many reviewers' tests allowed a stop, or else 0."""
    results = earlier_results(store) | {store.sources.round: results_so_far(store)}
    stops = {round: sum(one.may_stop for one in tests.values()) for round, tests in results.items()}
    return max((round for round, number in stops.items() if number >= reviewers), default=0)


def searched_before(store: Store) -> int:
    """Give the round after which papers are new: the last that ended in a stop, or the last one."""
    results = earlier_results(store).items()
    stopped = (round for round, tests in results if any(one.may_stop for one in tests.values()))
    return max(stopped, default=store.sources.round - 1)


def rename(store: Store, old: str, new: str) -> tuple[str, bool]:
    """Give the new name as it is spelt, and whether two reviewers were joined under it."""
    if not (new := tidy_name(new)):
        raise UsageError("The new name is empty. Give one.")
    with store.writing():
        old, authors = store.reviewer(old), store.authors.all().values()
        if not (own := [author for author in authors if author.name == old]):
            raise UsageError(not_among(old, "reviewer", sorted({one.name for one in authors})))
        if new.casefold() != old.casefold():
            new = store.reviewer(new)
        joined = new != old and new in store.reviewers
        for author in own:
            store.authors.rename(author, new)
        store.sources.rename_in_results(old, new)
        words = store.settings.get(f"words of {old}")
        if words and not store.settings.get(f"words of {new}"):
            store.settings.set(f"words of {new}", words)
    return new, joined
