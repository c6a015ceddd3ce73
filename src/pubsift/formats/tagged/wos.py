"""Web of Science's plain text. Its tab-delimited export has the same tags."""

import re
from collections.abc import Iterator

from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.streams.decoding import Text
from pubsift.formats.tagged.tags import Tags
from pubsift.record import Record

MARK = re.compile(r"^(?:FN .{0,60}(?:Web of|ISI|Thomson|Clarivate)|PT [A-Z] *$)", re.MULTILINE)

_LINE = re.compile(r"([A-Z][A-Z\d])(?: (.*))?", re.DOTALL)
_NAMES = {"SN": "issn", "PU": "publisher", "C1": "address"}


def read(text: Text, maker: RecordMaker) -> Iterator[Record]:
    tags, start = Tags(), 0
    for number, line in enumerate(text.lines(), start=1):
        found = _LINE.fullmatch(line.rstrip())
        tag = found[1] if found else ""
        if tag in ("ER", "PT") and tags:
            yield record(tags, start, maker)
            tags = Tags()
        if found and (tag == "PT" or tags):
            start = start if tags else number
            tags.add(tag, found[2] or "")
        elif tags:
            tags.continue_with(line)
    if tags:
        maker.warn("end", start, "the last record has no ER line, so the file may be cut short.")
        yield record(tags, start, maker)


def record(tags: Tags, line: int | str, maker: RecordMaker) -> Record:
    full_names, short_names = tags.take_lines("AF"), tags.take_lines("AU")
    known = {
        "id": tags.first("UT"),
        "pmid": tags.first("PM"),
        "doi": tags.first("DI"),
        "title": tags.first("TI"),
        "abstract": tags.take("AB"),
        "label": tags.first("label", "Label", "included", "Included"),  # a column that a user added
        "authors": (full_names or short_names) + tags.take_lines("CA"),
        "journal": tags.first("SO"),
        "year": tags.first("PY"),
        "volume": tags.first("VL"),
        "issue": tags.first("IS"),
        "first_page": tags.first("BP", "AR"),
        "last_page": tags.first("EP"),
        "keywords": tags.take("DE", "ID"),
        "publication_types": tags.take("DT"),
        "language": tags.first("LA"),
    }
    return maker.make(known, tags.rest("wos_", _NAMES), line)
