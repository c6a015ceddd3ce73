"""A review's report: one page with all of it, and each part as a file of its own."""

import base64
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pubsift.formats.tables.delimited import write_rows
from pubsift.record import Record
from pubsift.reports.explanation import links_of
from pubsift.reports.pages import render
from pubsift.reports.prisma import as_png, as_svg
from pubsift.review.exporting import FIELDS
from pubsift.review.status import Status

PAGE = "report.html"


@dataclass(frozen=True)
class Report:
    name: str
    status: Status
    excluded: Sequence[Record]  # at the full text, as they are exported

    def part(self, name: str) -> bytes:
        return PARTS[name].make(self)


def _page(report: Report) -> bytes:
    downloads = {
        name: f"data:{part.media_type};base64,{base64.b64encode(part.make(report)).decode()}"
        for name, part in PARTS.items()
        if name != PAGE
    }
    values = {"diagram": as_svg(report.status.prisma), "downloads": downloads}
    page = render("status.html", **vars(report), **values, reason=_reason, links=links_of)
    return _encoded("".join(page))


def _searches(report: Report) -> bytes:
    names = ("name", "method", "date", "records", "strategy", "file", "round")
    rows = ([getattr(line, name) for name in names] for line in report.status.searches)
    return _table(["source", *names[1:]], rows)


def _excluded(report: Report) -> bytes:
    names = ("year", "title", "journal", "volume", "issue", "pages", "doi", "pmid", "id")
    rows = (
        [_reason(one), "; ".join(one.authors), *(getattr(one, name) for name in names)]
        for one in report.excluded
    )
    return _table(["reason", "authors", *names], rows)


def _reason(record: Record) -> str:
    return str(record.extra.get(FIELDS["full_text_reason"], ""))


def _table(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> bytes:
    write_rows([header, *rows], text := io.StringIO(), ",")
    return _encoded("\ufeff" + text.getvalue())  # by that mark Excel knows UTF-8


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


@dataclass(frozen=True)
class Part:
    media_type: str
    make: Callable[[Report], bytes]


PARTS = {
    PAGE: Part("text/html", _page),
    "prisma.svg": Part("image/svg+xml", lambda report: _encoded(as_svg(report.status.prisma))),
    "prisma.png": Part("image/png", lambda report: as_png(report.status.prisma)),
    "searches.csv": Part("text/csv", _searches),
    "excluded.csv": Part("text/csv", _excluded),
    "methods.txt": Part("text/plain", lambda report: _encoded(report.status.methods + "\n")),
}
