"""CSV and TSV, with any of the usual separators."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import IO, Any, NamedTuple

from pubsift.formats.cleaning.columns import ReadOptions
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.streams import limits
from pubsift.formats.streams.decoding import Text
from pubsift.formats.tables.rows import HEADER_REACH, Row, as_rows, find_header, read_rows
from pubsift.record import Record

_SEPARATORS = ",\t;|"
# Spreadsheets run a cell that starts like this as a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+\-@]")


class Layout(NamedTuple):
    separator: str
    lines_above: int
    known_columns: int


def layout(head: str, options: ReadOptions) -> Layout | None:
    """Find the header, if this is such a table."""
    lines = [line[:20_000] for line in head.split("\n", HEADER_REACH)[:HEADER_REACH]]
    best, found = (0, 0), None
    for separator in _SEPARATORS:
        rows = [_loose_cells(line, separator) for line in lines]
        place, merit = find_header(rows, options)
        if merit and (merit, len(rows[place])) > best:
            best, found = (merit, len(rows[place])), Layout(separator, place, merit)
    return found


def first_cells(head: str) -> list[str]:
    line = head.lstrip().split("\n", 1)[0][:2000]
    return max((_loose_cells(line, separator) for separator in _SEPARATORS), key=len)


def read(text: Text, maker: RecordMaker) -> Iterator[Record]:
    separator, above, _ = layout(text.head, maker.options) or (",", 0, 0)
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.RECORD_CHARACTERS))
    lines = itertools.islice(enumerate(text.lines(), start=1), above, None)
    rows = _Rows(lines, separator, maker, text)
    _, header = next(iter(rows))
    rows.width = len(header)
    return read_rows(header, rows, maker)


class _Rows:
    """Splits lines into rows. Quotes are taken as CSV's, unless that breaks the table's shape.

    Many programs write quotes as plain text. A reader that took one of those for an opening quote
    would swallow the rows that follow.
    """

    def __init__(
        self, lines: Iterator[tuple[int, str]], separator: str, maker: RecordMaker, text: Text
    ) -> None:
        self.lines, self.separator, self.maker, self.text = lines, separator, maker, text
        self.width = 0
        self.returned: deque[tuple[int, str]] = deque()

    def __iter__(self) -> Iterator[Row]:
        while entry := self._next_line():
            number, line = entry
            cells = self._quoted_row(entry) if '"' in line else line.split(self.separator)
            if len(cells) < self.width and line.strip(f" \t{self.separator}"):
                cause = f"this row has only {len(cells)} of {self.width} cells"
                self.maker.warn("short", number, f"{cause}; the last are taken to be empty.")
            yield number, [_unguarded(cell.strip()) for cell in cells]

    def _next_line(self) -> tuple[int, str] | None:
        return self.returned.popleft() if self.returned else next(self.lines, None)

    def _quoted_row(self, first: tuple[int, str]) -> list[str]:
        taken = [first]

        def feed() -> Iterator[str]:
            yield first[1].rstrip(" ") + "\n"
            while entry := self._next_line():
                taken.append(entry)
                yield entry[1].rstrip(" ") + "\n"

        options: dict[str, Any] = {"delimiter": self.separator, "skipinitialspace": True}
        try:
            cells = next(csv.reader(feed(), strict=True, **options))
        except csv.Error:
            cells = None
        # Lines that each make a whole row are rows, whatever their quotes say.
        swallowed = (
            len(taken) > 1
            and self.width > 1 + (self.separator != "\t")
            and all(self._fits(line.split(self.separator)) for _, line in taken)
        )
        if cells is not None and not swallowed:
            return cells

        self.returned.extendleft(reversed(taken[1:]))
        readings = [first[1].split(self.separator)]
        if first[1].count('"') % 2 == 0:
            loose = _loose_cells(first[1], self.separator)
            readings.insert(0 if first[1].endswith('"') and self.separator != "\t" else 1, loose)
        for cells in readings:
            # A file that ends within a quoted last cell was cut short, though its row fits.
            cut_short = cells[-1].lstrip().startswith('"') and cells[-1].count('"') == 1
            if self._fits(cells) and not (cut_short and len(taken) == 1):
                return cells
        raise self.text.fault(
            first[0],
            "a quote in this row is not closed, or stands alone within a quoted cell. "
            'Close it, or double it (""). If the file ends here, export it again.',
        )

    def _fits(self, cells: list[str]) -> bool:
        return not self.width or (len(cells) >= self.width and not any(cells[self.width :]))


def _loose_cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return [line]


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _guarded(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def write_rows(rows: Iterable[Iterable[Any]], out: IO[str], separator: str) -> None:
    csv.writer(out, delimiter=separator).writerows(map(_guarded, row) for row in rows)


def write_csv(records: Iterable[Record], out: IO[str], separator: str = ",") -> None:
    with as_rows(records) as (names, rows):
        write_rows(itertools.chain([names], rows), out, separator)


def write_tsv(records: Iterable[Record], out: IO[str]) -> None:
    write_csv(records, out, "\t")
