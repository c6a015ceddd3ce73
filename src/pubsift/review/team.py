"""The reviewers of a project: how far each is, and changing or joining their names."""

from pubsift.errors import UsageError
from pubsift.review.store import Store
from pubsift.review.store.authors import tidy_name
from pubsift.wording import not_among


def judged_by(store: Store) -> dict[str, int]:
    """Count the papers that each reviewer has judged relevant or irrelevant."""
    judgements = store.judgements
    return {
        name: sum(
            e.reviewer == name and e.label is not None for e in judgements.view(name).values()
        )
        for name in judgements.reviewers
    }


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
        joined = new != old and new in store.judgements.reviewers
        for author in own:
            store.authors.rename(author, new)
        store.sources.rename_in_results(old, new)
        words = store.settings.get(f"words of {old}")
        if words and not store.settings.get(f"words of {new}"):
            store.settings.set(f"words of {new}", words)
    return new, joined
