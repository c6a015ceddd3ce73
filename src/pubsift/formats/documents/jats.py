"""JATS, the XML of PubMed Central and most publishers, and NLM's older forms of it."""

import html
from collections.abc import Iterator

from lxml import etree

from pubsift.formats.cleaning.values import clean, exponent_sign, find_doi
from pubsift.formats.documents.full_text import FullText
from pubsift.formats.streams.decoding import Text
from pubsift.formats.streams.xmlstream import Element, elements

ROOTS = ("article", "pmc-articleset")

_HEADINGS = {  # the parts that are sections, and their headings where they have no title
    "sec": "",
    "boxed-text": "Box",
    "abstract": "Abstract",
    "ack": "Acknowledgements",
    "app": "Appendix",
    "glossary": "Glossary",
    "notes": "Notes",
    "fn-group": "Notes",
    "ref-list": "References",
    "floats-group": "Figures and tables",
    "floats-wrap": "Figures and tables",
}
_FLOATS = ("fig", "table-wrap", "supplementary-material")
_BLOCKS = (*_FLOATS, "fig-group", "table-wrap-group", "list", "def-list", "boxed-text")
_INLINE = frozenset(
    "italic bold sub sup sc underline monospace roman styled-content named-content xref ext-link "
    "uri email inline-formula abbrev math mrow mi mn mo msub msup mtext".split()
)
_SILENT = ("object-id", "tex-math", "annotation", "alt-text")


def read(text: Text) -> Iterator[FullText]:
    return map(full_text, elements(text, ["article"]))


def full_text(article: Element) -> FullText:
    """An article whose body is withheld gets no sections."""
    ids = {
        one.get("pub-id-type"): words_in(one)
        for one in reversed(article.findall("front/article-meta/article-id"))
    }
    number = (ids.get("pmcid") or ids.get("pmc") or "").removeprefix("PMC")
    whole = FullText(
        "jats",
        title=words_in(article.find("front/article-meta/title-group/article-title")),
        doi=find_doi(ids.get("doi")) or "",
        pmid=ids.get("pmid", ""),
        pmcid=number and f"PMC{number}",
        front=" ".join(map(words_in, article.iterfind("front//contrib//surname"))),
    )
    if any(map(words_in, article.xpath("body//p | body//table"))):
        for part in article.xpath("front/article-meta/abstract"):
            _add(part, whole, 0)
        for part in article.xpath("body | back | floats-group | floats-wrap"):
            _add(part, whole, 0)
    return whole


def _add(element: Element, whole: FullText, level: int) -> None:
    tag = element.tag
    if not isinstance(tag, str) or tag in ("title", "label", *_SILENT):
        return
    if tag in _FLOATS:
        caption = [*element.findall("label"), *element.findall("caption")]
        whole.add(" ".join(map(words_in, caption)), "caption")
        rows = (" | ".join(map(words_in, row.xpath("th | td"))) for row in element.iter("tr"))
        whole.add("\n".join(rows), "table")
        whole.add(words_in(element.find("table-wrap-foot")), "caption")
    elif tag == "ref":
        whole.add(words_in(element), "reference")
    elif tag in ("p", "def-item", "disp-formula", "preformat", "attrib"):
        whole.add(words_in(element, without=_BLOCKS))
        for inner in element.iterchildren(*_BLOCKS):
            _add(inner, whole, level)
    else:
        _add_children(element, whole, level)


def _add_children(element: Element, whole: FullText, level: int) -> None:
    title = " ".join(map(words_in, element.xpath("label | title"))).strip()
    heading = (title or _HEADINGS[element.tag]) if element.tag in _HEADINGS else ""
    type = "abstract" if element.tag == "abstract" else element.get("sec-type", "")
    if heading or (type and not level):
        whole.open_section(heading, level := level + 1, type)
    elif element.tag == "body" and element.xpath("*[1][not(self::sec[title])]"):
        whole.open_section("")  # so that it is no part of the abstract
    for child in element:
        _add(child, whole, level)


def words_in(element: Element | None, without: tuple[str, ...] = ()) -> str:
    return "" if element is None else clean(_joined(element, without))


def _joined(element: Element, without: tuple[str, ...] = ()) -> str:
    """Parts such as a reference's names and year have nothing between them, so they get a space."""
    parts = [element.text or ""]
    for child in element:
        if child.tag is etree.Entity:  # one that only the DTD defines, and HTML too
            parts.append(html.unescape(child.text))
        elif child.tag not in (*without, *_SILENT):
            inner = _joined(child)
            if child.tag == "sup" and child.find("xref") is None:
                parts.append(exponent_sign(parts[-1], inner))
            is_close = child.tag in _INLINE or (child.tail or " ")[0] in ".,;:)–-"
            is_glued = child.tag not in _INLINE and parts[-1][-1:].isalnum()
            parts.append(f"{' ' if is_glued else ''}{inner}{'' if is_close else ' '}")
        if child.tail:
            parts.append(child.tail)
    return "".join(parts)
