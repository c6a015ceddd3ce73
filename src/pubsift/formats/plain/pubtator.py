"""PubTator's text: a title line and an abstract line for each PMID, then its annotations."""

import re
from collections.abc import Iterator
from typing import Any

from pubsift.formats.cleaning.annotations import FIELD
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.streams.decoding import Text
from pubsift.record import Record

MARK = re.compile(r"^[\w.-]{1,40}\|[tT]\|", re.MULTILINE)

_TEXT = re.compile(r"\s*([\w.-]{1,40})\|([taTA])\|(.*)", re.DOTALL)


def read(text: Text, maker: RecordMaker) -> Iterator[Record]:
    known: dict[str, Any] = {}
    annotations: list[str] = []
    start, field = 0, ""
    for number, line in enumerate(text.lines(), start=1):
        if found := _TEXT.match(line):
            name, field = found[1], "title" if found[2] in "tT" else "abstract"
            if name != known.get("id") or field in known:
                if known:
                    yield maker.make(known, {FIELD: annotations}, start)
                known = {"id": name, "pmid": name if name.isdecimal() else None}
                annotations, start = [], number
            known[field] = [found[3]]
        elif known and line.startswith(known["id"] + "\t"):
            annotations.append(line.partition("\t")[2].rstrip())
        elif known and line.strip() and not annotations and "\t" not in line:
            known[field].append(line)  # a wrapped line
        elif line.strip():
            maker.warn("stray", number, "left out a line that belongs to no record.")
    if known:
        yield maker.make(known, {FIELD: annotations}, start)
