"""BioC, as XML and as JSON. A ranked record is written in BioCreative's submission form."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from lxml import etree

from pubsift.errors import InputError
from pubsift.formats.cleaning.annotations import FIELD
from pubsift.formats.cleaning.fields import RecordMaker, named_values
from pubsift.formats.cleaning.values import as_text, clean
from pubsift.formats.streams.decoding import Text
from pubsift.formats.streams.xmlstream import Element, elements, text_of
from pubsift.formats.structured.bioc_passages import Infons, Passage, of_body, parted
from pubsift.record import RankedRecord, Record

_SOURCE = "pubsift"
_LIKE_A_PMID = re.compile(r"[1-9]\d{4,8}")  # shorter numbers are far more often row numbers
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PASSAGE_FIELDS = {
    "article-id_pmid": "pmid",
    "article-id_doi": "doi",
    "article-id_pmc": "pmcid",
} | {name: name for name in ("authors", "journal", "year", "volume", "issue")}


def read_xml(text: Text, maker: RecordMaker) -> Iterator[Record]:
    for document in elements(text, ["document"]):
        name, line = text_of(document.find("id")), document.sourceline or 0
        infons = _infons(document)
        if marks := list(map(_xml_annotation, document.iterfind("passage//annotation"))):
            infons.setdefault(FIELD, marks)
        yield _record(name, infons, xml_passages(document), line, maker)


def xml_passages(document: Element) -> list[Passage]:
    return [
        (_infons(passage), " ".join(map(text_of, passage.xpath("text|sentence/text"))))
        for passage in document.iterfind("passage")
    ]


def json_passages(document: dict[str, Any]) -> list[Passage]:
    def text(passage: dict[str, Any]) -> str:
        whole = passage.get("text") or [s["text"] for s in passage.get("sentences") or []]
        return whole if isinstance(whole, str) else clean(whole)

    return [(dict(one.get("infons") or {}), text(one)) for one in document.get("passages") or []]


@contextmanager
def malformed_json_named(name: str, line: int) -> Iterator[None]:
    try:
        yield
    except (AttributeError, TypeError, ValueError, KeyError):
        raise InputError(
            f"{name}:{line}: this BioC document's passages or infons are not objects. "
            "Export the file again."
        ) from None


def is_document(values: dict[str, Any]) -> bool:
    if "why" in values and "title" in values:  # a ranked record, with its best passages
        return False
    return "passages" in values or ("infons" in values and "title" not in values)


def from_json(document: dict[str, Any], line: int, maker: RecordMaker) -> Record:
    with malformed_json_named(maker.name, line):
        passages = json_passages(document)
        infons = dict(document.get("infons") or {})
        marks = [
            _annotation((mark.get("locations") or [{}])[0], mark.get("text"), mark.get("infons"))
            for passage in document.get("passages") or []
            for part in (passage, *(passage.get("sentences") or []))
            for mark in part.get("annotations") or []
        ]
    if marks:
        infons.setdefault(FIELD, marks)
    if document.get("pmid"):  # as PubTator gives it
        infons.setdefault("pmid", document["pmid"])
    return _record(clean(document.get("id")), infons, passages, line, maker)


def _infons(element: Element) -> Infons:
    return {infon.get("key", ""): text_of(infon) for infon in element.iterfind("infon")}


def _xml_annotation(element: Element) -> str:
    place = next((dict(location.attrib) for location in element.iterfind("location")), {})
    return _annotation(place, text_of(element.find("text")), _infons(element))


def _annotation(place: dict[str, Any], text: Any, infons: Infons | None) -> str:
    """Give it as a line of PubTator's own format."""
    start, length = (clean(place.get(key))[:12] for key in ("offset", "length"))
    span = (
        (int(start), int(start) + int(length))
        if start.isdecimal() and length.isdecimal()
        else (0, 0)
    )
    kind, name = ((infons or {}).get(key) for key in ("type", "identifier"))
    return "\t".join(map(clean, (*span, text, kind, name))).rstrip()


def _record(
    name: str, infons: Infons, passages: list[Passage], line: int, maker: RecordMaker
) -> Record:
    front = passages[0][0] if passages else {}
    values = {ours: front[theirs] for theirs, ours in _PASSAGE_FIELDS.items() if theirs in front}
    is_full_text = clean(front.get("article-id_pmc")).removeprefix("PMC") == name.strip()
    if _LIKE_A_PMID.fullmatch(name.strip()) and not is_full_text:
        values.setdefault("pmid", name)
    values |= {str(key): value for key, value in infons.items()}
    is_answer = {"confidence", "relevant"} <= infons.keys() and "label" not in infons
    if is_answer and maker.options.labels != "unused":
        maker.warn("predictions", line, "this label has a confidence, so it may be a prediction.")
    title, abstract, body = parted(passages)
    values |= {"body": body} if body else {}
    return maker.from_named(values | {"id": name, "title": title, "abstract": abstract}, line)


def _document(record: Record) -> dict[str, Any]:
    values = named_values(record)
    title, abstract, label = (values.pop(name) for name in ("title", "abstract", "label"))
    del values["id"]
    if record.body:
        del values["body"]
    if isinstance(record, RankedRecord):
        # BioCreative's confidence is in the stated answer, so that of a "no" is 1 - score.
        confidence = record.score if record.keep else 1 - record.score
        answer = {"relevant": "yes" if record.keep else "no", "confidence": repr(confidence)}
        values = answer | {k: v for k, v in values.items() if k not in answer} | {"label": label}
    elif label is not None:
        values["relevant"] = "yes" if label else "no"

    infons = {key: as_text(value) for key, value in values.items() if value not in (None, "")}
    if record.pmid == record.id and _LIKE_A_PMID.fullmatch(record.id):
        del infons["pmid"]
    elif _LIKE_A_PMID.fullmatch(record.id):
        infons.setdefault("pmid", "")
    passages = [({"type": "title"}, title), ({"type": "abstract"}, abstract), *of_body(record.body)]
    offsets = itertools.accumulate((len(text) + 1 for _, text in passages), initial=0)
    return {
        "id": record.id,
        "infons": infons,
        "passages": [
            {"infons": own, "offset": offset, "text": text}
            | {"sentences": [], "annotations": [], "relations": []}
            for (own, text), offset in zip(passages, offsets, strict=False)
            if text
        ],
        "annotations": [],
        "relations": [],
    }


def write_json(records: Iterable[Record], out: IO[str]) -> None:
    out.write(f'{{"source": "{_SOURCE}", "date": "", "key": "", "infons": {{}}, "documents": [')
    for place, record in enumerate(records):
        out.write((",\n" if place else "\n") + json.dumps(_document(record), ensure_ascii=False))
    out.write("\n]}\n")


def write_xml(records: Iterable[Record], out: IO[str]) -> None:
    def add(parent: Element, tag: str, text: Any, key: str | None = None) -> None:
        attributes = {} if key is None else {"key": _NOT_IN_XML.sub("", key)}
        etree.SubElement(parent, tag, attributes).text = _NOT_IN_XML.sub("", str(text))

    out.write('<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n')
    out.write(f"<collection>\n<source>{_SOURCE}</source>\n<date/>\n<key/>\n")
    for document in map(_document, records):
        element = etree.Element("document")
        add(element, "id", document["id"])
        for key, value in document["infons"].items():
            add(element, "infon", value, key)
        for passage in document["passages"]:
            part = etree.SubElement(element, "passage")
            for key, value in passage["infons"].items():
                add(part, "infon", value, key)
            add(part, "offset", passage["offset"])
            add(part, "text", passage["text"])
        out.write(etree.tostring(element, encoding="unicode", pretty_print=True))
    out.write("</collection>\n")
