"""A project's file. All SQL is in this folder, a module for each group of tables."""

from contextlib import AbstractContextManager
from pathlib import Path

from pubsift.errors import UsageError
from pubsift.review.store.connection import Database, storable
from pubsift.review.store.judgements import Judgements
from pubsift.review.store.papers import Papers
from pubsift.review.store.scores import Scores
from pubsift.review.store.settings import Settings
from pubsift.review.store.sources import Sources
from pubsift.review.store.watches import Watches

_LONGEST_NAME = 100


class Store:
    def __init__(self, path: Path, create: bool = False) -> None:
        self.path = path
        self._database = Database(path, create)
        self.settings = Settings(self._database)
        self.sources = Sources(self._database)
        self.papers = Papers(self._database, self.settings)
        self.scores = Scores(self._database, self.settings)
        self.watches = Watches(self._database)
        self._judgements = Judgements(self._database, self.papers, self.sources)

    def writing(self) -> AbstractContextManager[None]:
        """All that is stored within this reaches the disk together, or none of it does."""
        return self._database.writing()

    def reading(self) -> AbstractContextManager[object]:
        """No other thread of this program writes within this."""
        return self._database.lock

    def close(self) -> None:
        self._database.close()

    @property
    def judgements(self) -> Judgements:
        """The judgements, up to date."""
        return self._judgements.refresh()

    def reviewer(self, name: str | None) -> str:
        """Give a name as the project spells it. With none, it is whoever started the project."""
        owner: str = self.settings.get("owner")
        if not (name := " ".join(storable(name or "").split())):
            return owner
        if len(name) > _LONGEST_NAME:
            raise UsageError(f"A reviewer's name may have {_LONGEST_NAME} characters at most.")
        known = [owner, *self.judgements.reviewers]
        return next((other for other in known if other.casefold() == name.casefold()), name)

    def merge(self, a: int, b: int, reviewer: str) -> None:
        with self._database.writing():
            judgements, papers = (
                self.judgements,
                [self.papers.paper_of(record) for record in (a, b)],
            )
            for standing in judgements.layers():
                labels = {standing[paper].label for paper in papers if paper in standing}
                if {0, 1} <= labels:
                    raise UsageError(
                        "One of these was judged relevant and the other irrelevant, so merging "
                        "would hide a judgement. Change one of the two first."
                    )
            self.papers.join(a, b, storable(f"merged by {reviewer}"))
