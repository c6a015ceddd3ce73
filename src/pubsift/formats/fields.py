"""Makes records from named values, whatever the names, and gives them back as named values."""

import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pubsift.errors import InputError
from pubsift.formats.values import clean, find_doi, is_blank, parse_label, parse_pmid
from pubsift.record import VERDICT_FIELDS, RankedRecord, Record
from pubsift.wording import some

log = logging.getLogger(__name__)

NO_COLUMN = "none"

# For each field, the names that it goes by, without case or punctuation. The first found is used.
_NAMES = {
    "id": "id recordid key referenceid refid articleid paperid documentid docid uid",
    "pmid": "pmid pubmedid pubmed medlinepmid pmids pubmedidentifier",
    "doi": "doi doilink digitalobjectidentifier",
    "title": "title articletitle primarytitle titleprimary documenttitle papertitle ti t1",
    "abstract": "abstract abstractnote abstracttext notesabstract abstracts ab n2 summary text",
    "label": "label labelincluded included asreviewlabel finalincluded includedfinal includedlabel "
    "includedflag include relevant isrelevant relevance decision judgement judgment labels class "
    "labelabstractscreening",
    "language": "language articlelanguage languageoforiginaldocument lang la",
}
_ALIASES = {field: names.split() for field, names in _NAMES.items()}
_KNOWN = frozenset(name for names in _ALIASES.values() for name in names)
_ASREVIEW = frozenset({"included", "asreviewlabel", "labelincluded", "finalincluded"})
_MAIN_FIELDS = ("id", "pmid", "doi", "title", "abstract", "label")


@dataclass(frozen=True)
class ReadOptions:
    """What the user says about a file, where detection can't tell.

    `labels` is what to do about a value that is no label: "needed" refuses it, "unused" keeps it
    as text, and "checked" refuses it only in a column that also holds real labels.
    """

    title_column: str | None = None
    abstract_column: str | None = None
    label_column: str | None = None
    encoding: str | None = None
    labels: Literal["needed", "checked", "unused"] = "checked"

    @property
    def columns(self) -> dict[str, str]:
        named = {"title": self.title_column, "abstract": self.abstract_column}
        named["label"] = self.label_column
        return {field: name for field, name in named.items() if name}

    def header_merit(self, names: Sequence[str]) -> int:
        """Count the known names, if any is one that a paper can be read from."""
        found = self.match(names)
        if found.keys().isdisjoint(("title", "abstract", "pmid", "doi")):
            return 0
        return len(found) + sum(plain(name) in _KNOWN for name in set(names) - {*found.values()})

    def match(self, names: Sequence[str]) -> dict[str, str]:
        """Give, for each field that is there, the name that holds it."""
        by_plain = {plain(name): name for name in reversed(names) if name}
        found = {}
        for field, wanted in self.columns.items():
            if name := (wanted if wanted in names else by_plain.get(plain(wanted))):
                found[field] = name
        for field, aliases in _ALIASES.items():
            if field not in self.columns:
                options = [field] if field in names else [by_plain.get(a) for a in aliases]
                if name := next((n for n in options if n and n not in found.values()), None):
                    found[field] = name
        return found


def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


class RecordMaker:
    """Makes the records of one file, and counts what was doubtful in it."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        self.name = name
        self.options = options
        self._matches: dict[tuple[str, ...], dict[str, str]] = {}
        self._names_seen: dict[str, None] = {}
        self._doubts: Counter[str] = Counter()
        self._first_doubts: dict[str, str] = {}
        self._has_labels = False
        self._label_fault: InputError | None = None

    def doubt(self, kind: str, line: int | str, message: str) -> None:
        """Note a doubt. `finish` reports the first of each kind, and how many there were."""
        self._doubts[kind] += 1
        self._first_doubts.setdefault(kind, f"{self.name}:{line}: {message}")

    def check_columns(self, names: list[str]) -> None:
        """Refuse a column that the user named and the file lacks, unless it goes unused."""
        found = self.options.match(names)
        for field, wanted in self.options.columns.items():
            unused = plain(wanted) == NO_COLUMN or (field, self.options.labels) == (
                "label",
                "unused",
            )
            if field not in found and not unused:
                raise InputError(
                    f"{self.name}: there is no column {wanted!r}. "
                    f"Give --{field}-column one of: {some(names, 30)}."
                )

    def finish(self) -> None:
        if self._names_seen:
            self.check_columns(list(self._names_seen))
        for kind, message in self._first_doubts.items():
            more = self._doubts[kind] - 1
            log.warning("%s%s", message, f" ({more:,} more like it.)" if more else "")

    def from_named(self, values: Mapping[str, Any], line: int | str) -> Record:
        """Make a record from a table's row or a JSON object."""
        names = self._match(tuple(values))
        known = {field: values[name] for field, name in names.items()}
        used = set(names.values())
        extra = {name: value for name, value in values.items() if name not in used}
        if plain(names.get("label", "")) in _ASREVIEW and clean(known["label"]) in ("-1", "-1.0"):
            known["label"] = None  # how ASReview marks a paper that was not seen
        return self.make(known, extra, line)

    def make(self, known: Mapping[str, Any], extra: dict[str, Any], line: int | str) -> Record:
        """Make a record from raw values under our own field names, and those with no name here."""
        extra = {name: value for name, value in extra.items() if value not in (None, "", [], {})}
        pmid = None
        try:
            pmid = parse_pmid(known.get("pmid"))
        except ValueError as cause:
            extra["pmid_text"] = text = clean(known["pmid"])
            self.doubt("pmid", line, f"{text[:40]!r} is not used as a PMID: {cause}.")
        doi = find_doi(known.get("doi"))
        if not doi and not is_blank(text := clean(known.get("doi"))):
            extra["doi_text"] = text
        name = clean(known.get("id"))
        return Record(
            id=re.sub(r"^(\d+)\.0$", r"\1", name),
            pmid=pmid,
            doi=doi,
            title=self._text(known.get("title"), "title", line),
            abstract=self._text(known.get("abstract"), "abstract", line),
            label=self._label(known.get("label"), extra, line),
            language=clean(known.get("language")),
            extra=extra,
        )

    def _match(self, names: tuple[str, ...]) -> dict[str, str]:
        if names not in self._matches:
            if len(self._matches) > 1000:
                self._matches.clear()
            found = self._matches[names] = self.options.match(names)
            if len(self._names_seen) < 10_000:
                self._names_seen |= dict.fromkeys(names)
            rivals = [n for n in names if plain(n) in _ALIASES["label"] and n != found.get("label")]
            if rivals and found.get("label", "label") != "label" and not self.options.label_column:
                self._first_doubts["columns"] = (
                    f"{self.name}: the labels are those of {found['label']!r}, not of "
                    f"{rivals[0]!r}; --label-column chooses."
                )
                self._doubts["columns"] = 1
        return self._matches[names]

    def _text(self, value: Any, field: str, line: int | str) -> str:
        parts = value if isinstance(value, list) else [value]
        if any(isinstance(part, dict) for part in parts):
            raise InputError(f"{self.name}:{line}: the {field} is an object. Make it plain text.")
        text = clean(value)
        return "" if text in ("NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null") else text

    def _label(self, value: Any, extra: dict[str, Any], line: int | str) -> int | None:
        label = None
        try:
            label = parse_label(value)
        except ValueError:
            extra["label_text"] = text = clean(value)
            cause = f"{text[:40]!r} is not a label"
            self.doubt("label", line, f"{cause}, so the paper counts as not judged.")
            self._label_fault = self._label_fault or InputError(
                f"{self.name}:{line}: {cause}. Use 1, yes, include or relevant; 0, no, exclude or "
                "irrelevant; or leave it empty if undecided. --label-column names another column."
            )
        self._has_labels |= label is not None
        mode = self.options.labels
        if self._label_fault and (mode == "needed" or (mode == "checked" and self._has_labels)):
            raise self._label_fault from None
        return label


def named_values(record: Record) -> dict[str, Any]:
    """Give a record's fields for writing. The main ones are always there, the rest if filled."""
    values = {name: getattr(record, name) for name in _MAIN_FIELDS}
    if isinstance(record, RankedRecord):
        verdict = {name: getattr(record, name) for name in VERDICT_FIELDS}
        verdict["score"] = float(f"{record.score:.7g}")
        values = {"id": record.id} | verdict | values
    if record.language:
        values["language"] = record.language
    for name, value in record.extra.items():
        while name in values or name in _ALIASES:  # an unknown field must not pass for one of ours
            name += "_2"
        values[name] = value
    return values
