"""An open project: its file, its papers and its judgements."""

from pathlib import Path

from pubsift.errors import UsageError
from pubsift.review.store.connection import Database, storable
from pubsift.review.store.judgements import Journal
from pubsift.review.store.papers import Library

_LONGEST_NAME = 100


class Store:
    def __init__(self, path: Path, create: bool = False) -> None:
        self.path = path
        self.database = Database(path, create)
        self.library = Library(self.database)
        self._journal = Journal(self.database, self.library)

    def close(self) -> None:
        self.database.close()

    @property
    def journal(self) -> Journal:
        """The journal, up to date."""
        return self._journal.refresh()

    def reviewer(self, name: str | None) -> str:
        """Give a name as the project spells it. With none, it is whoever started the project."""
        owner: str = self.database.setting("owner")
        if not (name := " ".join(storable(name or "").split())):
            return owner
        if len(name) > _LONGEST_NAME:
            raise UsageError(f"A reviewer's name may have {_LONGEST_NAME} characters at most.")
        known = [owner, *self.journal.reviewers]
        return next((other for other in known if other.casefold() == name.casefold()), name)

    def merge(self, a: int, b: int, reviewer: str) -> None:
        with self.database.writing():
            journal, papers = self.journal, [self.library.paper_of(record) for record in (a, b)]
            for standing in journal.layers():
                labels = {standing[paper].label for paper in papers if paper in standing}
                if {0, 1} <= labels:
                    raise UsageError(
                        "One of these was judged relevant and the other irrelevant, so merging "
                        "would hide a judgement. Change one of the two first."
                    )
            self.library.join(a, b, storable(f"merged by {reviewer}"))
