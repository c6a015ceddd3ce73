"""Adds files of full texts to a project, each to its paper or to those that wait for one."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from textwrap import shorten
from typing import Literal
from weakref import WeakKeyDictionary

from pubsift.errors import InputError
from pubsift.formats.documents.full_text import FullText
from pubsift.formats.documents.reading import NoFullText, content_of, read_full_text
from pubsift.formats.streams.containers import Source, files_in, open_sources, unreadable
from pubsift.progress import Progress
from pubsift.review.documents.matching import Match, Matcher
from pubsift.review.store import Store
from pubsift.review.store.connection import now
from pubsift.review.store.documents import Attachment
from pubsift.wording import count, some

State = Literal["attached", "known", "doubtful", "unmatched", "refused", "passed over"]

BY_HAND = "hand"
SCANNED = (
    "This PDF has no text, as it seems to be scanned. Its pages can be read, but no passages can "
    "be found. For those, run it through OCR and add it again."
)

_matchers: WeakKeyDictionary[Store, tuple[int, Matcher]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Handled:
    """What became of one file. `message` says it in words."""

    name: str
    state: State
    message: str
    document: Attachment | None = None


@dataclass(frozen=True)
class Attached:
    files: list[Handled]

    def having(self, *states: State) -> list[Handled]:
        return [file for file in self.files if file.state in states]

    def __str__(self) -> str:
        tally = Counter(file.state for file in self.files)
        parts = [f"Attached {count(tally['attached'], 'file')}."]
        if tally["known"]:
            parts.append(f"Already in the project: {tally['known']:,}.")
        if waiting := tally["doubtful"] + tally["unmatched"]:
            parts.append(f"Waiting for you to say which paper: {waiting:,}.")
        if tally["refused"]:
            parts.append(f"Not taken: {tally['refused']:,}.")
        if others := [file.name for file in self.having("passed over")]:
            parts.append(f"Passed over, as no full texts: {some(others)}.")
        return " ".join(parts)


@dataclass(frozen=True)
class Waiting:
    """A file that has no paper yet, with the papers that it may belong to, the likeliest first."""

    document: Attachment
    title: str
    why: str
    candidates: tuple[int, ...]


def attach(store: Store, paths: Sequence[Path], paper: int | None, progress: Progress) -> Attached:
    """Each file is stored by itself, so a bad one costs no other and a review can go on."""
    record = paper and store.papers.shown(store.papers.paper_of(paper))
    files = [(file, file != path) for path in paths for file in _files(path)]
    handled = []
    for place, (path, is_bundled) in enumerate(files):
        progress(place / len(files), f"reading {count(len(files), 'file')}")
        try:
            for source in open_sources(path):
                handled.append(_take(store, source, record, is_bundled or source.bundled))
        except InputError as error:
            handled.append(Handled(path.name, "refused", str(error)))
    return Attached(handled)


def _files(path: Path) -> list[Path]:
    try:
        path.stat()
        if path.is_dir() and not (found := list(files_in(path))):
            raise InputError(f"{path}: the folder is empty. Put the full texts in it.")
        return found if path.is_dir() else [path]
    except OSError as error:
        raise unreadable(path, error) from None


def _take(store: Store, source: Source, record: int | None, is_bundled: bool) -> Handled:
    name = PurePath(source.name).name.removesuffix(".gz")
    try:
        content = content_of(source)
        known = store.documents.find(digest_of(content))
        if known and not known.is_removed:
            if record and known.paper != store.papers.paper_of(record):
                return _told(store, place(store, known.number, record), Match())
            if not known.paper:
                return _told(store, *_tried_again(store, known))
            where = f"{name}: it is in the project already, with {_named(store, known.paper)}."
            return Handled(name, "known", where, known)
        text = read_full_text(content, source.name)
    except InputError as error:
        is_stray = isinstance(error, NoFullText) and not name.lower().endswith(".pdf")
        return Handled(name, "passed over" if is_stray and is_bundled else "refused", str(error))
    match = Match(record, BY_HAND) if record else matcher(store).match(text, name)
    return _told(store, keep(store, name, content, text, match), match)


def keep(
    store: Store, name: str, content: bytes, text: FullText, match: Match, origin: str = ""
) -> Attachment:
    one = Attachment(
        digest_of(content),
        name,
        text.kind,
        len(content),
        text.pages,
        bool(text.sections),
        origin,
        now(),
    )
    with store.writing():
        earlier = store.documents.find(one.digest)
        changes = earlier.changes + 1 if earlier else int(match.by == BY_HAND)
        record = match.paper and store.papers.shown(store.papers.paper_of(match.paper))
        one = store.documents.put(replace(one, record=record, matched_by=match.by, changes=changes))
        store.documents.keep_contents(one.number, text, content)
    return one


def place(store: Store, document: int, paper: int | None) -> Attachment:
    """Give a file to a paper, or with None take it from its paper and let it wait."""
    with store.writing():
        one = store.documents.get(document)
        record = None if paper is None else store.papers.shown(store.papers.paper_of(paper))
        by = BY_HAND if record else ""
        return store.documents.put(
            replace(one, record=record, matched_by=by, changes=one.changes + 1)
        )


def remove(store: Store, document: int) -> Attachment:
    with store.writing():
        one = store.documents.get(document)
        return store.documents.put(replace(one, is_removed=True, changes=one.changes + 1))


def waiting(store: Store, offset: int = 0, size: int | None = None) -> tuple[list[Waiting], int]:
    """Give some of the files that have no paper, and the number of all."""
    loose, page = [one for one in store.documents.all() if not one.paper], []
    for one in loose[offset:][:size]:
        text = store.documents.full_text(one.number)
        match = _as_question(matcher(store).match(text, one.name))
        page.append(Waiting(one, text.title, match.why, match.candidates))
    return page, len(loose)


def match_again(store: Store) -> Attached:
    """Place the waiting files whose papers have been added since."""
    tried = [_tried_again(store, one) for one in store.documents.all() if not one.paper]
    return Attached([_told(store, one, match) for one, match in tried if one.paper])


def matcher(store: Store) -> Matcher:
    """The page sends its files one by one, so the papers are read only when they have changed."""
    revision = store.papers.revision
    if store not in _matchers or _matchers[store][0] != revision:
        _matchers[store] = revision, Matcher(store.papers)
    return _matchers[store][1]


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _tried_again(store: Store, one: Attachment) -> tuple[Attachment, Match]:
    """Its paper may have come since. One that a person has taken from its paper stays waiting."""
    match = matcher(store).match(store.documents.full_text(one.number), one.name)
    if match.paper and not one.changes:
        record = store.papers.shown(match.paper)
        return store.documents.put(replace(one, record=record, matched_by=match.by)), match
    return one, _as_question(match)


def _as_question(match: Match) -> Match:
    if not match.paper:
        return match
    return Match(candidates=(match.paper,), why=f"A paper has its {match.by}.")


def _told(store: Store, one: Attachment, match: Match) -> Handled:
    state: State = "attached" if one.paper else "doubtful" if match.candidates else "unmatched"
    said = (
        f"Attached to {_named(store, one.paper)}, by {one.matched_by}." if one.paper else match.why
    )
    message = " ".join(filter(None, [f"{one.name}:", "" if one.has_text else SCANNED, said]))
    return Handled(one.name, state, message, one)


def _named(store: Store, paper: int) -> str:
    record = store.papers.paper(paper)
    return f"paper {paper}, {shorten(record.title or record.id, 80, placeholder='…')!r}"
