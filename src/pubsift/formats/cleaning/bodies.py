"""A paper's body: the kind of section that a heading opens, and a body from any shape of value."""

import itertools
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pubsift.formats.cleaning.values import clean, is_blank
from pubsift.record import SECTION_KINDS, WITHIN, Section

OTHER, CAPTION, TABLE = "other", "caption", "table"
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
_NAMES = frozenset("body Body BODY full_text fulltext fullText".split()) | {
    "Full Text",
    "Full text",
}
_FEWEST_WORDS = 30  # in a column "full text"; fewer are a link, a file's name or a remark


def kind_of(headings: Iterable[str]) -> str:
    """Give the kind of the outermost heading that tells one, or nothing."""
    names = (plain_heading(heading) for heading in headings)
    return next((kind for name in names for kind, p in _PATTERNS.items() if p.search(name)), "")


def plain_heading(heading: str) -> str:
    return _NUMBERING.sub("", clean(heading)).rstrip(" .:")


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
        for line in filter(None, map(clean, text.split("\n")))
    )
    return [
        Section(*place, "\n".join(line for *_, line in lines))
        for place, lines in itertools.groupby(kept, lambda part: part[:2])
    ]


def take_body(extra: dict[str, Any]) -> list[Section]:
    """Take a body out of a record's unknown fields. A value of another shape stays there."""
    for name in sorted(_NAMES.intersection(extra), key=str.lower):
        value = extra[name]
        if name.lower() != "body" and isinstance(value, str) and value.count(" ") < _FEWEST_WORDS:
            continue
        try:
            body = as_body(value)
        except ValueError:
            continue
        if body:
            del extra[name]
            return body
    return []


def as_body(value: Any) -> list[Section]:
    """Take a text, a mapping of headings to texts, or a list of paragraphs or of sections."""
    if isinstance(value, str) and value.startswith('[{"'):
        value = json.loads(value)
    if isinstance(value, str):
        value = [] if is_blank(value) else [value]
    elif isinstance(value, Mapping):
        value = [{"heading": heading, "text": text} for heading, text in value.items()]
    if not isinstance(value, list | tuple):
        raise ValueError(value)
    return gathered(map(_paragraphs, value))


def _paragraphs(part: Any) -> tuple[str, list[str], str]:
    if isinstance(part, str):
        kind, heading, text = "", "", part
    elif isinstance(part, Mapping):
        kind, text = part.get("kind"), part.get("text")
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
        text = "\n".join(map(clean, blocks))
    headings = clean(heading).split(WITHIN)
    return kind if kind in SECTION_KINDS else kind_of([clean(kind), *headings]), headings, text
