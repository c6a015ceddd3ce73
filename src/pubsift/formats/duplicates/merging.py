"""Finds the pairs worth comparing, joins them into groups, and makes one record of each group."""

import io
import itertools
import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from pubsift.formats.delimited import write_rows
from pubsift.formats.duplicates.citation import Citation
from pubsift.formats.duplicates.comparing import Kind, Verdict, compare, obstacle
from pubsift.formats.output import replacing
from pubsift.record import Record
from pubsift.wording import count, some

log = logging.getLogger(__name__)

# Within a block, a record meets this many neighbours in order of title, so time stays linear.
_NEIGHBOURS = 6
_LONGEST = ("abstract", "authors", "journal", "pages")
_POOLED = ("keywords", "mesh", "publication_types")


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    kept_id: str
    records: tuple[Record, Record]
    files: tuple[str, str]


@dataclass(frozen=True)
class Merged:
    records: list[Record]
    findings: list[Finding]

    @property
    def doubtful(self) -> int:
        return sum(finding.verdict.kind is Kind.DOUBTFUL for finding in self.findings)


class _Groups:
    """Sets of records. Two join only if nothing rules out any pair across them."""

    def __init__(self, citations: Sequence[Citation]) -> None:
        self.of = list(range(len(citations)))
        self.members = {place: [place] for place in self.of}
        self._citations = citations

    def hindrance(self, a: int, b: int) -> str:
        ours, theirs = (
            # Enough members to stand for a group, however many copies it has.
            [self._citations[place] for place in self.members[self.of[side]][:12]]
            for side in (a, b)
        )
        return next(filter(None, (obstacle(x, y) for x in ours for y in theirs)), "")

    def join(self, a: int, b: int) -> None:
        small, large = sorted((self.of[a], self.of[b]), key=lambda group: len(self.members[group]))
        for place in self.members.pop(small):
            self.of[place] = large
            self.members[large].append(place)


def merge_duplicates(records: Sequence[Record], files: Sequence[str]) -> Merged:
    citations = [Citation.of(record) for record in records]
    groups = _Groups(citations)
    verdicts: list[tuple[Verdict, int, int]] = []
    compared = set()
    for a, b in _pairs(citations):
        if groups.of[a] == groups.of[b] or (a, b) in compared:
            continue
        compared.add((a, b))
        if not (verdict := compare(citations[a], citations[b])):
            continue
        by_pmid = citations[a].pmid and citations[a].pmid == citations[b].pmid
        if verdict.kind is Kind.SAME and not by_pmid and (hindrance := groups.hindrance(a, b)):
            verdict = Verdict(
                Kind.DOUBTFUL, f"{verdict.reason}; but among their copies, {hindrance}"
            )
        if verdict.kind is Kind.SAME:
            groups.join(a, b)
        verdicts.append((verdict, a, b))

    merged, conflicts = {}, set()
    for group, members in sorted(groups.members.items(), key=lambda item: min(item[1])):
        members.sort()
        merged[group] = _merge([records[i] for i in members], [files[i] for i in members])
        if {0, 1} <= {records[i].label for i in members}:
            conflicts.add(group)
    if conflicts:
        log.warning(
            "Conflicting labels on %s, now left without one; the report has both: %s.",
            count(len(conflicts), "merged paper"),
            some([merged[group].id for group in sorted(conflicts)], 10),
        )

    findings, doubted = [], set()
    for verdict, a, b in sorted(verdicts, key=lambda v: (v[0].kind is Kind.SAME, v[1], v[2])):
        pair = frozenset((groups.of[a], groups.of[b]))
        if verdict.kind is Kind.DOUBTFUL and (len(pair) == 1 or pair in doubted):
            continue
        doubted.add(pair)
        kept = merged[groups.of[a]].id if verdict.kind is Kind.SAME else ""
        findings.append(Finding(verdict, kept, (records[a], records[b]), (files[a], files[b])))
    return Merged(list(merged.values()), findings)


def _pairs(citations: Sequence[Citation]) -> Iterator[tuple[int, int]]:
    """Give pairs that share something, those that share the surest things first."""
    keys: list[Callable[[Citation], object]] = [
        lambda c: c.pmid,
        lambda c: c.doi,
        lambda c: c.volume and c.first_page and (c.volume, c.first_page),
        lambda c: c.title[:24],
        lambda c: c.title[-24:],
        lambda c: c.names and (c.names[0], c.year),
    ]
    in_order = sorted(range(len(citations)), key=lambda i: _order(citations[i]))
    for key in keys:
        blocks = defaultdict(list)
        for place in in_order:
            if value := key(citations[place]):
                blocks[value].append(place)
        for block in blocks.values():
            for position, a in enumerate(block[:-1]):
                for b in block[position + 1 : position + 1 + _NEIGHBOURS]:
                    yield min(a, b), max(a, b)


def _order(citation: Citation) -> tuple[Any, ...]:
    return citation.title, citation.year, citation.volume, citation.first_page, citation.names


def _merge(members: list[Record], files: list[str]) -> Record:
    if len(members) == 1:
        return members[0]
    # The leader gives the id and the title. PubMed's own record is the best that there is.
    ranked = sorted(
        members,
        key=lambda r: (r.id != r.pmid or not r.has_text, -sum(map(bool, vars(r).values()))),
    )
    values: dict[str, Any] = {}
    for name in (field.name for field in fields(Record)):
        given = [value for record in ranked if (value := getattr(record, name))]
        if name in _POOLED:
            spellings: dict[str, str] = {}
            for item in itertools.chain(*given):
                spellings.setdefault(item.lower(), item)
            values[name] = list(spellings.values())
        elif given:
            values[name] = max(given, key=len) if name in _LONGEST else given[0]
    titles = [record.title for record in ranked if record.title]
    opening = titles[0].lower().rstrip(". ") if titles else ""
    fuller = [t for t in titles if t.lower().startswith(opening) and len(t) > len(opening) + 3]
    labels = {record.label for record in members} - {None}
    extra = {name: value for record in reversed(ranked) for name, value in record.extra.items()}
    if len(labels) > 1:
        extra["label_conflict"] = "judged both relevant and irrelevant"
    sources = [
        source
        for record, file in zip(members, files, strict=True)
        for source in record.sources or [f"{Path(file).name}#{record.id}".replace(";", ",")]
    ]
    values |= {"label": labels.pop() if len(labels) == 1 else None, "extra": extra}
    values |= {"sources": sources} | ({"title": fuller[0]} if fuller else {})
    return replace(ranked[0], **values)


def write_report(findings: Sequence[Finding], path: Path) -> None:
    """Write one row for each doubtful pair, then one for each record that was merged away."""
    shown = ("id", "title", "year", "journal", "pages", "pmid", "doi", "label")
    rows: list[list[Any]] = [
        ["decision", "reason", "kept_id"]
        + [f"{name}_{side}" for name in ("file", *shown, "first_author") for side in (1, 2)]
    ]
    for finding in findings:
        row: list[Any] = [finding.verdict.kind.value, finding.verdict.reason, finding.kept_id]
        row += finding.files
        row += [getattr(record, name) for name in shown for record in finding.records]
        rows.append(row + ["".join(record.authors[:1]) for record in finding.records])
    with replacing(path) as out:
        text = io.StringIO()
        write_rows(rows, text, ",")
        out.write(text.getvalue().encode("utf-8-sig", errors="replace"))
