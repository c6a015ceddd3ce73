"""Makes records from named values, whatever the names, and gives them back as named values."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any, TypeVar

from pubsift.errors import InputError
from pubsift.formats.cleaning import screening_tools
from pubsift.formats.cleaning.bodies import take_body
from pubsift.formats.cleaning.citations import fill_from_citation
from pubsift.formats.cleaning.columns import (
    ALIASES,
    FIELD_OF,
    NO_COLUMN,
    Export,
    ReadOptions,
    export_with,
    files_named_in,
    plain,
)
from pubsift.formats.cleaning.values import (
    clean,
    doi_in_links,
    find_doi,
    find_year,
    is_blank,
    parse_label,
    parse_pmid,
    prose,
    split_authors,
    split_list,
    strip_markup,
    whole,
)
from pubsift.record import TOPIC_COLUMNS, RankedRecord, Record
from pubsift.wording import for_caller, some

log = logging.getLogger(__name__)

T = TypeVar("T")

_MAIN_FIELDS = ("id", "pmid", "doi", "title", "abstract", "label")
_OTHER_FIELDS = [f.name for f in fields(Record) if f.name not in (*_MAIN_FIELDS, "body", "extra")]
_FORMAT_PREFIX = re.compile(r"^(?:ris|medline|endnote|wos|ovid|cochrane|refworks|embase|scopus)_")
_SIZED = (str, list, dict)
_RETRACTED = re.compile(r"(?:retracted(?: article| publication)?\s*(?::|$))", re.IGNORECASE)


class RecordMaker:
    """Makes the records of one file, and gathers the warnings about it."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        self.name = name
        self.options, self._columns = options, options.columns
        self._matches: dict[tuple[str, ...], tuple[dict[str, str], Export]] = {}
        self._names_seen: dict[str, None] = {}
        self._warnings: Counter[str] = Counter()
        self._first_warnings: dict[str, str] = {}
        self._made = 0
        self._has_labels = self._has_titles = self._has_prose = self._has_bodies = False
        self._label_fault: InputError | None = None
        self._label_of_file = screening_tools.label_in_file_name(name)

    def warn(self, kind: str, line: int | str, message: str) -> None:
        """Note a warning. `finish` reports the first of each kind, and how many there were."""
        self._warnings[kind] += 1
        self._first_warnings.setdefault(kind, f"{self.name}:{line}: {message}")

    def warn_of_open_end(self, line: int) -> None:
        self.warn("end", line, "the last record has no ER line, so the file may be cut short.")

    def warn_if_untitled(self) -> None:
        """A list of identifiers has no titles either, but nor has it any other text."""
        if self._has_prose and not self._has_titles:
            remedy = "If a column or a tag holds the titles, name it with --title-column."
            log.warning("%s: no record has a title. %s", self.name, for_caller(remedy))

    def several_in_one(self, line: int | str) -> InputError:
        return InputError(
            f"{self.name}:{line}: this record holds several, each with its own title, and nothing "
            "marks where one ends. Export the file again, as RIS."
        )

    def check_columns(self, names: list[str]) -> None:
        """Refuse a column that the user named and the file lacks, unless it goes unused."""
        found = self.options.match(names)
        for field, wanted in self.options.columns.items():
            unused = field == "label" and self.options.labels == "unused"
            if field not in found and not unused and plain(wanted) != NO_COLUMN:
                raise InputError(
                    f"{self.name}: there is no column {wanted!r}. "
                    f"Give --{field}-column one of: {some(names, 30)}."
                )
        for wanted in self.options.with_topics:
            if not any(is_spelling(name, wanted) for name in names):
                flag = "--topics" if self.options.topics_column else "--label-column"
                raise InputError(
                    f"{self.name}: there is no column {wanted!r}. "
                    f"Give {flag} one of: {some(names, 30)}."
                )

    def finish(self) -> None:
        if self._names_seen and not (self._has_bodies and self.options.beside_full_texts):
            self.check_columns(list(self._names_seen))
        if self._made and self._warnings["empty"] == self._made:
            raise InputError(
                f"{self.name}: no record in it has a title, an abstract, a PMID or a DOI. Export "
                "it again with those fields, or name the titles' column with --title-column."
            )
        for kind, message in self._first_warnings.items():
            more = self._warnings[kind] - 1
            log.warning("%s%s", message, f" ({more:,} more like it.)" if more else "")

    def from_named(self, values: Mapping[str, Any], line: int | str) -> Record:
        """Make a record from a table's row or a JSON object."""
        names, export = self._match(tuple(values))
        known = {field: values[name] for field, name in names.items()}
        used = set(names.values())
        extra = {name: value for name, value in values.items() if name not in used}
        if screening_tools.is_asreviews_unseen(names.get("label", ""), known.get("label")):
            known["label"] = None
        if export.signs:
            _complete(known, extra, export)
        return self.make(known, extra, line)

    def make(self, known: dict[str, Any], extra: dict[str, Any], line: int | str) -> Record:
        """Make a record from raw values under our own field names, and those with no name here."""
        extra = {name: value for name, value in extra.items() if _is_filled(value)}
        for field, wanted in self._columns.items():  # a tag or a field, not a column
            if name := next((name for name in extra if is_spelling(name, wanted)), None):
                known[field] = extra.pop(name)
        if self.options.topic_columns:
            self._check_topic_labels(extra, line)

        body = take_body(extra)
        if not body and isinstance(extra.get("body"), list | dict):
            cause = "its body is not read. Give a text, or a list of objects with heading and text."
            self.warn("body", line, cause)

        def text(field: str) -> str:
            if (given := known.get(field)) is None or given == "":
                return ""
            value = whole(given)
            return "" if is_blank(value) else value

        def parsed(field: str, parse: Callable[[str], T | None]) -> T | None:
            """Parse a value. One that makes no sense is reported, and kept as an unknown field."""
            value, cause = text(field), ""
            try:
                result = parse(value) if value else None
            except ValueError as error:
                result, cause = None, f": {error}"
            if value and result is None:
                extra[f"{field}_text"] = value
                name = field.upper() if field in ("pmid", "doi") else field
                self.warn(field, line, f"{value[:40]!r} is not used as a {name}{cause}.")
            return result

        pages, pmcid = text("pages"), text("pmcid")
        title = self._text(known.get("title"), "title", line)
        types = split_list(known.get("publication_types"))
        first, last = text("first_page"), text("last_page")
        if pages and (first or last):
            extra |= {
                name: page for name, page in (("from page", first), ("to page", last)) if page
            }
        record = Record(
            id=whole(known["id"]) if "id" in known else "",
            pmid=parsed("pmid", parse_pmid),
            doi=parsed("doi", find_doi) or doi_in_links(extra.get("url")),
            title=title,
            abstract=self._text(known.get("abstract"), "abstract", line),
            label=self._label(known.get("label"), extra, line),
            authors=split_authors(known.get("authors")),
            journal=text("journal"),
            year=parsed("year", find_year),
            volume=text("volume"),
            issue=text("issue"),
            pages=pages or (f"{first}-{last}" if first and last else first or last),
            pmcid=f"PMC{pmcid}" if pmcid.isdecimal() else pmcid,
            keywords=split_list(known.get("keywords")),
            mesh=split_list(known.get("mesh")),
            publication_types=types,
            language=text("language"),
            retracted=text("retracted").lower() in ("true", "yes", "y", "1", "retracted")
            or any(map(_RETRACTED.match, [title, *types])),
            sources=split_list(known.get("sources")),
            body=body,
            extra=extra,
        )
        self._made += 1
        if not (record.has_text or record.pmid or record.doi):
            names = [whole(known.get("id")), *files_named_in(extra), record.pmcid]
            if self.options.beside_full_texts and any(names):
                record.id = next(filter(None, names))
            elif body:
                self.warn("only body", line, "this record has a body, but no title or abstract.")
            else:
                self.warn("empty", line, "this record has no title, abstract, PMID or DOI.")
        self._has_titles |= bool(title)
        self._has_bodies |= bool(record.body)
        if not self._has_titles and not self._has_prose:
            texts = (value for value in extra.values() if isinstance(value, str))
            self._has_prose = record.has_text or any(text.count(" ") > 3 for text in texts)
        return record

    def _match(self, names: tuple[str, ...]) -> tuple[dict[str, str], Export]:
        if names not in self._matches:
            if len(self._matches) > 1000:
                self._matches.clear()
            found = self.options.match(names)
            self._matches[names] = found, export_with(names)
            if len(self._names_seen) < 10_000:
                self._names_seen |= dict.fromkeys(names)
            rivals = [n for n in names if plain(n) in ALIASES["label"] and n != found.get("label")]
            if rivals and found.get("label", "label") != "label" and not self.options.label_column:
                self._first_warnings["columns"] = for_caller(
                    f"{self.name}: the labels are those of {found['label']!r}, not of "
                    f"{rivals[0]!r}; --label-column chooses."
                )
                self._warnings["columns"] = 1
        return self._matches[names]

    def _text(self, value: Any, field: str, line: int | str) -> str:
        if isinstance(value, dict) or (isinstance(value, list) and dict in map(type, value)):
            raise InputError(f"{self.name}:{line}: the {field} is an object. Make it plain text.")
        return prose(value)

    def _label(self, value: Any, extra: dict[str, Any], line: int | str) -> int | None:
        label = None
        if plain(self.options.label_column or "") == NO_COLUMN:
            return None
        try:
            label = None if value is None else parse_label(value)
            if label is None and not self.options.label_column:
                label = self._label_from_tools(extra, line)
        except ValueError:
            extra["label_text"] = text = clean(value)
            cause = f"{text[:40]!r} is not a label"
            self.warn("label", line, f"{cause}, so the paper counts as not judged.")
            self._label_fault = self._label_fault or InputError(
                f"{self.name}:{line}: {cause}. Use 1, yes, include or relevant; 0, no, exclude or "
                "irrelevant; or leave it empty if undecided. --label-column names another column."
            )
        self._has_labels |= label is not None
        mode = self.options.labels
        if self._label_fault and (mode == "needed" or (mode == "checked" and self._has_labels)):
            raise self._label_fault from None
        return label

    def _check_topic_labels(self, extra: dict[str, Any], line: int | str) -> None:
        wanted = set(map(plain, self.options.topic_columns))
        for name in (name for name in extra if plain(name) in wanted):
            try:
                parse_label(extra[name])
            except ValueError:
                raise InputError(
                    f"{self.name}:{line}: {clean(extra[name])[:40]!r} is not a label for {name!r}. "
                    "Use 1 or 0, or leave it empty if the paper is not judged for that topic."
                ) from None

    def _label_from_tools(self, extra: dict[str, Any], line: int | str) -> int | None:
        votes = screening_tools.votes_in(extra)
        if len(votes) > 1:
            self.warn("votes", line, "its screeners disagree, so the paper counts as not judged.")
        if not votes and self._label_of_file is not None:
            kind = "relevant" if self._label_of_file else "irrelevant"
            self.warn("file", line, f"taken as {kind}, from the name that Covidence gave the file.")
            return self._label_of_file
        return votes.pop() if len(votes) == 1 else None


def _complete(known: dict[str, Any], extra: dict[str, Any], export: Export) -> None:
    """Fill the fields that this kind of table holds in a way of its own."""
    names = {plain(name): name for name in extra}
    authors = known.get("authors")
    if export.between_authors and isinstance(authors, str) and ";" not in authors:
        known["authors"] = re.split(export.between_authors, authors)
    if export.citation in names and find_year(citation := clean(extra[names[export.citation]])):
        fill_from_citation(known, citation)
    if export.sections and "abstract" not in known:
        headings = [names[name] for name in export.sections.split() if name in names]
        sections = {name: clean(strip_markup(clean(extra[name]))) for name in headings}
        title = known["title"] = clean(known.get("title")) or next(iter(sections.values()), "")
        known["abstract"] = [
            f"{name.replace('_', ' ')}: {text}"
            for name, text in sections.items()
            if text and text != title
        ]


def is_spelling(name: str, wanted: str) -> bool:
    """An unknown tag's name starts with its format's, which users need not give."""
    return plain(wanted) in (plain(name), plain(_FORMAT_PREFIX.sub("", name)))


def _is_filled(value: Any) -> bool:
    if isinstance(value, _SIZED):
        return bool(value)
    return value is not None and not is_blank(str(value))  # a table in memory has NaN for a gap


def named_values(record: Record) -> dict[str, Any]:
    """Give a record's fields for writing. The main ones are always there, the rest if filled."""
    values = {name: getattr(record, name) for name in _MAIN_FIELDS}
    if isinstance(record, RankedRecord):
        values = {"id": record.id} | record.verdict() | values
    values |= {name: value for name in _OTHER_FIELDS if (value := getattr(record, name))}
    if record.body:
        values["body"] = [section._asdict() for section in record.body]
    for name, value in record.extra.items():
        # An unknown field must not pass for one of ours when it is read again.
        while name in values or name in ALIASES or FIELD_OF.get(plain(name), "id") not in values:
            name += "_2"
        values[name] = value
    return values


def named_cells(record: Record) -> dict[str, Any]:
    """Like `named_values`, for a table: each topic's score and reason has a column."""
    values = named_values(record)
    if isinstance(record, RankedRecord) and record.scores:
        cells: dict[str, Any] = {}
        for name, value in values.items():
            prefix = TOPIC_COLUMNS.get(name)
            cells |= {prefix + t: own for t, own in value.items()} if prefix else {name: value}
        return cells
    return values
