"""Streams the records of an XML file as slices of its text, and finds elements within a slice.

lxml checks that the whole file is well formed, but builds no tree: that would take three times as
long, and a scan needs three of a record's 150 elements. In well-formed XML without comments and
CDATA every "<" opens a tag, so an element that never holds its own kind can be found by its name.
"""

import html
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from lxml import etree

from pubsift.formats.cleaning.values import mark_exponents
from pubsift.formats.streams.decoding import Text
from pubsift.formats.streams.xmlstream import fed_to, qualified_root

_ATTRIBUTES = r"""[^>"'/]*(?:(?:"[^"]*"|'[^']*')[^>"'/]*)*"""
_TAG = re.compile(rf"<\?.*?\?>|</?{_ATTRIBUTES}/?>", re.DOTALL)
_PROLOG = re.compile(r"<\?xml\s[^<>]*>|<!DOCTYPE[^<>\[]*(?:\[\s*\]\s*)?>")
_UNPARSED = re.compile(r"<!--.*?(-->|\Z)|<!\[CDATA\[(.*?)(\]\]>|\Z)", re.DOTALL)


class Slice(NamedTuple):
    tag: str
    xml: str
    line: int


class _NoTree:
    def close(self) -> None:
        pass


def slices(text: Text, tags: Sequence[str]) -> Iterator[Slice]:
    """Give each element with one of these names."""
    checker = etree.XMLParser(target=_NoTree(), resolve_entities=False, no_network=True)
    prefix = qualified_root(text.head[:100_000]).rpartition(":")[0]
    opening = re.compile(rf"<({'|'.join(tags)})(?=[\s>]){_ATTRIBUTES}>")
    waiting, line = "", 1
    for block in fed_to(checker, _as_one_document(text), text):
        xml, unfinished = _without_comments(waiting + block)
        if prefix:
            xml = xml.replace(f"<{prefix}:", "<").replace(f"</{prefix}:", "</")
        done = counted = 0
        while (found := opening.search(xml, done)) and (
            end := xml.find(f"</{found[1]}", found.end())
        ) >= 0:
            line += xml.count("\n", counted, found.start())
            counted, done = found.start(), end
            text.record_ended()
            yield Slice(found[1], xml[found.end() : end], line)
        line += xml.count("\n", counted, done)
        waiting = xml[done:] + unfinished


def _as_one_document(text: Text) -> Iterator[str]:
    """Scripts join the replies of a service in one file, each with its own prolog and root."""
    yield '<!DOCTYPE end-of-file SYSTEM "unread"><end-of-file>'  # the name shows in lxml's messages
    held = ""
    for block in text.blocks():
        cut = block.rfind(">") + 1
        block, held = (held + block[:cut], block[cut:]) if cut else ("", held + block)
        if _has_tag(block, "?") or _has_tag(block, "!"):
            block = _PROLOG.sub(lambda found: "\n" * found[0].count("\n"), block)
        yield block
    yield held + "</end-of-file>"


def _has_tag(xml: str, sign: str) -> bool:
    """Look for "<" and this sign. One rare character is found ten times as fast as the two."""
    place = xml.find(sign)
    while place >= 0 and xml[place - 1] != "<":
        place = xml.find(sign, place + 1)
    return place >= 0


def _without_comments(xml: str) -> tuple[str, str]:
    """Drop comments, and escape CDATA. One that is still open is given apart."""
    if not _has_tag(xml, "!"):
        return xml, ""
    parts, done = [], 0
    for found in _UNPARSED.finditer(xml):
        parts.append(xml[done : found.start()])
        if not (found[1] or found[3]):
            return "".join(parts), found[0]
        parts.append(html.escape(found[2]) if found[3] else "\n" * found[0].count("\n"))
        done = found.end()
    return "".join([*parts, xml[done:]]), ""


@cache
def _element(tag: str) -> re.Pattern[str]:
    content = rf"[^<]*(?:<(?!/{tag}[\s>])[^<]*)*"
    return re.compile(rf"<{tag}(?=[\s>/])({_ATTRIBUTES})(?:/>|>({content}))")


def every(xml: str, tag: str) -> list[tuple[str, str]]:
    """Give the attributes and the content of each element with this name."""
    start = xml.find("<" + tag)
    return _element(tag).findall(xml, start) if start >= 0 else []


def first(xml: str, tag: str) -> tuple[str, str]:
    start = xml.find("<" + tag)
    found = _element(tag).search(xml, start) if start >= 0 else None
    return (found[1], found[2] or "") if found else ("", "")


def within(xml: str, tag: str) -> str:
    return first(xml, tag)[1]


def text_in(xml: str, tag: str) -> str:
    return as_plain(first(xml, tag)[1])


def as_plain(content: str) -> str:
    """Give all the text of an element's content, that within inline markup too."""
    if "<" in content:
        content = _TAG.sub("", mark_exponents(content))
    return html.unescape(content).strip()


def attribute(attributes: str, name: str) -> str:
    if name not in attributes:
        return ""
    found = _attribute(name).search(attributes)
    return html.unescape(found[1][1:-1]) if found else ""


@cache
def _attribute(name: str) -> re.Pattern[str]:
    return re.compile(rf"""\s{name}\s*=\s*("[^"]*"|'[^']*')""")
