"""Streams the records of a file, a folder or an archive."""

import logging
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from pubsift.errors import InputError
from pubsift.formats.cleaning.columns import ReadOptions
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.databases import asreview, endnote_library, sqlite
from pubsift.formats.detection import reader_for
from pubsift.formats.documents.papers import is_pdf, read_pdf
from pubsift.formats.refusals import NotPapers as NotPapers
from pubsift.formats.refusals import Unreadable, unread_document
from pubsift.formats.streams.containers import Package, Source, open_sources
from pubsift.formats.streams.decoding import Text
from pubsift.formats.structured import pubmed_xml
from pubsift.formats.tables import workbooks
from pubsift.record import Record
from pubsift.wording import some

log = logging.getLogger(__name__)

T = TypeVar("T")


def read_path(path: Path, options: ReadOptions) -> Iterator[tuple[str, Record]]:
    """Give each record with the name of its file, which may lie within `path`."""
    found, passed_over = False, []
    for source in open_sources(path):
        try:
            for record in read_source(source, options):
                found = True
                yield source.name, record
        except NotPapers as error:
            if not source.bundled:
                raise
            passed_over.append((source.name, error))
    if not found:
        if len(passed_over) == 1:
            raise passed_over[0][1]
        if passed_over:
            names = some([name for name, _ in passed_over])
            raise InputError(f"{path}: it holds no papers, only other files: {names}.")
        raise InputError(f"{path}: it holds no papers. Check the export, and make it again.")
    for _, cause in passed_over:
        if isinstance(cause, Unreadable):
            log.warning("Passed over %s", cause)
    if others := [name for name, cause in passed_over if not isinstance(cause, Unreadable)]:
        log.warning("Passed over, as not papers: %s.", some(others))


def read_source(source: Source, options: ReadOptions) -> Iterator[Record]:
    return read_with(source, options, pubmed_xml.read)


def read_with(
    source: Source, options: ReadOptions, for_pubmed_xml: Callable[[Text, RecordMaker], Iterator[T]]
) -> Iterator[Record | T]:
    """A scan has its own way with PubMed's XML, which gives deletions too."""
    maker = RecordMaker(source.name, options)
    start = source.stream.peek(16)[:16] if not source.package else b""
    if source.package:
        yield from _read_package(source.package, maker)
    elif start.startswith(workbooks.XLS_SIGNATURE):
        yield from workbooks.read_xls(source.stream, maker)
    elif start == sqlite.SIGNATURE:
        yield from endnote_library.read(source.stream, maker)
    elif is_pdf(source):
        yield from read_pdf(source, maker)
    else:
        text = Text(source, options.encoding)
        reader = reader_for(text, options)
        for record in (for_pubmed_xml if reader is pubmed_xml.read else reader)(text, maker):
            text.record_ended()
            yield record
    maker.finish()
    maker.warn_if_untitled()


def _read_package(package: Package, maker: RecordMaker) -> Iterator[Record]:
    if package.kind == "workbook":
        return workbooks.read_xlsx(package.file, maker)
    if package.kind == "ASReview project":
        return asreview.read(package, maker, read_source)
    if package.kind == "EndNote library":
        return endnote_library.read_package(package, maker)
    raise unread_document(maker.name, package.kind)
