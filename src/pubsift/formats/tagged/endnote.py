"""EndNote's own exports: XML, and the tagged text of .enw files."""

import re
from collections.abc import Iterator
from typing import Any

from pubsift.formats.cleaning import reference_managers
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.cleaning.values import exponent_sign
from pubsift.formats.streams.decoding import Text
from pubsift.formats.streams.xmlstream import Element, elements, text_of
from pubsift.formats.tagged.tags import Tags, find_pmid
from pubsift.record import Record

ROOTS = ("xml", "records")
MARK = re.compile(r"^%(?:0 [A-Z]|[TA] \S.*\n+%\w )", re.MULTILINE)

_LINE = re.compile(r"%(\S)(?: (.*))?", re.DOTALL)
# The tagged format's letters, under the names that the XML gives those fields.
_LETTERS = {
    "0": "ref-type",
    "A": "author",
    "B": "secondary-title",
    "D": "year",
    "F": "label",
    "G": "language",
    "I": "publisher",
    "J": "full-title",
    "K": "keyword",
    "M": "accession-num",
    "N": "number",
    "P": "pages",
    "R": "electronic-resource-num",
    "T": "title",
    "U": "url",
    "V": "volume",
    "W": "remote-database-provider",
    "X": "abstract",
    "Z": "notes",
    "2": "custom2",
    "8": "date",
    "+": "auth-address",
    "@": "isbn",
    "~": "remote-database-name",
    "!": "short-title",
}
_NAMES = {"isbn": "issn", "auth-address": "address"} | {n: n for n in ("url", "publisher", "notes")}
_BOOKKEEPING = ("database", "source-app", "foreign-keys")


def read_tagged(text: Text, maker: RecordMaker) -> Iterator[Record]:
    tags, start, opening, after_gap = Tags(), 0, "", False
    for number, line in enumerate(text.lines(), start=1):
        if found := _LINE.fullmatch(line.strip()):
            tag = _LETTERS.get(found[1], found[1])
            # A blank line may also stand within a record, so it ends one only before a field
            # that can open one.
            opens = tag in ("ref-type", "title") and tag in tags
            if after_gap and tag in ("ref-type", "title", "author") and "title" in tags:
                opens |= tag == "ref-type" or line.startswith(opening)
            if opens:
                yield record(tags, start, maker)
                tags = Tags()
            if not tags:
                start, opening = number, line[:2]
            tags.add(tag, found[2] or "")
        elif tags:
            tags.continue_with(line)
        after_gap = not line.strip()
    if tags:
        yield record(tags, start, maker)


def read_xml(text: Text, maker: RecordMaker) -> Iterator[Record]:
    for element in elements(text, ["record"]):
        tags = Tags()
        _collect(element, tags)
        yield record(tags, element.sourceline or 0, maker)


def _collect(parent: Element, tags: Tags) -> None:
    for element in parent.iterchildren("*"):
        if element.tag in _BOOKKEEPING:
            continue
        if any(child.tag != "style" for child in element.iterchildren("*")) and element.tag not in (
            "title",
            "abstract",
        ):
            _collect(element, tags)
        elif element.tag == "author" and parent.tag != "authors":
            tags.add(parent.tag, text_of(element))  # editors and the like
        else:
            value = element.get("name") if element.tag == "ref-type" else None
            tags.add(element.tag, value or _styled_text(element))


def _styled_text(element: Element) -> str:
    for style in element.iterfind("style[@face]"):
        if "superscript" in style.get("face") and (before := style.getprevious()) is not None:
            style.text = exponent_sign(text_of(before), text_of(style)) + (style.text or "")
    return text_of(element)


def record(tags: Tags, line: int, maker: RecordMaker) -> Record:
    if tags.holds_several("title", "author", "year"):
        raise maker.several_in_one(line)
    databases = tags.peek("remote-database-provider", "remote-database-name")
    has_pmcid = "".join(tags.peek("custom2")).startswith("PMC")
    from_pubmed = [*databases, "PubMed" if has_pmcid else ""]
    known: dict[str, Any] = {
        "id": tags.first("rec-number"),
        "pmid": find_pmid(
            tags.peek("accession-num"), from_pubmed, tags.peek("notes"), tags.peek("url")
        ),
        "doi": tags.first("electronic-resource-num"),
        "title": tags.first("title"),
        "abstract": tags.take("abstract"),
        "authors": tags.take_lines("author"),
        "journal": tags.first("secondary-title", "full-title"),
        "year": tags.first("year"),
        "volume": tags.first("volume"),
        "issue": tags.first("number"),
        "pages": tags.first("pages"),
        "pmcid": tags.first("custom2") if has_pmcid else "",
        "keywords": tags.take_lines("keyword"),
        "language": tags.first("language"),
    }
    extra = tags.rest("endnote_", _NAMES)
    reference_managers.unpack(known, extra)
    return maker.make(known, extra, line)
