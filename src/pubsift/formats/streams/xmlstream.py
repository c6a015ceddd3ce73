"""Streams the record elements of an XML file. No entity is expanded and nothing is fetched."""

import re
from collections.abc import Collection, Iterator
from typing import TypeAlias

from lxml import etree

from pubsift.errors import InputError
from pubsift.formats.streams.decoding import Text

Element: TypeAlias = etree._Element

_ROOT = re.compile(r"<([A-Za-z_][\w.:-]*)")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_DECLARATION = re.compile(r"\A(\s*)<\?xml\s[^>]*>")


def qualified_root(head: str) -> str:
    found = _ROOT.search(_COMMENT.sub("", head))
    return found[1] if found else ""


def root_name(head: str) -> str:
    return qualified_root(head).rpartition(":")[2]


def elements(
    text: Text, tags: Collection[str], blocks: Iterator[str] | None = None
) -> Iterator[Element]:
    """Give each element with one of these names. It is emptied once the next is asked for.

    `blocks` stand in for the text's own, where a source's XML needs mending.
    """
    for element in _finished(text, tags, blocks or text.blocks()):
        if element.tag.startswith("{"):
            _drop_namespaces(element)
        text.record_ended()
        yield element
        _forget(element)


def children_of_root(text: Text) -> Iterator[Element]:
    """Give each of them whole. It stays in memory only as long as the caller holds it."""
    for element in _finished(text, ["*"], text.blocks()):
        if (parent := element.getparent()) is not None and parent.getparent() is None:
            _drop_namespaces(element)
            text.record_ended()
            del parent[: parent.index(element)]
            yield element


def _finished(text: Text, tags: Collection[str], blocks: Iterator[str]) -> Iterator[Element]:
    parser = etree.XMLPullParser(
        events=("end",),
        tag=[f"{{*}}{tag}" for tag in tags],
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    checked = False
    for _ in fed_to(parser, blocks, text):
        for _, element in parser.read_events():
            if not checked:
                checked, dtd = True, element.getroottree().docinfo.internalDTD
                if dtd is not None and dtd.entities():
                    raise _entities_refused(text, None)
            yield element


def fed_to(parser: etree.XMLParser, blocks: Iterator[str], text: Text) -> Iterator[str]:
    """Give each block of the text once the parser has accepted it."""
    if (place := text.head.find("<!ENTITY")) >= 0:
        raise _entities_refused(text, text.head.count("\n", 0, place) + 1)
    try:
        for number, block in enumerate(blocks):
            # The text is already decoded, so what the declaration says of it no longer holds.
            parser.feed((block if number else _DECLARATION.sub(r"\1", block)).encode())
            yield block
        parser.close()
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",? line \d+, column \d+.*", "", error.msg, flags=re.DOTALL).strip()
        problem = f"broken XML: {cause}. Mend that line, or get the file again."
        if re.search(r"depth|limit|huge|too long", cause, re.IGNORECASE):
            problem = (
                "the XML is past a limit: 256 levels of nesting, or 10 MB of text in one place. "
                "Export the file again."
            )
        raise text.fault(error.lineno, problem) from None


def text_of(element: Element | None) -> str:
    """Give all the text in an element, that within inline markup too."""
    if element is None:
        return ""
    return "".join(element.itertext()) if len(element) else element.text or ""


def _entities_refused(text: Text, line: int | None) -> InputError:
    problem = "the XML declares entities, which pubsift never expands. Remove the DOCTYPE."
    return text.fault(line, problem)


def _drop_namespaces(element: Element) -> None:
    for inner in element.iter(etree.Element):
        inner.tag = inner.tag.rpartition("}")[2]


def _forget(element: Element) -> None:
    element.clear()
    for finished in (element, *element.iterancestors()):
        while (parent := finished.getparent()) is not None and finished.getprevious() is not None:
            del parent[0]
