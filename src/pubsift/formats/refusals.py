"""Names a file that holds no papers for what it is."""

import re

from pubsift.errors import InputError
from pubsift.formats.streams.decoding import Text
from pubsift.wording import some

_REMEDY = "Export the references as RIS, MEDLINE, BibTeX, CSV or XLSX."
_MEDIA = {"image": "an image", "audio": "a sound file", "video": "a video", "font": "a font"}
_ARCHIVE = re.compile(r"7z|rar|bzip2|xz|zstd")
_WEB_ROOTS = ("html", "head", "body", "div", "title", "h1", "meta")
_XML_KINDS = {
    "svg": "an image (SVG)",
    "eSearchResult": "PubMed's reply to a search",
}
_SEARCH_LINE = re.compile(r"^ *#?\d+\.?\s.*(?:\bexp |\.ti,ab|\[(?i:mesh|tiab)\]|:ti,ab)", re.M)


class NotPapers(InputError):
    """A file in no format that we read. Within a folder or an archive it is passed over."""


class Unreadable(NotPapers):
    """A PDF that gives no text. Where it is passed over, the cause is told."""


def not_papers(name: str, kind: str, remedy: str = _REMEDY) -> NotPapers:
    return NotPapers(f"{name}: this is {kind}, not a list of references. {remedy}")


def unread_document(name: str, kind: str) -> NotPapers:
    return NotPapers(
        f"{name}: this is a {kind}, which pubsift does not read. If it holds a table of "
        "references, save that as .xlsx or as CSV. Or else export them from their database, as RIS."
    )


def refuse_if_not_text(text: Text) -> None:
    head = text.head.lstrip()
    if not head:
        raise NotPapers(f"{text.name}: the file is empty. Check the export, and make it again.")
    if head.startswith("{\\rtf"):
        raise unread_document(text.name, "word processor's document (RTF)")
    if head[:2000].count("\0") > 5 or (text.is_binary and "\ufffd" in text.readable(head[:200])):
        if packing := _ARCHIVE.search(text.media_type):
            raise NotPapers(f"{text.name}: this is a {packing[0]} archive. Unpack it first.")
        kind = _MEDIA.get(text.media_type.partition("/")[0], "binary data and not a text file")
        raise not_papers(text.name, kind)


def is_web_page(root: str) -> bool:
    return root.lower() in _WEB_ROOTS


def unknown_xml(name: str, root: str) -> NotPapers:
    if is_web_page(root):
        return NotPapers(
            f"{name}: this is a web page (HTML), as a failed download leaves. Download it again."
        )
    if root == "Workbook":
        return unread_document(name, "workbook in Excel's XML of 2003")
    return not_papers(name, _XML_KINDS.get(root, f"XML of an unknown kind, <{root}>"))


def unknown_table(name: str, columns: list[str]) -> NotPapers:
    listed = some([repr(column[:30]) for column in columns], 8)
    return NotPapers(
        f"{name}: this is a table with no column named title, abstract, pmid or doi; it starts "
        f"with {listed}. If it does hold papers, name their columns with --title-column and "
        "--abstract-column."
    )


def unknown_text(text: Text) -> NotPapers:
    if _SEARCH_LINE.search(text.head[:20_000]):
        return not_papers(text.name, "a search strategy", f"Run it. {_REMEDY}")
    start = text.readable(text.head.lstrip().partition("\n")[0][:40])
    return NotPapers(
        f"{text.name}: this is plain text in no known format of references; it starts with "
        f"{start!r}. {_REMEDY} A list of titles needs the first line 'title'."
    )
