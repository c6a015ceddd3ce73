"""Tells a file's format from its content."""

import re
from collections.abc import Callable, Iterator

from pubsift.formats import refusals
from pubsift.formats.cleaning.columns import ReadOptions
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.documents import jats, papers
from pubsift.formats.plain import identifiers, pubmed_text, pubtator, scopus_text
from pubsift.formats.streams.decoding import Text
from pubsift.formats.streams.xmlstream import root_name
from pubsift.formats.structured import bibtex, bioc, jsonl, pubmed_xml, registers, zotero_rdf
from pubsift.formats.tables import delimited
from pubsift.formats.tagged import endnote, medline, ris
from pubsift.formats.tagged.dialects import DIALECTS
from pubsift.record import Record

Reader = Callable[[Text, RecordMaker], Iterator[Record]]

_XML_READERS: dict[str, Reader] = {
    "collection": bioc.read_xml,
    **dict.fromkeys(pubmed_xml.ROOTS, pubmed_xml.read),
    **dict.fromkeys(endnote.ROOTS, endnote.read_xml),
    **dict.fromkeys(registers.TRIAL_TAGS, registers.read_xml),
    **dict.fromkeys(jats.ROOTS, papers.read_jats),
    "RDF": zotero_rdf.read,
}
_JSON = re.compile(r'(?://[^\n]*\n\s*)*(?:\{\s*["}]|\[\s*[{\]\[])')
# Each has the pattern of a line that gives its format away.
_LINE_READERS: list[tuple[re.Pattern[str], Reader]] = [
    (medline.MARK, medline.read),
    (ris.MARK, ris.read),
    (endnote.MARK, endnote.read_tagged),
    (pubtator.MARK, pubtator.read),
    (bibtex.MARK, bibtex.read),
    (pubmed_text.SUMMARY_MARK, pubmed_text.read_summaries),
    (pubmed_text.ABSTRACT_MARK, pubmed_text.read_abstracts),
    (scopus_text.MARK, scopus_text.read),
    *((re.compile(dialect.mark, re.MULTILINE), dialect.read) for dialect in DIALECTS),
]


def reader_for(text: Text, options: ReadOptions) -> Reader:
    refusals.refuse_if_not_text(text)
    head = text.head.lstrip()
    if head.startswith("<") and (root := root_name(head[:100_000])):
        if root in _XML_READERS:
            return _XML_READERS[root]
        if refusals.is_web_page(root) or head.startswith(("<?xml", "<!", f"<{root}")):
            raise refusals.unknown_xml(text.name, root)
    if _JSON.match(head):
        return jsonl.read

    # The first sign wins: a cell may quote a RIS record, and a RIS file may start with a banner.
    signs = [
        (text.head.count("\n", 0, found.start()), reader)
        for mark, reader in _LINE_READERS
        if (found := mark.search(text.head))
    ]
    table = delimited.layout(text.head, options)
    if table and table.known_columns > 1:
        signs.append((table.lines_above, delimited.read))
    if signs:
        return min(signs, key=lambda sign: sign[0])[1]
    if table:
        return delimited.read
    if identifiers.is_list(head):
        return identifiers.read
    if columns := delimited.unknown_columns(head):
        raise refusals.unknown_table(text.name, list(map(text.readable, columns)))
    raise refusals.unknown_text(text)
