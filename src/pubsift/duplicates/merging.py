"""Makes one record of each group of duplicates, and reports what was merged."""

import io
import itertools
import logging
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from pubsift.duplicates.citation import Citation
from pubsift.duplicates.comparing import Kind, Verdict
from pubsift.duplicates.grouping import find_groups
from pubsift.formats.output import replacing
from pubsift.formats.tables.delimited import write_rows
from pubsift.record import Record
from pubsift.wording import count, some

log = logging.getLogger(__name__)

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


def merge_duplicates(records: Sequence[Record], files: Sequence[str]) -> Merged:
    grouping = find_groups([Citation.of(record) for record in records])
    merged, paper_of, conflicts = [], dict[int, str](), []
    for members in grouping.groups:
        paper = merge([records[i] for i in members], [files[i] for i in members])
        merged.append(paper)
        paper_of |= dict.fromkeys(members, paper.id)
        if {0, 1} <= {records[i].label for i in members}:
            conflicts.append(paper.id)
    if conflicts:
        log.warning(
            "Conflicting labels on %s, now left without one; the report has both: %s.",
            count(len(conflicts), "merged paper"),
            some(conflicts, 10),
        )
    findings = [
        Finding(
            verdict,
            paper_of[a] if verdict.kind is Kind.SAME else "",
            (records[a], records[b]),
            (files[a], files[b]),
        )
        for verdict, a, b in grouping.verdicts
    ]
    return Merged(merged, findings)


def merge(members: list[Record], files: list[str]) -> Record:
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
