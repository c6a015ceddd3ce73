"""Papers that come with a body, and leave with one. A project keeps it as an attached file."""

import io
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath

from pubsift.errors import InputError
from pubsift.formats.cleaning.columns import NO_COLUMN, ReadOptions
from pubsift.formats.documents.body import body_of
from pubsift.formats.documents.full_text import FullText, PassageKind
from pubsift.formats.documents.papers import is_full_text, is_rereadable
from pubsift.formats.documents.reading import content_of, read_full_text
from pubsift.formats.reading import read_source
from pubsift.formats.streams.containers import Source, open_sources
from pubsift.formats.structured import bioc
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.review import importing
from pubsift.review.documents import attaching
from pubsift.review.documents.matching import Match
from pubsift.review.importing import Added
from pubsift.review.placing import Batch, placing
from pubsift.review.store import Store
from pubsift.sections import CAPTION, OTHER, TABLE, Section

_File = tuple[str, bytes, FullText]  # its name, its content, and what it says
_PASSAGE_KINDS: dict[str, PassageKind] = {CAPTION: "caption", TABLE: "table"}


def add(
    store: Store, batches: Sequence[Batch], paths: Sequence[Path], progress: Progress, whose: str
) -> tuple[Added, int]:
    """Add papers, and attach each body: as its own file among `paths`, or else as BioC.

    Also give the number of files that were attached.
    """
    bare = [replace(b, records=[replace(r, body=[]) for r in b.records]) for b in batches]
    with placing(store, bare, progress) as plan:
        added = importing.write(store, plan, whose)
    waiting = defaultdict[tuple[Section, ...], list[tuple[int, Record]]](list)
    for batch, placed in zip(batches, plan.placed, strict=True):
        for record, number in zip(batch.records, placed.numbers, strict=True):
            if record.body:
                waiting[tuple(record.body)].append((number, record))
    attached = 0
    for name, content, text in _originals(paths) if waiting else ():
        body = _body_of_bioc(name, content) if text.kind == "bioc" else body_of(text)
        if alike := waiting.get(tuple(body)):
            alike.remove(own := max(alike, key=lambda one: one[1].title == text.title))
            attached += _attach(store, own[0], (name, content, text))
    for number, record in itertools.chain.from_iterable(waiting.values()):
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
    documents = store.documents
    first = {one.paper: one for one in reversed(documents.all()) if one.has_text}
    for number, record in papers:
        if not (file := first.get(number)):
            yield record
        elif file.kind == "bioc":
            yield replace(record, body=_body_of_bioc(file.name, documents.content(file.number)))
        else:
            yield replace(record, body=body_of(documents.full_text(file.number)))


def _body_of_bioc(name: str, content: bytes) -> list[Section]:
    """It names each passage's kind of section, which the text that is kept for reading lacks."""
    source = Source(name, io.BufferedReader(io.BytesIO(content)))
    return next(read_source(source, ReadOptions(label_column=NO_COLUMN))).body


def _originals(paths: Sequence[Path]) -> Iterator[_File]:
    for path in paths:
        for source in open_sources(path) if is_rereadable(path) else ():
            with suppress(InputError):  # such as a file of several articles
                if is_full_text(source):
                    name, content = PurePath(source.name).name, content_of(source)
                    yield name.removesuffix(".gz"), content, read_full_text(content, name)


def _as_bioc(record: Record) -> _File:
    own = Record(id=record.id, title=record.title, abstract=record.abstract, body=record.body)
    bioc.write_json([own], out := io.StringIO())
    text = FullText("bioc", record.title, record.doi or "", record.pmid or "", record.pmcid)
    for section in [Section(OTHER, "Abstract", record.abstract), *record.body]:
        if section.text:
            text.open_section(section.label)
        for part in [section.text] if section.kind == TABLE else section.text.split("\n"):
            text.add(part, _PASSAGE_KINDS.get(section.kind, "text"))
    name = re.sub(r"[^\w.-]+", "_", record.id)[:150] + ".json"
    return name, out.getvalue().encode(errors="replace"), text


def _attach(store: Store, number: int, file: _File) -> bool:
    """A file that the project has, or that somebody removed from it, stays as it is."""
    name, content, text = file
    known = store.documents.find(attaching.digest_of(content))
    if known and (known.paper or known.changes):
        return False
    by = "DOI" if text.doi else "PMID" if text.pmid else "title"
    attaching.keep(store, name, content, text, Match(number, by))
    return True
