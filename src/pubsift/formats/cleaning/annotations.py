"""PubTator's annotations, as a record holds them: start, end, text, type and id, between tabs."""

import re

from pubsift.formats.cleaning.values import as_text, clean
from pubsift.record import Record

FIELD = "pubtator"

# A table holds them in one cell, and some formats turn their tabs into spaces.
_TABBED = re.compile(r"(?:^|; )\d+\t\d+\t([^\t]{1,200})\t(\w+)")
_SPACED = re.compile(
    r"(?:^|; )\d+ \d+ ([^;]{1,200}?) (Gene|SNP|Variant|Mutation|(?:DNA|Protein)[A-Z]\w+)(?!\w)"
)


def annotations_of(record: Record) -> list[tuple[str, str]]:
    """Give each distinct mention's text and type."""
    if FIELD not in record.extra:
        return []
    lines = as_text(record.extra[FIELD])
    found = (_TABBED if "\t" in lines else _SPACED).findall(lines)
    return [(clean(text), kind) for text, kind in dict.fromkeys(found) if clean(text)]
