"""The field of a table or a JSON object that holds a paper's body."""

from typing import Any

from pubsift.formats.cleaning.values import clean, is_blank
from pubsift.sections import WITHIN, Section, as_body, gathered

_NAMES = {
    *"body Body BODY body_text sections full_text fulltext fullText".split(),
    *("full text", "Full text", "Full Text"),
}
_FEWEST_WORDS = 30  # in a column "full text"; fewer are a link, a file's name or a remark


def take_body(extra: dict[str, Any]) -> list[Section]:
    """Take a body out of a record's unknown fields. A value of another shape stays there."""
    for name in sorted(_NAMES.intersection(extra), key=str.lower):
        value = extra[name]
        if name == "sections" and not _has_headings(value):  # it may name a journal's sections
            continue
        if name.lower() != "body" and isinstance(value, str) and value.count(" ") < _FEWEST_WORDS:
            continue
        try:
            body = [] if isinstance(value, str) and is_blank(value) else as_body(value)
        except (ValueError, RecursionError):
            continue
        del extra[name]
        return gathered(map(_cleaned, body))
    return []


def _has_headings(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and isinstance(value[0], dict))


def _cleaned(section: Section) -> tuple[str, list[str], str]:
    lines = map(clean, section.text.split("\n"))
    return section.kind, clean(section.heading).split(WITHIN), "\n".join(lines)
