"""Zotero RDF. An item's journal and notes follow it, as nodes of their own that it refers to."""

import re
from collections.abc import Iterator
from typing import Any

from pubsift.formats.cleaning import reference_managers
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.cleaning.values import clean, strip_markup
from pubsift.formats.refusals import not_papers
from pubsift.formats.streams.decoding import Text
from pubsift.formats.streams.xmlstream import Element, children_of_root, text_of
from pubsift.formats.tagged.tags import find_pmid
from pubsift.record import Record

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"


def read(text: Text, maker: RecordMaker) -> Iterator[Record]:
    if "zotero.org/namespaces" not in text.head and "purl.org/net/biblio" not in text.head:
        raise not_papers(text.name, "RDF that Zotero did not write")
    item = None
    nodes: dict[str, Element] = {}  # the journals, and the notes since the last item
    for node in children_of_root(text):
        kind = node.findtext("itemType")
        if kind not in (None, "attachment", "note") or node.tag == "Article":
            if item is not None:
                yield _record(item, nodes, maker)
            item = node
        elif node.tag not in ("Attachment", "Collection"):
            nodes[node.get(f"{_RDF}about", "")] = node
    if item is not None:
        yield _record(item, nodes, maker)


def _record(item: Element, nodes: dict[str, Element], maker: RecordMaker) -> Record:
    def linked(name: str) -> list[Element]:
        links = item.findall(name)
        found = [nodes.get(link.get(f"{_RDF}resource"), link.find("*")) for link in links]
        return [node for node in found if node is not None]

    def texts(path: str, *among: Element) -> list[str]:
        found = (element for node in among or [item] for element in node.iterfind(path))
        return list(filter(None, (clean(text_of(element)) for element in found)))

    def first(path: str, *among: Element) -> str:
        return next(iter(texts(path, *among)), "")

    containers = linked("isPartOf")
    identifiers = texts("identifier", item, *containers)

    def identifier(kind: str) -> str:
        return next((v.removeprefix(kind) for v in identifiers if v.startswith(kind)), "")

    remarks = list(filter(None, map(clean, item.findtext("description", "").split("\n"))))
    notes = [clean(strip_markup(text_of(note))) for note in linked("isReferencedBy")]
    url = first("identifier/URI")
    known: dict[str, Any] = {
        "pmid": first("PMID") or find_pmid([], [], remarks, [url]),
        "doi": identifier("DOI ") or next((r for r in remarks if r.startswith("DOI: ")), ""),
        "title": strip_markup(first("title")),
        "abstract": strip_markup(first("abstract")),
        "authors": [_name(person) for person in item.iterfind("authors//Person")],
        "journal": first("title", *containers) if containers else "",
        "year": first("date"),
        "volume": first("volume", item, *containers),
        "issue": first("number", item, *containers),
        "pages": first("pages"),
        "pmcid": first("PMCID") or "".join(re.findall(r"PMCID: (PMC\d+)", " ".join(remarks))[:1]),
        "keywords": texts("subject"),
        "language": first("language"),
    }
    extra = {
        "url": url,
        "issn": identifier("ISSN "),
        "publisher": first("publisher//name"),
        "editors": [_name(person) for person in item.iterfind("editors//Person")],
        "notes": remarks + notes,
        "item_type": first("itemType"),
    }
    reference_managers.unpack(known, extra)
    return maker.make(known, extra, item.sourceline or 0)


def _name(person: Element) -> str:
    parts = [person.findtext(name) for name in ("surname", "givenName", "givenname")]
    return ", ".join(filter(None, map(clean, parts)))
