"""JSON Lines, and the other JSON files: what kind of record an object is shows in its keys."""

import json
from collections.abc import Iterable, Iterator
from typing import IO, Any

from pubsift.formats.cleaning.bodies import take_body
from pubsift.formats.cleaning.fields import RecordMaker, named_values
from pubsift.formats.refusals import NotPapers
from pubsift.formats.streams.decoding import Text
from pubsift.formats.streams.jsonstream import Object, objects
from pubsift.formats.structured import bioc, csl
from pubsift.record import Record
from pubsift.wording import some


def read(text: Text, maker: RecordMaker) -> Iterator[Record]:
    def is_paper(values: Object) -> bool:
        simple = [key for key, value in values.items() if isinstance(value, str | int)]
        return maker.options.header_merit(simple) > 0

    for place, (line, values) in enumerate(objects(text, is_paper)):
        if "protocolSection" in values:
            values = _trial(values["protocolSection"])
        if bioc.is_document(values):
            yield bioc.from_json(values, line, maker)
        elif csl.is_item(values):
            yield csl.record(values, line, maker)
        elif place or maker.options.header_merit(list(values)) or take_body(dict(values)):
            yield maker.from_named(values, line)
        else:
            raise NotPapers(
                f"{text.name}:{line}: this record has no title, abstract, PMID or DOI (its keys: "
                f"{some(list(values), 12) or 'none'}). If this JSON does hold papers, name the "
                "keys with --title-column and --abstract-column."
            )


def _trial(protocol: Any) -> Object:
    """ClinicalTrials.gov groups a study's fields in modules."""
    modules = protocol.values() if isinstance(protocol, dict) else ()
    return {k: v for module in modules if isinstance(module, dict) for k, v in module.items()}


def write(records: Iterable[Record], out: IO[str]) -> None:
    for record in records:
        line = json.dumps(named_values(record), ensure_ascii=False, default=str)
        if "Infinity" in line or "NaN" in line:  # which Python writes, but JSON lacks
            line = json.dumps(json.loads(line, parse_constant=lambda _: None), ensure_ascii=False)
        # Some readers end a line at these three, which JSON lets stand.
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        out.write(line + "\n")
