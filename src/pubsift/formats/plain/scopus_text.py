"""Scopus's plain text: authors, title and citation on lines of their own, then labelled fields."""

import re
from collections.abc import Iterator
from typing import Any

from pubsift.formats.cleaning.citations import fill_from_citation
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.cleaning.values import NO_ABSTRACT, split_authors
from pubsift.formats.streams.decoding import Text
from pubsift.formats.tagged.tags import Tags
from pubsift.record import Record

# Scopus's BibTeX has the same banner.
MARK = re.compile(
    r"^(?:Scopus\s+EXPORT DATE:.*\n\s*(?!TY )[^@\s]|AUTHOR FULL NAMES: |SOURCE: Scopus *$)", re.M
)

_BANNER = re.compile(r"Scopus$|EXPORT DATE:")
_LABELLED = re.compile(
    r"(AUTHOR FULL NAMES|DOI|AFFILIATIONS|ABSTRACT|(?:AUTHOR|INDEX) KEYWORDS|FUNDING [A-Z\d ]+"
    r"|REFERENCES|CORRESPONDENCE ADDRESS|EDITORS|SPONSORS|PUBLISHER|CONFERENCE [A-Z]+|ISSN|ISBN"
    r"|CODEN|PUBMED ID|LANGUAGE OF ORIGINAL DOCUMENT|ABBREVIATED SOURCE TITLE|DOCUMENT TYPE|EID"
    r"|PUBLICATION STAGE|OPEN ACCESS|SOURCE|CHEMICALS/CAS|TRADENAMES|MANUFACTURERS"
    r"|MOLECULAR SEQUENCE NUMBERS): ?(.*)"
)
_CITATION = re.compile(r"\(\d{4}\) ")
_AUTHOR_IDS = re.compile(r"\d{6,}(?:; ?\d+)*;?")
_NAMES = {"ISSN": "issn", "PUBLISHER": "publisher", "AFFILIATIONS": "address", "url": "url"}


def read(text: Text, maker: RecordMaker) -> Iterator[Record]:
    for start, lines in _records(text):
        yield _record(lines, start, maker)


def _records(text: Text) -> Iterator[tuple[int, list[str]]]:
    """Users choose the fields, so no line is sure to end a record. Each has one citation, though.

    A record starts with the paragraph that holds its citation.
    """
    lines: list[str] = []
    start, paragraph, has_citation = 0, 0, False
    for number, line in enumerate(map(str.strip, text.lines()), start=1):
        if not line or _BANNER.match(line):
            paragraph = len(lines)
            continue
        if _CITATION.match(line) and len(lines) - paragraph < 9 and _is_heading(lines[paragraph:]):
            if has_citation and paragraph:
                yield start, lines[:paragraph]
                lines, start = lines[paragraph:], number - len(lines[paragraph:])
                paragraph = 0
            has_citation = True
        start = start if lines else number
        lines.append(line)
        if line == "SOURCE: Scopus":
            paragraph = len(lines)
    if lines:
        yield start, lines


def _is_heading(lines: list[str]) -> bool:
    """Are these authors and a title, and not the start of a list of references?"""
    return not any(line.startswith("REFERENCES:") for line in lines)


def _record(lines: list[str], start: int, maker: RecordMaker) -> Record:
    tags, heading, citation = Tags(), list[str](), ""
    for line in lines:
        labelled = _LABELLED.match(line)
        if labelled and (citation or labelled[1] == "AUTHOR FULL NAMES"):
            tags.add(labelled[1], labelled[2])
        elif citation and line.startswith("http") and "url" not in tags:
            tags.add("url", line)
        elif citation:
            tags.continue_with(line)
        elif _CITATION.match(line):
            citation = line
        elif not _AUTHOR_IDS.fullmatch(line):
            heading.append(line)
    if tags.holds_several("ABSTRACT") or tags.holds_several("DOI") or len(heading) > 5:
        raise maker.several_in_one(start)
    short_names = heading.pop(0) if len(heading) > 1 else ""
    if short_names.startswith("[No author"):
        short_names = ""
    abstract = tags.first("ABSTRACT")
    known: dict[str, Any] = {
        "pmid": tags.first("PUBMED ID"),
        "doi": tags.first("DOI"),
        "title": heading,
        "abstract": "" if NO_ABSTRACT.fullmatch(abstract) else abstract,
        "authors": re.sub(r" \(\d+\)", "", tags.first("AUTHOR FULL NAMES")) or _names(short_names),
        "keywords": tags.take("AUTHOR KEYWORDS"),
        "publication_types": tags.take("DOCUMENT TYPE"),
        "language": tags.first("LANGUAGE OF ORIGINAL DOCUMENT"),
    }
    fill_from_citation(known, citation)
    return maker.make(known, tags.rest("scopus_", _NAMES), start)


def _names(line: str) -> list[str]:
    """Read "Li Q., Ito T.", or the older "Li, Q., Ito, T."."""
    return split_authors(re.sub(r"(?<=\.), (?!Jr)", "; ", line))
