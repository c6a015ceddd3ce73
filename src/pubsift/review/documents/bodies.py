"""Papers that come with a body, and leave with one. A project keeps it as an attached file."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath

from pubsift.errors import InputError
from pubsift.formats.documents.body import body_of
from pubsift.formats.documents.full_text import FullText
from pubsift.formats.documents.papers import is_full_text, is_rereadable
from pubsift.formats.documents.reading import content_of, read_full_text
from pubsift.formats.streams.containers import open_sources
from pubsift.formats.structured import bioc
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.review import importing
from pubsift.review.documents import attaching
from pubsift.review.documents.matching import Match
from pubsift.review.importing import Added
from pubsift.review.placing import Batch, placing
from pubsift.review.store import Store

_File = tuple[str, bytes, FullText]  # its name, its content, and what it says


def add(
    store: Store, batches: Sequence[Batch], paths: Sequence[Path], progress: Progress, whose: str
) -> tuple[Added, int]:
    """Add papers, and attach each body: as its own file among `paths`, or else as BioC.

    Also give the number of files that were attached.
    """
    bare = [replace(b, records=[replace(r, body=[]) for r in b.records]) for b in batches]
    with placing(store, bare, progress) as plan:
        added = importing.write(store, plan, whose)
    waiting = {
        tuple(record.body): (number, record)
        for batch, placed in zip(batches, plan.placed, strict=True)
        for record, number in zip(batch.records, placed.numbers, strict=True)
        if record.body
    }
    attached = 0
    for file in _originals(paths) if waiting else ():
        if own := waiting.pop(tuple(body_of(file[2])), None):
            attached += _attach(store, own[0], file)
    for number, record in waiting.values():
        if not store.documents.of_paper(store.papers.paper_of(number)):
            attached += _attach(store, number, _as_bioc(record))
    return added, attached


def source_of(file: str, record: Record) -> str:
    """The articles in one folder are one source, not one each."""
    path = PurePath(file)
    is_article = record.extra.get("file") == path.name.removesuffix(".gz")
    return (path.parent.name or "full texts") if is_article else path.name


def with_bodies(store: Store, papers: Iterable[tuple[int, Record]]) -> Iterator[Record]:
    """Give each paper with the body of its first file that has any text."""
    first = {one.paper: one.number for one in reversed(store.documents.all()) if one.has_text}
    for number, record in papers:
        if number in first:
            record = replace(record, body=body_of(store.documents.full_text(first[number])))
        yield record


def _originals(paths: Sequence[Path]) -> Iterator[_File]:
    for path in paths:
        for source in open_sources(path) if is_rereadable(path) else ():
            with suppress(InputError):  # such as a file of several articles
                if is_full_text(source):
                    name, content = PurePath(source.name).name, content_of(source)
                    yield name.removesuffix(".gz"), content, read_full_text(content, name)


def _as_bioc(record: Record) -> _File:
    own = Record(id=record.id, title=record.title or record.id, abstract=record.abstract)
    bioc.write_json([replace(own, body=record.body)], out := io.StringIO())
    name = re.sub(r"[^\w.-]+", "_", record.id)[:150] + ".json"
    content = out.getvalue().encode(errors="replace")
    return name, content, read_full_text(content, name)


def _attach(store: Store, number: int, file: _File) -> bool:
    """A file that the project has, or that somebody removed from it, stays as it is."""
    name, content, text = file
    known = store.documents.find(attaching.digest_of(content))
    if known and (known.paper or known.changes):
        return False
    by = "DOI" if text.doi else "PMID" if text.pmid else "title"
    attaching.keep(store, name, content, text, Match(number, by))
    return True
