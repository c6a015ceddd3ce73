"""Full texts in BioC, as PubMed Central and PubTator write them, and as Auto-CORPus does."""

import re
from collections.abc import Iterator

from pubsift.formats.cleaning.values import clean, find_doi
from pubsift.formats.documents.full_text import FullText, PassageKind
from pubsift.formats.streams.decoding import Text
from pubsift.formats.streams.jsonstream import objects
from pubsift.formats.streams.xmlstream import elements
from pubsift.formats.structured import bioc
from pubsift.formats.structured.bioc_passages import LEVELS, Passage

_HEADING = re.compile(r"(abstract_)?title(?:_(\d))?")
_SECTIONS = {  # for those of PubMed Central's that may come with no heading
    "ABSTRACT": "Abstract",
    "FIG": "Figures",
    "TABLE": "Tables",
    "REF": "References",
}


def read_xml(text: Text) -> Iterator[FullText]:
    for document in elements(text, ["document"]):
        yield _full_text(clean(document.findtext("id")), bioc.xml_passages(document))


def read_json(text: Text) -> Iterator[FullText]:
    for line, document in objects(text, lambda _: False):
        if "passages" not in document:
            return
        with bioc.malformed_json_named(text.name, line):
            passages = bioc.json_passages(document)
        yield _full_text(clean(document.get("id")), passages)


def _full_text(name: str, passages: list[Passage]) -> FullText:
    """A document with only a title and an abstract gets no sections."""
    front = {key: clean(value) for key, value in passages[0][0].items()} if passages else {}
    number = front.get("article-id_pmc", name if name.startswith("PMC") else "").removeprefix("PMC")
    whole = FullText(
        "bioc",
        title=clean(passages[0][1]) if passages else "",
        doi=find_doi(front.get("article-id_doi")) or "",
        pmid=front.get("article-id_pmid", ""),
        pmcid=number and f"PMC{number}",
        front=" ".join(value for key, value in front.items() if key.startswith("name_")),
    )
    path: list[str] = []
    group, has_body = "", False
    for infons, text in passages[1:]:
        kind, section = clean(infons.get("type")).lower(), clean(infons.get("section_type"))
        headings = [clean(infons[key]) for key in LEVELS if infons.get(key)]
        for level in range(len(headings)):
            if headings[: level + 1] != path[: level + 1]:
                whole.open_section(headings[level], level + 1)
        heading = _HEADING.fullmatch(kind)
        is_headed = heading and not heading[1]
        if section != group and not is_headed and (section in _SECTIONS or group == "ABSTRACT"):
            whole.open_section(_SECTIONS.get(section, ""))
        path, group = headings, section
        if heading:
            whole.open_section(text, int(heading[2] or 1) + bool(heading[1]))
        else:
            part = f"{kind} {section} {' '.join(headings[:1])}".lower()
            rows = text.replace("\t \t", "\n").replace("\t", " | ") if kind == "table" else text
            whole.add(rows, _kind_of(kind, part))
            has_body |= not re.search("abstract|keyword|front", part) and bool(text.strip())
    if not has_body or (len(passages) == 2 and not passages[1][0]):
        whole.sections.clear()
    return whole


def _kind_of(kind: str, part: str) -> PassageKind:
    if kind == "table":
        return "table"
    if kind.startswith(("fig", "table_")):
        return "caption"
    return "reference" if re.search(r"\bref(?:erences)?\b", part) else "text"
