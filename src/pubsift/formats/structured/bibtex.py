"""BibTeX, read entry by entry. Entries with no key, or a repeated one, count like any other."""

import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from pubsift.formats.cleaning import reference_managers
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.cleaning.values import clean, find_year, is_group, split_list
from pubsift.formats.streams.decoding import Text
from pubsift.formats.structured import latex
from pubsift.formats.tagged.tags import find_pmid
from pubsift.record import Record

MARK = re.compile(r"^[^\S\n]{0,16}@[A-Za-z]{3,20}[^\S\n]{0,4}[{(]", re.MULTILINE)

_ENTRY = re.compile(r"@\s{0,4}([A-Za-z]{3,20})\s{0,4}([{(])")
_KEY = re.compile(r"\s*([^,={}]*)(?:,|(?=[})]))")
_NAME = re.compile(r"(?:[\s,]+|%[^\n]*)*+(?:([^\s=,{}\"()][^=,{}\"\n]{0,100})=|([})]))")
_SPACE = re.compile(r"\s*")
_BARE = re.compile(r"[^\s,#{}()\"]*")
_GROUPING = re.compile(r'\\[\\{}"]|[{}"]')
_TITLE_FIELD = re.compile(r"^[^\S\n]*title[^\S\n]*=", re.IGNORECASE | re.MULTILINE)
_MOST_EXPANSION = 10_000  # characters that macros may add to a value
_VERBATIM = ("doi", "url", "file", "eprint")
_PLAIN_NAME = re.compile(r"[a-z][a-z\d_-]*")
_FIELDS = {"volume": "volume", "number": "issue", "pmcid": "pmcid", "language": "language"}
_READ_AS_OURS = frozenset(
    "title abstract author journal journaltitle booktitle year date pages issue keywords doi pmid "
    "pubmed_id pubmed-id author_keywords note annote pubsift-id bibtex_type label "
    "document_type keyword".split()
).union(_FIELDS)


def read(text: Text, maker: RecordMaker) -> Iterator[Record]:
    macros: dict[str, str] = {}
    for line, chunk in _chunks(text):
        place = 0
        while found := _ENTRY.search(chunk, place):
            kind = found[1].lower()
            if kind in ("comment", "preamble"):
                break
            try:
                key, fields, place = _entry(chunk, found.end(), kind, macros)
            except ValueError as error:
                raise text.fault(
                    line,
                    f"broken BibTeX in this entry: {error}. Mend it, or export the file again.",
                ) from None
            if kind == "string":
                macros |= fields
            else:
                yield _record(kind, key, fields, line, maker)
        if not found and _TITLE_FIELD.search(chunk, place):
            maker.warn("stray", line, "left out fields after this entry, which have no @ line.")


def _chunks(text: Text) -> Iterator[tuple[int, str]]:
    """Cut before each line that opens an entry, so that an open brace can't swallow the next."""
    lines: list[str] = []
    start = 0
    for number, line in enumerate(text.lines(), start=1):
        if "@" in line and MARK.match(line):
            if lines:
                yield start, "\n".join(lines)
            lines, start = [], number
        if start and not (line.startswith("%") and "@" in line):
            lines.append(line)
    if lines:
        yield start, "\n".join(lines)


def _entry(
    chunk: str, place: int, kind: str, macros: dict[str, str]
) -> tuple[str, dict[str, str], int]:
    key, fields = "", dict[str, str]()
    if kind != "string" and (found := _KEY.match(chunk, place)):
        key, place = found[1], found.end()
    while found := _NAME.match(chunk, place):
        if found[2]:
            return key, fields, found.end()
        name = found[1].strip().lower()
        value, place = _value(chunk, found.end(), macros)
        repeated = name in fields and name in ("keywords", "keyword")
        fields[name] = f"{fields[name]}; {value}" if repeated else fields.get(name) or value
    rest = chunk[place:].strip(" \n\t,")
    raise ValueError(f"expected a field at {rest[:30]!r}" if rest else "a brace is not closed")


def _value(chunk: str, place: int, macros: dict[str, str]) -> tuple[str, int]:
    parts, size = [], 0
    while True:
        place = _end(_SPACE, chunk, place)
        if chunk[place : place + 1] in ("{", '"'):
            end = _group_end(chunk, place)
            parts.append(chunk[place + 1 : end - 1])
        else:
            end = _end(_BARE, chunk, place)
            parts.append(macros.get(chunk[place:end].lower(), chunk[place:end]))
        if (size := size + len(parts[-1])) > len(chunk) + _MOST_EXPANSION:
            raise ValueError("its macros expand past the size limit")
        place = _end(_SPACE, chunk, end)
        if not chunk.startswith("#", place):
            return "".join(parts), place
        place += 1


def _end(pattern: re.Pattern[str], chunk: str, place: int) -> int:
    found = pattern.match(chunk, place)
    return found.end() if found else place


def _group_end(chunk: str, start: int) -> int:
    quoted = chunk[start] == '"'
    depth = 0 if quoted else 1
    for found in _GROUPING.finditer(chunk, start + 1):
        mark = found.group()
        depth += (mark == "{") - (mark == "}")
        if depth == 0 and mark == ('"' if quoted else "}"):
            return found.end()
    raise ValueError("a brace or a quote is not closed")


def _split(value: str, separator: str) -> list[str]:
    """Split outside braces."""
    parts, start, depth = [], 0, 0
    for found in re.finditer(rf"\\.|[{{}}]|({separator})", value, re.IGNORECASE):
        depth += (found.group() == "{") - (found.group() == "}")
        if found[1] and depth == 0:
            parts.append(value[start : found.start()])
            start = found.end()
    return [*parts, value[start:]]


def _record(kind: str, key: str, raw: dict[str, str], line: int, maker: RecordMaker) -> Record:
    authors = [latex.to_text(name) for name in _split(clean(raw.pop("author", "")), " and ")]
    keywords: list[str] = []
    for name in ("keywords", "keyword", "author_keywords"):
        value = raw.pop(name, "")
        parts = _split(value, ";")
        keywords += map(latex.to_text, parts if len(parts) > 1 else _split(value, ","))
    pages = re.sub(r"\s?-{2,}\s?", "-", clean(raw.pop("pages", "")))
    fields = {
        name: clean(
            re.sub(r"\\([_%&#])|[{}]", r"\1", value) if name in _VERBATIM else latex.to_text(value)
        )
        for name, value in raw.items()
    }

    def take(*names: str) -> str:
        return next((fields.pop(name) for name in names if fields.get(name)), "")

    notes = list(filter(None, [take("note"), take("annote")]))
    known: dict[str, Any] = {ours: take(theirs) for theirs, ours in _FIELDS.items()}
    known |= {
        "id": take("pubsift-id") or key,
        "pmid": take("pmid", "pubmed_id", "pubmed-id")
        or find_pmid([], [], notes, [fields.get("url", "")]),
        "doi": take("doi"),
        "title": take("title", "booktitle"),
        "abstract": take("abstract"),
        "label": take("label"),
        "authors": authors,
        "journal": take("journal", "journaltitle", "booktitle"),
        "year": take("year") or find_year(fields.get("date")),
        "issue": known["issue"] or take("issue"),
        "pages": latex.to_text(pages),
        "keywords": keywords,
        "publication_types": split_list(take("document_type")),
    }
    extra = fields | {"notes": notes} | ({} if kind == "article" else {"bibtex_type": kind})
    reference_managers.unpack(known, extra)
    return maker.make(known, extra, line)


def write(records: Iterable[Record], out: IO[str]) -> None:
    keys: dict[str, int] = {}
    for record in records:
        key = re.sub(r"[^A-Za-z\d_:./-]+", "-", record.id)
        while key.lower() in keys:  # other programs drop an entry whose key they have seen
            keys[key.lower()] += 1
            key = f"{key}-{keys[key.lower()]}"
        keys[key.lower()] = 1
        kind = clean(record.extra.get("bibtex_type"))
        is_entry = re.fullmatch("[a-z]{3,20}", kind) and kind not in (
            "comment",
            "string",
            "preamble",
        )
        out.write(f"@{kind if is_entry else 'article'}{{{key},\n")
        for name, value in _fields(record, key).items():
            if value:
                out.write(f"  {name} = {{{value}}},\n")
        out.write("}\n\n")


def _fields(record: Record, key: str) -> dict[str, str]:
    def text(value: Any) -> str:
        return latex.escape(clean(value))

    def author(name: str) -> str:
        return f"{{{text(name)}}}" if is_group(name) else text(name)

    keywords = map(reference_managers.without_commas, reference_managers.keywords_of(record))
    fields = {
        "title": text(record.title),
        "author": " and ".join(map(author, record.authors)),
        "journal": text(record.journal),
        "year": text(record.year),
        **{theirs: text(getattr(record, ours)) for theirs, ours in _FIELDS.items()},
        "pages": re.sub(r"(?<=\w)-(?=\w)", "--", text(record.pages)),
        "doi": re.sub(r"[{}\\]", "", record.doi or ""),
        "pmid": text(record.pmid),
        "abstract": text(record.abstract),
        "keywords": ", ".join(map(text, keywords)),
        "pubsift-id": "" if key == record.id else text(record.id),
    }
    leftover = {name: value for name, value in record.extra.items() if name != "bibtex_type"}
    for name, value in record.extra.items():
        if _PLAIN_NAME.fullmatch(name) and name not in _READ_AS_OURS and isinstance(value, str):
            if (name in _VERBATIM and re.search(r"[{}\\]", value)) or "\n" in value:
                continue
            fields["note" if name == "notes" else name] = (
                clean(value) if name in _VERBATIM else text(value)
            )
            del leftover[name]
    # Zotero shows "note" as its Extra field, which can be a column, and "annote" as a note.
    fields["note"] = " ".join(
        filter(None, [fields.get("note"), text(reference_managers.verdict_line(record))])
    )
    fields["annote"] = text(" ".join(reference_managers.notes_of(record, leftover)))
    return fields
