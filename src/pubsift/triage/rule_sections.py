"""The parts of a paper that a rule can name."""

from pubsift.record import Record
from pubsift.sections import CAPTION, SECTION_KINDS, TABLE, WITHIN, Section, kind_of

Texts = tuple[str, str]  # a title or a heading, and the text under it

FULL_TEXT = "full text"
FRONT = ("title", "abstract")

_NAMES = {
    "title": "title|titles",
    "abstract": "abstract|abstracts",
    FULL_TEXT: "full text|fulltext|body",
    "introduction": "introduction|intro|background",
    "methods": "methods|method|materials and methods",
    "results": "results|result",
    "discussion": "discussion|conclusions|conclusion",
    CAPTION: "caption|captions|figure|figures|legend|legends|figure captions|figure legends",
    TABLE: "table|tables",
}
_SECTION_OF = {name: section for section, names in _NAMES.items() for name in names.split("|")}
# After "in", these are more likely part of a phrase, as in "increase in body weight".
_ONLY_AFTER_QUOTES = ("body", "background", "conclusion", "result", "figure", "table")


def section_named(name: str, is_unquoted: bool = False) -> str:
    """Give the usual name of a part, or nothing if this is none."""
    name = name.lower().replace("-", " ")
    return "" if is_unquoted and name in _ONLY_AFTER_QUOTES else _SECTION_OF.get(name, "")


def texts_in(record: Record, section: str) -> list[Texts]:
    """`section` is a usual name, or else words of a heading. A paper may lack it."""
    if section in FRONT:
        texts = (record.title, "") if section == "title" else ("", record.abstract)
        return [texts] if any(texts) else []
    return [(part.heading, part.text) for part in record.body if _is_within(part, section)]


def _is_within(part: Section, section: str) -> bool:
    if section not in SECTION_KINDS or section == "other":
        return section == FULL_TEXT or section.casefold() in part.heading.casefold()
    # "Results and discussion" is both.
    halves = part.heading.partition(WITHIN)[0].lower().split(" and ")
    return part.kind == section or (len(halves) > 1 and kind_of(halves[1:]) == section)
