"""Tells a file's format from its content."""

import re
from collections.abc import Callable, Iterator

from pubsift.errors import InputError
from pubsift.formats.cleaning.columns import ReadOptions
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.plain import identifiers, pubtator
from pubsift.formats.streams.decoding import Text
from pubsift.formats.streams.xmlstream import root_name
from pubsift.formats.structured import bibtex, bioc, jsonl, pubmed_xml
from pubsift.formats.tables import delimited
from pubsift.formats.tagged import endnote, medline, ris, wos
from pubsift.record import Record
from pubsift.wording import some

Reader = Callable[[Text, RecordMaker], Iterator[Record]]

_REMEDY = "Export RIS, MEDLINE, BibTeX, CSV or XLSX."
_XML_READERS: dict[str, Reader] = {
    "collection": bioc.read_xml,
    **dict.fromkeys(pubmed_xml.ROOTS, pubmed_xml.read),
    **dict.fromkeys(endnote.ROOTS, endnote.read_xml),
}
_JSON = re.compile(r'(?://[^\n]*\n\s*)*(?:\{\s*["}]|\[\s*[{\]\[])')
# Each has the pattern of a line that gives its format away.
_LINE_READERS: list[tuple[re.Pattern[str], Reader]] = [
    (medline.MARK, medline.read),
    (ris.MARK, ris.read),
    (wos.MARK, wos.read),
    (endnote.MARK, endnote.read_tagged),
    (pubtator.MARK, pubtator.read),
    (bibtex.MARK, bibtex.read),
]


class NotPapers(InputError):
    """A file in no format that we read. Within a folder or an archive it is passed over."""


def reader_for(text: Text, options: ReadOptions) -> Reader:
    def refuse(problem: str) -> NotPapers:
        return NotPapers(f"{text.name}: {problem}")

    head = text.head.lstrip()
    if not head:
        raise refuse("the file is empty. Check the export, and make it again.")
    if text.start.startswith(b"\xd0\xcf\x11\xe0"):
        raise refuse("this is an old Excel or Word file. Save it as .xlsx or as CSV.")
    if head.startswith(("%PDF", "{\\rtf")) or head[:2000].count("\0") > 5:
        raise refuse(f"this is not a text file of papers. {_REMEDY}")
    if head.startswith("<") and (root := root_name(head[:100_000])):
        if root in _XML_READERS:
            return _XML_READERS[root]
        if root.lower() in ("html", "head", "body", "div", "title", "h1", "meta"):
            raise refuse(
                "this is a web page (HTML), as a failed download leaves. Download it again."
            )
        if head.startswith(("<?xml", "<!", f"<{root}")):
            raise refuse(f"XML of an unknown kind, <{root}>. {_REMEDY}")
    if _JSON.match(head):
        return jsonl.read

    # The first sign wins: a cell may quote a RIS record, and a RIS file may start with a banner.
    signs = [
        (text.head.count("\n", 0, found.start()), reader)
        for mark, reader in _LINE_READERS
        if (found := mark.search(text.head))
    ]
    table = delimited.layout(text.head, options)
    if table and (table.known_columns > 1 or not signs):
        signs.append((table.lines_above, delimited.read))
    if signs:
        return min(signs, key=lambda sign: sign[0])[1]
    if identifiers.is_list(head):
        return identifiers.read
    cells = [repr(cell[:30]) for cell in delimited.first_cells(head)]
    raise refuse(
        f"no known format, and no column named title, abstract or pmid; it starts with "
        f"{some(cells, 8)}. Name your columns with --title-column and --abstract-column, "
        "or export another format."
    )
