"""JSON Lines, and the other JSON files: what kind of record an object is shows in its keys."""

import json
from collections.abc import Iterable, Iterator
from typing import IO

from pubsift.formats.cleaning.fields import RecordMaker, named_values
from pubsift.formats.streams.decoding import Text
from pubsift.formats.streams.jsonstream import objects
from pubsift.formats.structured import bioc, csl
from pubsift.record import Record
from pubsift.wording import some


def read(text: Text, maker: RecordMaker) -> Iterator[Record]:
    for place, (line, values) in enumerate(objects(text)):
        if bioc.is_document(values):
            yield bioc.from_json(values, line, maker)
        elif csl.is_item(values):
            yield csl.record(values, line, maker)
        elif place or maker.options.header_merit(list(values)):
            yield maker.from_named(values, line)
        else:
            raise text.fault(
                line,
                f"this record has no title, abstract, PMID or DOI (its keys: "
                f"{some(list(values), 12) or 'none'}). Name yours with --title-column and "
                "--abstract-column.",
            )


def write(records: Iterable[Record], out: IO[str]) -> None:
    for record in records:
        line = json.dumps(named_values(record), ensure_ascii=False, default=str)
        # Some readers end a line at these three, which JSON lets stand.
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        out.write(line + "\n")
