"""Which of a BioC document's passages are its title, its abstract and its body."""

import re
from collections.abc import Iterator
from typing import Any

from pubsift import sections
from pubsift.formats.cleaning.values import clean
from pubsift.sections import WITHIN, Section

Infons = dict[str, Any]
Passage = tuple[Infons, str]

LEVELS = [f"section_title_{level}" for level in range(1, 5)]  # Auto-CORPus's headings

# PubMed Central's name for each kind of section
_SECTION_TYPES = {
    "introduction": "INTRO",
    "methods": "METHODS",
    "results": "RESULTS",
    "discussion": "DISCUSS",
    sections.CAPTION: "FIG",
    sections.TABLE: "TABLE",
    sections.OTHER: "OTHER",
}
_KINDS = {name: kind for kind, name in _SECTION_TYPES.items()} | {"REF": sections.REFERENCES}
_KINDS |= {"CONCL": "discussion", "KEYWORD": sections.OTHER}
_HEADING = re.compile(r"title(?:_(\d))?")
_OF_A_BODY = re.compile(r"title|fig|table|ref$|methods?$|results$")


def parted(passages: list[Passage]) -> tuple[str, str, list[Section]]:
    titles, abstract, rest = list[str](), list[str](), list[Passage]()
    for infons, text in passages:
        kind, section, heading = (
            clean(infons.get(key)).lower() for key in ("type", "section_type", LEVELS[0])
        )
        if "abstract" in kind or "abstract" in (section, heading):
            abstract.append(text)
        elif (kind in ("title", "front") and section in ("", "title") and not titles) or (
            heading == "document title"
        ):
            titles.append(text)
        else:
            rest.append((infons, text))
    if not abstract and not any(map(_is_of_a_body, rest)):
        if not titles and len(rest) > 1:  # no types: the first is the title
            titles.append(rest.pop(0)[1])
        abstract, rest = [text for _, text in rest], []
    return titles[0] if titles else "", " ".join(abstract), sections.gathered(_paragraphs(rest))


def of_body(body: list[Section]) -> Iterator[Passage]:
    for kind, heading, text in body:
        type = {sections.CAPTION: "fig_caption", sections.TABLE: "table"}.get(kind, "paragraph")
        headings = dict(zip(LEVELS, filter(None, heading.split(WITHIN, 3)), strict=False))
        infons = {"type": type, "section_type": _SECTION_TYPES[kind]} | headings
        yield from ((infons, line) for line in text.split("\n"))


def _is_of_a_body(passage: Passage) -> bool:
    infons = passage[0]
    is_placed = any(infons.get(key) for key in ("section_type", "section", LEVELS[0]))
    return is_placed or bool(_OF_A_BODY.match(clean(infons.get("type")).lower()))


def _paragraphs(passages: list[Passage]) -> Iterator[tuple[str, list[str], str]]:
    path, group, name = list[str](), "", ""
    for infons, text in passages:
        type, section = clean(infons.get("type")).lower(), clean(infons.get("section_type"))
        if section != group and "FIG" not in (section, group) and "TABLE" not in (section, group):
            path = []
        group = section
        if heading := _HEADING.fullmatch(type):
            path[max(int(heading[1] or 1), 1) - 1 :] = [text]
            continue
        stated = [clean(infons[key]) for key in (*LEVELS, "section") if infons.get(key)]
        if type.startswith(("fig", "table", "caption")):
            name = sections.float_name(text) or (name if type.startswith("table") else "")
            kind = sections.TABLE if type == "table" else sections.CAPTION
            rows = text.replace("\t \t", "\n").replace("\t", " | ")
            yield kind, stated or [name], rows if type == "table" else clean(text)
        elif type != "ref":
            kind = _KINDS.get(section.upper()) or sections.kind_of(
                [section, *(stated or path), type]
            )
            yield kind, stated or path, clean(text)
