"""CSV and TSV, with any of the usual separators."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import IO, Any, NamedTuple

from pubsift.errors import InputError
from pubsift.formats.cleaning.columns import ReadOptions, plain
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.streams import limits
from pubsift.formats.streams.decoding import Text
from pubsift.formats.tables.field_rows import find_field_rows, read_field_rows
from pubsift.formats.tables.rows import HEADER_REACH, Row, as_rows, find_header, read_rows
from pubsift.record import Record

_SEPARATORS = ",\t;|"
# Spreadsheets run a cell that starts like this as a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+\-@]")


class Layout(NamedTuple):
    separator: str
    lines_above: int
    known_columns: int
    has_header: bool = True


def layout(head: str, options: ReadOptions) -> Layout | None:
    """Find the header, if this is such a table."""
    best, found = (0, 0), None
    for separator in _SEPARATORS:
        rows = _top_rows(head, separator)
        if (place := find_field_rows(rows)) is not None:
            return Layout(separator, place, known_columns=2, has_header=False)
        place, merit = find_header(rows, options)
        if merit and (merit, len(rows[place])) > best:
            best, found = (merit, len(rows[place])), Layout(separator, place, merit)
    return None if found and _is_running_text(head, found) else found


def unknown_columns(head: str) -> list[str]:
    """Give the first row, if the rows below it have as many cells."""
    for separator in _SEPARATORS:
        header, *rows = [row for row in _top_rows(head, separator) if row] or [[]]
        alike = sum(len(row) == len(header) for row in rows)
        if len(header) > 1 and alike > len(rows) / 2 and max(map(len, header)) < 80:
            return header
    return []


def _top_rows(head: str, separator: str) -> list[list[str]]:
    lines = head.split("\n", HEADER_REACH)[:HEADER_REACH]
    return [_loose_cells(line[:20_000], separator) for line in lines]


def _is_running_text(head: str, table: Layout) -> bool:
    """Prose may have a line that is just "Abstract", or one with "title" between two commas."""
    if not table.lines_above or table.known_columns > 2:
        return False
    lines = [line[:20_000] + "\n" for line in head.split("\n", 200)[:200]]
    above = sum(bool(line.strip()) for line in lines[: table.lines_above])
    try:
        header, *rows = filter(
            None, csv.reader(lines[table.lines_above :], delimiter=table.separator)
        )
    except csv.Error:
        return False
    if len(header) == 1:
        return above > (3 if plain(header[0]) in ("title", "pmid", "doi") else 1)
    return above > 0 and sum(len(row) >= len(header) for row in rows) < len(rows) / 2


def read(text: Text, maker: RecordMaker) -> Iterator[Record]:
    table = layout(text.head, maker.options) or Layout(",", 0, 0)
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.RECORD_CHARACTERS))
    lines = itertools.islice(enumerate(text.lines(), start=1), table.lines_above, None)
    reader = _Rows(lines, table.separator, maker)
    rows = iter(reader)
    if not table.has_header:
        return read_field_rows(rows, maker)
    _, header = next(rows)
    reader.width = len(header)
    return read_rows(header, rows, maker)


class _Rows:
    """The rows as `csv` reads them, unless a quote breaks the table's shape.

    Web of Science and others write quotes as plain text. Alone, `csv` would take one of those for
    an opening quote, and swallow the rows that follow.
    """

    def __init__(self, lines: Iterator[tuple[int, str]], separator: str, maker: RecordMaker):
        self.width = 0
        self._lines, self._separator, self._maker = lines, separator, maker
        self._taken: list[tuple[int, str]] = []  # the lines of the row at hand
        self._returned: deque[tuple[int, str]] = deque()
        self._no_spans_before = 0  # the line at which a quote that ran on was found to be wrong

    def __iter__(self) -> Iterator[Row]:
        reader = self._reader()
        while True:
            self._taken.clear()
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error:
                cells = None
            number, line = self._taken[0]
            if cells is None or self._swallowed_rows():
                cells, reader = self._with_plain_quotes(), self._reader()
            if len(cells) < self.width and line.strip(f" \t{self._separator}"):
                cause = f"this row has only {len(cells)} of {self.width} cells"
                self._maker.warn("short", number, f"{cause}; the last are taken to be empty.")
            yield number, [_unguarded(cell.strip()) for cell in cells]

    def _reader(self) -> Iterator[list[str]]:
        return csv.reader(
            self._feed(), delimiter=self._separator, skipinitialspace=True, strict=True
        )

    def _feed(self) -> Iterator[str]:
        # A quote that runs on into lines already tried would fail alike, at quadratic cost.
        while not (self._taken and self._taken[0][0] < self._no_spans_before):
            if not (
                line := self._returned.popleft() if self._returned else next(self._lines, None)
            ):
                return
            self._taken.append(line)
            yield line[1].rstrip(" ") + "\n"

    def _swallowed_rows(self) -> bool:
        """Lines that each make a whole row are rows, whatever their quotes say."""
        least_width = 2 if self._separator == "\t" else 3
        if len(self._taken) == 1 or self.width < least_width:
            return False
        return all(self._fits(line.split(self._separator)) for _, line in self._taken)

    def _with_plain_quotes(self) -> list[str]:
        (number, line), *following = self._taken
        self._returned.extendleft(reversed(following))
        is_last = not self._returned and number != self._no_spans_before
        self._no_spans_before = max(self._no_spans_before, self._taken[-1][0])
        readings = [line.split(self._separator)]
        if line.count('"') % 2 == 0:
            is_quoted = line.endswith('"') and self._separator != "\t"
            readings.insert(0 if is_quoted else 1, _loose_cells(line, self._separator))
        for cells in readings:
            # A file that ends within a quoted last cell was cut short, though its row fits.
            is_open = cells[-1].lstrip().startswith('"') and cells[-1].count('"') == 1
            if self._fits(cells) and not (is_open and is_last):
                return cells
        raise InputError(
            f"{self._maker.name}:{number}: a quote in this row is not closed, or stands alone "
            'within a quoted cell. Close it, or double it (""). If the file ends here, export it '
            "again."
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


def write_csv(
    records: Iterable[Record], out: IO[str], blank: Record | None = None, separator: str = ","
) -> None:
    with as_rows(records, blank) as (names, rows):
        write_rows(itertools.chain([names], rows), out, separator)


def write_tsv(records: Iterable[Record], out: IO[str], blank: Record | None = None) -> None:
    write_csv(records, out, blank, "\t")
