"""The field of a table or a JSON object that holds a paper's body."""

from typing import Any

from pubsift.formats.cleaning.values import clean, is_blank
from pubsift.sections import WITHIN, Section, as_body, gathered

_NAMES = frozenset("body Body BODY full_text fulltext fullText".split()) | {
    "Full Text",
    "Full text",
}
_FEWEST_WORDS = 30  # in a column "full text"; fewer are a link, a file's name or a remark


def take_body(extra: dict[str, Any]) -> list[Section]:
    """Take a body out of a record's unknown fields. A value of another shape stays there."""
    for name in sorted(_NAMES.intersection(extra), key=str.lower):
        value = extra[name]
        if name.lower() != "body" and isinstance(value, str) and value.count(" ") < _FEWEST_WORDS:
            continue
        try:
            body = [] if isinstance(value, str) and is_blank(value) else as_body(value)
        except (ValueError, RecursionError):
            continue
        del extra[name]
        return gathered(map(_cleaned, body))
    return []


def _cleaned(section: Section) -> tuple[str, list[str], str]:
    lines = map(clean, section.text.split("\n"))
    return section.kind, clean(section.heading).split(WITHIN), "\n".join(lines)
