"""Streams the children of an XML file's root with pugixml, which parses 5 times as fast as lxml.

It expands no entity and fetches nothing. It can't stream, so it is given runs of whole children.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from pugixml import pugi

from pubsift.errors import InputError
from pubsift.formats.streams.decoding import Text
from pubsift.formats.streams.xmlstream import DECLARATION, broken, entities_refused, qualified_root

Node: TypeAlias = pugi.XMLNode

_OPTIONS = pugi.PARSE_DEFAULT | pugi.PARSE_WS_PCDATA  # a space between two tags may part words
_ZERO = re.compile(rb"&#x?0+;")  # at which pugixml would silently end the text


class Place(NamedTuple):
    line: int
    document: pugi.XMLDocument  # a node may be used only while this is held


def text_at(path: str) -> Callable[[Node], str]:
    """Make a function that gives all the text of the first match, that in inline markup too."""
    text: Callable[[Node], str] = pugi.XPathQuery(path).evaluate_string
    return text


def texts_at(path: str) -> Callable[[Node], list[str]]:
    """Make a function that gives the text of each match."""
    select, whole = pugi.XPathQuery(path).evaluate_node_set, text_at(".")

    def texts(node: Node) -> list[str]:
        matches = select(node)
        return [whole(matches[place]) for place in range(len(matches))]

    return texts


def children(parent: Node, name: str) -> list[Node]:
    """pugixml's own iterators end by an exception of C++, which takes longer than all the rest."""
    found, child = [], parent.child(name)
    while child:
        found.append(child)
        child = child.next_sibling(name)
    return found


def no_character(name: str, line: int) -> InputError:
    return broken(name, line, "a reference to no character")


def entries(text: Text, tags: Sequence[str]) -> Iterator[tuple[Node, Place]]:
    """Give each element with one of these names."""
    root = qualified_root(text.head[:100_000])
    prefix = root.rpartition(":")[0]
    strip = re.compile(rf"(?<=[</]){re.escape(prefix)}:") if prefix else None
    opening, closing = (f"<{end}{root.rpartition(':')[2]}>".encode() for end in ("", "/"))
    ends, line = [f"</{tag}>".encode() for tag in tags], 1
    document, waiting, is_first = pugi.XMLDocument(), b"", True

    def parsed(run: bytes) -> pugi.XMLParseResult:
        if is_first and (place := run.partition(ends[0])[0].find(b"<!ENTITY")) >= 0:
            raise entities_refused(text, run.count(b"\n", 0, place) + 1)
        if (b"#0" in run or b"#x0" in run) and (zero := _ZERO.search(run)):
            raise no_character(text.name, line + run.count(b"\n", 0, zero.start()))
        return document.load_buffer(run, len(run), _OPTIONS, pugi.ENCODING_UTF8)

    def found(run: bytes) -> Iterator[tuple[Node, Place]]:
        nonlocal line
        node, done = document.first_child(), 0
        while node:
            if node.name() in tags:
                line += run.count(b"\n", done, done := node.offset_debug())
                text.record_ended()
                yield node, Place(line, document)
            elif node.first_child():
                node = node.first_child()
                continue
            while not node.next_sibling() and node.parent():
                node = node.parent()
            node = node.next_sibling()
        line += run.count(b"\n", done)

    for number, block in enumerate(text.blocks()):
        block = block if number else DECLARATION.sub(r"\1", block)
        waiting += block.encode()
        if strip:
            waiting = strip.sub("", waiting.decode()).encode()
        last = next((end for end in ends if end in waiting), None)
        if last and last != closing:
            cut = waiting.rindex(last) + len(last)
            # This fails on a fault, but also if the cut lies in a comment: the rest will tell.
            if parsed(run := waiting[:cut] + closing):
                yield from found(run)
                document, waiting, is_first = pugi.XMLDocument(), opening + waiting[cut:], False
            elif len(waiting) > 4 << 20:
                break
    if not (result := parsed(waiting)):
        raise broken(text.name, line + waiting.count(b"\n", 0, result.offset), result.description())
    yield from found(waiting)
