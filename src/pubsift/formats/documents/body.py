"""Parts a full text into its abstract and its body."""

import itertools
import re
from collections.abc import Iterator

from pubsift import sections
from pubsift.formats.documents.full_text import FullText, Passage
from pubsift.sections import Section

_LONGEST_ABSTRACT = 5000  # characters
_SHORTEST_UNHEADED = 250
_AFTER_ABSTRACT = re.compile(r"key ?words|©|copyright|electronic supplementary|citation:", re.I)

_Placed = tuple[str, list[str], Passage]  # its section's kind, and the headings above it


def body_of(text: FullText) -> list[Section]:
    placed = list(_placed(text))
    front = {id(passage) for *_, passage in _pdf_abstract(placed)} if text.kind == "pdf" else set()
    return sections.gathered(
        _paragraphs(one for one in placed if id(one[2]) not in front and one[2].text != text.title)
    )


def abstract_of_pdf(text: FullText) -> str:
    parts, last = [], ["", "Abstract"]
    for _, headings, passage in _pdf_abstract(list(_placed(text))):
        if (heading := sections.plain_heading("".join(headings[-1:])).capitalize()) not in last:
            parts.append(f"{heading}:")
            last.append(heading)
        parts.append(passage.text)
    return " ".join(parts)


def _placed(text: FullText) -> Iterator[_Placed]:
    path: list[tuple[str, str]] = []  # each open section's heading, and the kind that it declares
    last: tuple[str, list[str]] = "", []
    for section in text.sections:
        path[section.level - 1 :] = [(section.heading, section.type)]
        headings = [heading for heading, _ in path]
        kind = sections.kind_of(name for heading, type in path for name in (type, heading))
        if kind:
            last = kind, headings[:1]
        elif text.kind == "pdf" and last[0] not in (sections.ABSTRACT, sections.REFERENCES):
            kind, headings = last[0], last[1] + headings  # its subheadings may be of any level
        if kind == sections.ABSTRACT and text.kind != "pdf":
            continue
        yield from ((kind, headings, passage) for passage in section.passages)


def _paragraphs(placed: Iterator[_Placed]) -> Iterator[tuple[str, list[str], str]]:
    name = ""
    for kind, headings, passage in placed:
        if passage.kind == "caption":
            name = sections.float_name(passage.text) or name
            yield sections.CAPTION, [name], passage.text
        elif passage.kind == "table":
            yield sections.TABLE, [name], passage.text
        elif passage.kind == "text":
            name = ""
            # What follows a PDF's abstract without a heading is its first section.
            yield (*(("", []) if kind == sections.ABSTRACT else (kind, headings)), passage.text)


def _pdf_abstract(placed: list[_Placed]) -> list[_Placed]:
    """It has a heading, or it has subheadings that come again, or it is the first long text."""
    early = [one for one in placed if (one[2].page or 1) < 3 and one[2].kind == "text"]
    if headed := [one for one in early if one[0] == sections.ABSTRACT]:
        return _within_bounds(headed)
    kinds = [kind for kind, _ in itertools.groupby(kind for kind, *_ in placed)]
    if "discussion" in kinds and "methods" in kinds[kinds.index("discussion") :]:
        end = next(place for place, one in enumerate(placed) if one[0] == "discussion")
        parts = [one for one in placed[: end + 1] if one[0]]
        if all(one in early for one in parts) and "methods" in kinds[: kinds.index("discussion")]:
            return _within_bounds(parts)
    front = itertools.takewhile(lambda one: not one[0], early)
    return [one for one in front if _is_prose(one[2].text)][:1]


def _within_bounds(parts: list[_Placed]) -> list[_Placed]:
    own = list(itertools.takewhile(lambda one: not _AFTER_ABSTRACT.match(one[2].text), parts))
    sizes = itertools.accumulate(len(passage.text) for *_, passage in own)
    return own[: max(1, sum(size <= _LONGEST_ABSTRACT for size in sizes))]


def _is_prose(text: str) -> bool:
    """Lists of authors and their addresses are as long, but few of their words are lower case."""
    words = text.split()
    return len(text) >= _SHORTEST_UNHEADED and sum(map(str.islower, words)) > 0.7 * len(words)
