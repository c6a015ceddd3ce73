"""Whole articles as records, with their body."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from pubsift.errors import InputError
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.documents import jats
from pubsift.formats.documents.body import abstract_of_pdf, body_of
from pubsift.formats.documents.full_text import FullText
from pubsift.formats.project_file import is_project
from pubsift.formats.refusals import NotPapers, Unreadable
from pubsift.formats.streams.containers import STANDARD_STREAM, Source, open_sources
from pubsift.formats.streams.decoding import Text
from pubsift.formats.streams.xmlstream import Element, elements, root_name
from pubsift.record import Record

_HEAD = 1 << 16  # bytes
_BODY_MARK = re.compile(
    rb'section_type|section_title_1|[">]paragraph["<]|"body(?:_text)?": ?(?:[\[{]|"[^"])'
)


def is_pdf(source: Source) -> bool:
    start = b"" if source.package else source.stream.peek(1024)[:1024]
    is_named_so = source.name.lower().endswith(".pdf")
    return start.lstrip().startswith(b"%PDF") or (is_named_so and b"%PDF-" in start)


def is_full_text(source: Source) -> bool:
    """Tell it from how the file begins, and leave that to be read."""
    if source.package or is_pdf(source):
        return not source.package
    head = source.stream.peek(_HEAD).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
    is_jats = head.startswith(b"<") and root_name(head.decode("latin-1")) in jats.ROOTS
    return is_jats or (head.startswith((b"<", b"{", b"[")) and bool(_BODY_MARK.search(head)))


def is_rereadable(path: Path) -> bool:
    """A pipe is not, and a project must be opened through SQLite alone."""
    if path == STANDARD_STREAM or path.parts[:3] in (("/", "dev", "stdin"), ("/", "dev", "fd")):
        return False
    with suppress(OSError):
        return path.is_dir() or (path.is_file() and not is_project(path))
    return False


def survey(paths: Iterable[Path]) -> tuple[set[str], bool]:
    """Give the names of the files that seem to be full texts, and whether there are others."""
    names, has_others = set(), False
    for path in paths:
        has_others |= not is_rereadable(path)
        with suppress(InputError):  # which is for its reader to tell
            for source in open_sources(path) if is_rereadable(path) else ():
                if is_full_text(source):
                    names.add(source.name)
                else:
                    has_others = True
    return names, has_others


def read_pdf(source: Source, maker: RecordMaker) -> Iterator[Record]:
    from pubsift.formats.documents import pdf, reading  # PDFium takes time to load

    try:
        text = pdf.read(reading.content_of(source), source.name)
    except InputError as error:
        raise Unreadable(str(error)) from None
    if not text.sections:
        raise Unreadable(
            f"{source.name}: this PDF has no text, as it seems to be scanned. Run it through OCR."
        )
    text.title = text.title or text.front.partition("\n")[0]
    known = _names(text, source.name) | {"abstract": abstract_of_pdf(text)}
    yield maker.make(known, {"file": _file(source.name), "body": body_of(text)}, 1)


def read_jats(text: Text, maker: RecordMaker) -> Iterator[Record]:
    is_one = root_name(text.head[:100_000]) == "article"
    for article in elements(text, ["article"]):
        whole, line = jats.full_text(article), article.sourceline or 1
        known = _names(whole, text.name if is_one else "") | _front(article)
        if is_one and not (whole.title or known["abstract"] or whole.sections):
            raise NotPapers(
                f"{text.name}: this is an article's full text (JATS XML) with no title, abstract "
                "or body. Download it again."
            )
        if not whole.sections:
            maker.warn("body", line, "this article has no body, only what a citation has.")
        yield maker.make(known, {"file": _file(text.name), "body": body_of(whole)}, line)


def _file(name: str) -> str:
    return PurePath(name).name.removesuffix(".gz")


def _names(text: FullText, file: str) -> dict[str, Any]:
    name = text.pmid or text.doi or text.pmcid or PurePath(_file(file)).stem
    return {
        "id": name,
        "pmid": text.pmid,
        "doi": text.doi,
        "pmcid": text.pmcid,
        "title": text.title,
    }


def _front(article: Element) -> dict[str, Any]:
    def texts(path: str) -> list[str]:
        return [jats.words_in(one) for one in article.xpath(f"front/{path}")]

    def first(path: str) -> str:
        return next(filter(None, texts(path)), "")

    people = article.xpath("front/article-meta//contrib[not(@contrib-type != 'author')]")
    return {
        "abstract": _abstract(article),
        "authors": list(map(_author, people)),
        "journal": first("journal-meta//journal-title"),
        "year": first("article-meta/pub-date/year"),
        "volume": first("article-meta/volume"),
        "issue": first("article-meta/issue"),
        "first_page": first("article-meta/fpage") or first("article-meta/elocation-id"),
        "last_page": first("article-meta/lpage"),
        "keywords": texts("article-meta/kwd-group/kwd"),
        "language": article.get("{http://www.w3.org/XML/1998/namespace}lang"),
    }


def _author(person: Element) -> str:
    parts = (jats.words_in(person.find(f".//{tag}")) for tag in ("surname", "given-names"))
    return ", ".join(filter(None, parts)) or jats.words_in(person.find("collab"))


def _abstract(article: Element) -> str:
    """One with a type may be a list of highlights, or a summary for lay readers."""
    found = article.xpath("front/article-meta/abstract")
    parts = []
    for abstract in sorted(found, key=lambda one: "abstract-type" in one.attrib)[:1]:
        blocks = abstract.xpath(".//sec/title | .//p[not(ancestor::p)]")
        for block in blocks or [abstract]:
            words = jats.words_in(block)
            parts.append(f"{words.rstrip(' :.')}:" if block.tag == "title" and words else words)
    return " ".join(parts)
