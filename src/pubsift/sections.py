"""The sections of a paper's body: the kind that a heading opens, and a body from any shape."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

OTHER, CAPTION, TABLE = "other", "caption", "table"
SECTION_KINDS = ("introduction", "methods", "results", "discussion", CAPTION, TABLE, OTHER)
WITHIN = " > "  # between a heading and its subheading
ABSTRACT, REFERENCES = "abstract", "references"  # kinds that are no part of a body

# The first that fits a heading gives its kind.
_KINDS = {
    ABSTRACT: r"^abstract\b",
    REFERENCES: r"^(?:references?(?: and notes| list| cited)?|bibliography|literature cited)$",
    "methods": r"\bmethod|^experimental(?: section| procedures?| design| details)?$"
    r"|^(?:materials?|procedures?|study design|patients|subjects|participants)$",
    OTHER: r"acknowledg|funding|contribution|conflicts? of interest|competing|abbreviations"
    r"|supplementa|supporting information|data (?:availab|accessib)|^(?:key ?words|notes)$",
    "results": r"\bresults?\b|^findings$",
    "discussion": r"\bdiscussion\b|\bconclu(?:sions?|ding)\b",
    "introduction": r"^(?:intro|introduction|background)\b",
    CAPTION: r"^(?:fig(?:ure)?s?|captions?|legends?)\b",
}
_PATTERNS = {kind: re.compile(pattern, re.IGNORECASE) for kind, pattern in _KINDS.items()}
_NUMBERING = re.compile(r"^(?:\d{1,2}(?:\.\d{1,2})*\.?|[IVX]{1,4}\.)[ |]+")
_FLOAT = re.compile(r"(?:supplementary )?(?:fig(?:ure)?\.?|table|box|scheme) ?[SA]?\d+", re.I)


class Section(NamedTuple):
    """A part of a paper's body. Each line of `text` is a paragraph, or a table's row."""

    kind: str
    heading: str
    text: str

    @property
    def label(self) -> str:
        """Its heading, and its kind where the heading does not tell that."""
        if self.kind == OTHER:
            return self.heading or "Body"
        if self.kind.rstrip("s") in self.heading.lower():
            return self.heading
        return f"{self.kind.capitalize()}: {self.heading}".removesuffix(": ")


def kind_of(headings: Iterable[str]) -> str:
    """Give the kind of the outermost heading that tells one, or nothing."""
    names = (plain_heading(heading) for heading in headings)
    return next((kind for name in names for kind, p in _PATTERNS.items() if p.search(name)), "")


def plain_heading(heading: str) -> str:
    return _NUMBERING.sub("", _line(heading)).rstrip(" .:")


def float_name(caption: str) -> str:
    """Give "Figure 2" for a caption that starts so."""
    found = _FLOAT.match(caption)
    return found[0] if found else ""


def gathered(paragraphs: Iterable[tuple[str, Sequence[str], str]]) -> list[Section]:
    """Make sections of paragraphs, each given with its kind and the headings above it."""
    kept = (
        (kind or OTHER, WITHIN.join(filter(None, map(plain_heading, headings))), line)
        for kind, headings, text in paragraphs
        if kind not in (ABSTRACT, REFERENCES)
        for line in filter(None, map(_line, text.split("\n")))
    )
    return [
        Section(kind, heading, "\n".join(line for *_, line in lines))
        for (kind, heading), lines in itertools.groupby(kept, lambda part: part[:2])
    ]


def as_body(value: Any) -> list[Section]:
    """Take a text, a mapping of headings to texts, or a list of paragraphs or of sections."""
    if isinstance(value, str) and value.startswith('[{"'):
        value = json.loads(value)
    if isinstance(value, str):
        value = [value]
    elif isinstance(value, Mapping):
        value = list(_under_headings(value))
    elif hasattr(value, "tolist"):  # a cell of a table from Parquet
        value = value.tolist()
    if not isinstance(value, list | tuple):
        raise ValueError(value)
    if all(_is_section(part) for part in value):
        return list(value)
    return gathered(map(_paragraphs, value))


def _under_headings(texts: Mapping[Any, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    for heading, text in texts.items():
        if isinstance(text, Mapping):
            yield from _under_headings(text, f"{above}{heading}{WITHIN}")
        elif text is not None:
            yield f"{above}{heading}", text


def _is_section(part: Any) -> bool:
    return isinstance(part, Section) and part.kind in SECTION_KINDS and bool(part.text.strip())


def _paragraphs(part: Any) -> tuple[str, list[str], str]:
    kind: Any
    text: Any
    if isinstance(part, str):
        kind, heading, text = "", "", part
    elif isinstance(part, Mapping):
        kind, text = part.get("kind"), part.get("text", part.get("paragraphs"))
        heading = part.get("heading") or part.get("section") or part.get("title") or ""
    elif isinstance(part, list | tuple) and len(part) in (2, 3):
        kind, heading, text = ["", *part][-3:]
    else:
        raise ValueError(part)
    if isinstance(text, list) and all(isinstance(item, str) for item in text):
        text = "\n".join(text)
    if not isinstance(text, str):
        raise ValueError(text)
    if len(blocks := re.split(r"\n\s*\n", text.strip())) > 1:  # then its lines are only wrapped
        text = "\n".join(map(_line, blocks))
    headings = _line(heading).split(WITHIN)
    return kind if kind in SECTION_KINDS else kind_of([_line(kind), *headings]), headings, text


def _line(value: Any) -> str:
    return " ".join(str(value or "").split())
