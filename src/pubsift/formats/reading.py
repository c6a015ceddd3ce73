"""Tells a file's format from its content, and streams its records."""

import logging
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from pubsift.errors import InputError
from pubsift.formats import bioc, delimited, jsonl, pubmed_xml
from pubsift.formats.containers import Source, open_sources
from pubsift.formats.decoding import Text
from pubsift.formats.fields import ReadOptions, RecordMaker
from pubsift.formats.xmlstream import root_name
from pubsift.record import Record
from pubsift.wording import some

log = logging.getLogger(__name__)

Reader = Callable[[Text, RecordMaker], Iterator[Record]]

_FORMATS = "BioC, PubMed XML, JSON Lines, CSV or TSV"
_XML_READERS: dict[str, Reader] = {"collection": bioc.read_xml} | dict.fromkeys(
    pubmed_xml.ROOTS, pubmed_xml.read
)
_JSON = re.compile(r'(?:\s*//[^\n]*\n)*\s*(?:\{\s*["}]|\[\s*[{\]\[])')


class _NotPapers(InputError):
    """A file in no format that we read. Within an archive it is passed over."""


def read_path(path: Path, options: ReadOptions) -> Iterator[Record]:
    found, passed_over = False, []
    for source in open_sources(path):
        try:
            for record in _read_source(source, options):
                found = True
                yield record
        except _NotPapers as error:
            if not source.bundled:
                raise
            passed_over.append((source.name, error))
    if not found:
        if len(passed_over) == 1:
            raise passed_over[0][1]
        raise InputError(f"{path}: it holds no papers. Check the export, and make it again.")
    if passed_over:
        log.warning("Passed over, as not papers: %s.", some([name for name, _ in passed_over]))


def _read_source(source: Source, options: ReadOptions) -> Iterator[Record]:
    text = Text(source, options.encoding)
    maker = RecordMaker(source.name, options)
    for record in _detect(text, options)(text, maker):
        text.record_ended()
        yield record
    maker.finish()


def _detect(text: Text, options: ReadOptions) -> Reader:
    head = text.head.lstrip()
    if not head:
        raise _NotPapers(f"{text.name}: the file is empty. Check the export, and make it again.")
    if head.startswith("<"):
        root = root_name(head)
        if root in _XML_READERS:
            return _XML_READERS[root]
        if root.lower() in ("html", "head", "body", "div"):
            raise _NotPapers(
                f"{text.name}: this is a web page (HTML), as a failed download leaves. "
                "Download the file again."
            )
        raise _NotPapers(f"{text.name}: XML of an unknown kind, <{root}>. Export {_FORMATS}.")
    if _JSON.match(head):
        return jsonl.read
    if delimited.layout(text.head, options):
        return delimited.read
    if head.count("\0") > 2 or head.startswith("%PDF"):
        raise _NotPapers(f"{text.name}: this is not a text file. Export {_FORMATS}.")
    cells = [repr(cell[:30]) for cell in delimited.first_cells(head)]
    raise _NotPapers(
        f"{text.name}: no known format, and no column named title, abstract or pmid; it starts "
        f"with {some(cells, 8)}. Name your columns with --title-column and --abstract-column, "
        f"or export {_FORMATS}."
    )
