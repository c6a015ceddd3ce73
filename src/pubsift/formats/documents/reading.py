"""Reads a full text, and tells its format from its content."""

import io
import itertools

from pubsift.errors import InputError
from pubsift.formats.documents import bioc, jats, pdf
from pubsift.formats.documents.full_text import FullText
from pubsift.formats.refusals import is_web_page
from pubsift.formats.streams import limits
from pubsift.formats.streams.containers import Source
from pubsift.formats.streams.decoding import Text
from pubsift.formats.streams.xmlstream import root_name


class NoFullText(InputError):
    """A file of another kind. Within a folder or an archive it is passed over."""


def content_of(source: Source) -> bytes:
    if source.package:
        raise _other_kind(source.name, f"a {source.package.kind}")
    content = source.stream.read(limits.DOCUMENT_BYTES + 1)
    if len(content) > limits.DOCUMENT_BYTES:
        raise too_large(source.name)
    return content


def too_large(name: str) -> InputError:
    return InputError(
        f"{name}: it is too large; the limit for a full text is {limits.DOCUMENT_BYTES >> 20} MB. "
        "Save the article's pages alone, or a copy with smaller pictures."
    )


def read_full_text(content: bytes, name: str) -> FullText:
    """Only a scanned PDF comes back with no sections."""
    if b"%PDF-" in content[:1024]:
        return pdf.read(content, name)
    if not content.strip():
        raise NoFullText(f"{name}: the file is empty. Download it again.")
    text = Text(Source(name, io.BufferedReader(io.BytesIO(content))))
    head = text.head.lstrip()
    root = root_name(head[:100_000]) if head.startswith("<") else ""
    if is_web_page(root):
        raise NoFullText(
            f"{name}: this is a web page, as a failed download leaves, and no full text. "
            "Download the article's PDF."
        )
    if root in jats.ROOTS or root == "collection":
        articles = jats.read(text) if root in jats.ROOTS else bioc.read_xml(text)
    elif head.startswith(("{", "[")) and '"passages"' in head:
        articles = bioc.read_json(text)
    elif name.lower().endswith(".pdf"):
        raise InputError(f"{name}: this is no PDF, or a damaged one. Download it again.")
    else:
        raise _other_kind(name, "not a PDF, JATS or BioC file")
    found = list(itertools.islice(articles, 2))
    if not any(article.sections for article in found):
        raise NoFullText(
            f"{name}: it has no article's body, at most a title and an abstract, so it is no "
            "full text. Get the PDF."
        )
    if len(found) > 1:
        raise InputError(f"{name}: it holds several articles. Give each a file of its own.")
    return found[0]


def _other_kind(name: str, kind: str) -> NoFullText:
    return NoFullText(f"{name}: this is {kind}. If it is a full text, save it as a PDF.")
