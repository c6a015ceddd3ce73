"""A project's full texts as users hold them."""

import os
from collections.abc import Iterable, Sequence
from typing import Protocol

from pubsift.api.papers import PathLike, as_path
from pubsift.errors import UsageError
from pubsift.formats.documents.full_text import FullText
from pubsift.formats.output import check_writable
from pubsift.formats.writing import format_for, write_path
from pubsift.progress import Listener, Progress
from pubsift.review import retractions
from pubsift.review.documents import attaching, missing, open_access, passages
from pubsift.review.documents.attaching import Attached, Waiting
from pubsift.review.documents.missing import Missing
from pubsift.review.documents.open_access import Fetched
from pubsift.review.documents.passages import Pointer
from pubsift.review.store import Store
from pubsift.review.store.documents import Attachment


class Numbered(Protocol):
    @property
    def number(self) -> int: ...


class FullTexts:
    """`project.full_texts`. A paper or a document may be given by itself or by its number."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def add(
        self,
        files: PathLike | Iterable[PathLike],
        *,
        paper: Numbered | int | None = None,
        progress: Listener | None = None,
    ) -> Attached:
        """Take files, folders or archives. Each file finds its paper, unless `paper` is given."""
        paths = list(map(as_path, [files] if isinstance(files, str | os.PathLike) else files))
        number = None if paper is None else _number(paper)
        return attaching.attach(self._store, paths, number, Progress(progress))

    def fetch(self, *, progress: Listener | None = None) -> Fetched:
        """Fetch the open-access texts of the papers that are sought and have none."""
        return open_access.fetch(self._store, Progress(progress))

    def documents(self, paper: Numbered | int | None = None) -> list[Attachment]:
        """Give all files, or one paper's with the one to read first."""
        if paper is None:
            return self._store.documents.all()
        return self._store.documents.of_paper(self._store.papers.paper_of(_number(paper)))

    def waiting(self) -> list[Waiting]:
        """Give the files that have no paper, each with the papers that it may belong to."""
        return attaching.waiting(self._store)[0]

    def place(self, document: Numbered | int, paper: Numbered | int | None) -> Attachment:
        """Give a file to a paper, or with None let it wait again."""
        number = None if paper is None else _number(paper)
        return attaching.place(self._store, _number(document), number)

    def remove(self, document: Numbered | int) -> None:
        attaching.remove(self._store, _number(document))

    def read(self, document: Numbered | int) -> FullText:
        return self._store.documents.full_text(self._store.documents.get(_number(document)).number)

    def content(self, document: Numbered | int) -> bytes:
        """Give the file as it came."""
        return self._store.documents.content(self._store.documents.get(_number(document)).number)

    def passages(
        self, document: Numbered | int, criteria: Sequence[str] | None = None
    ) -> dict[str, list[Pointer]]:
        """Give the passages that bear on each of these criteria, or of the protocol's."""
        if criteria is None:
            criteria = [text for _, text in passages.criteria_of(self._store.protocols.current)]
        criteria = [criteria] if isinstance(criteria, str) else criteria
        return dict(zip(criteria, passages.pointers(self.read(document), criteria), strict=True))

    def missing(self, path: PathLike | None = None, *, format: str | None = None) -> list[Missing]:
        """Give the papers that are sought and have no file. `path` gets them, for a librarian."""
        listed = [missing.with_links(self._store, p) for p in missing.missing_papers(self._store)]
        if path is not None:
            format = format_for(path := as_path(path), format)
            check_writable(path, [self._store.path])
            write_path((one.as_request() for one in listed), path, format)
        return listed

    def retracted(self) -> list[int]:
        """Give the numbers of the retracted papers that are still in the review."""
        return retractions.retracted(self._store)


def _number(thing: Numbered | int) -> int:
    try:
        return int(getattr(thing, "number", thing))  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise UsageError(f"{thing!r} is no paper, document or number of one.") from None
