"""Excel workbooks, new and old. Each visible sheet that has a row of column names is read."""

import io
import itertools
import logging
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from pubsift.errors import InputError, OutputError, PubsiftError
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.cleaning.values import clean
from pubsift.formats.refusals import unknown_table, unread_document
from pubsift.formats.tables.field_rows import find_field_rows, read_field_rows
from pubsift.formats.tables.rows import HEADER_REACH, Row, as_rows, find_header, read_rows
from pubsift.record import Record
from pubsift.wording import count, some

log = logging.getLogger(__name__)

XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"

_LARGEST_EXACT = 10**15 - 1  # Excel keeps 15 digits of a number
_MOST_ROWS = 1_048_576
_MOST_CHARACTERS = 32_767  # in a cell
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_WIDTHS = {"title": 60, "abstract": 60, "why": 60, "authors": 30, "journal": 30, "doi": 24}


def read_xlsx(file: IO[bytes], maker: RecordMaker) -> Iterator[Record]:
    import openpyxl

    with _damage(maker.name), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which we don't read
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return _read({sheet.title: _xlsx_rows(sheet, maker.name) for sheet in visible}, maker)


def read_xls(file: IO[bytes], maker: RecordMaker) -> Iterator[Record]:
    import xlrd

    content = file.read()
    if "WordDocument".encode("utf-16-le") in content:
        raise unread_document(maker.name, "Word document")
    if not any(stream.encode("utf-16-le") in content for stream in ("Workbook", "Book")):
        raise unread_document(maker.name, "Microsoft file other than a workbook")
    with _damage(maker.name):
        # xlrd calls some sound files corrupt, and prints its remarks unless it is given a log.
        book = xlrd.open_workbook(
            file_contents=content, logfile=io.StringIO(), ignore_workbook_corruption=True
        )
    visible = [sheet for sheet in book.sheets() if not sheet.visibility]
    return _read({sheet.name: _xls_rows(sheet, maker.name) for sheet in visible}, maker)


def _read(sheets: dict[str, Iterator[Row]], maker: RecordMaker) -> Iterator[Record]:
    tables: dict[str, tuple[int, Iterator[Record]]] = {}
    first_row: list[str] = []
    for title, rows in sheets.items():
        top = list(itertools.islice(rows, HEADER_REACH))
        cells = [row for _, row in top]
        first_row = first_row or [clean(cell) for row in cells[:1] for cell in row if cell]
        place, merit = find_header(cells, maker.options)
        if (start := find_field_rows(cells)) is not None:
            tables[title] = 2, read_field_rows(itertools.chain(top[start:], rows), maker)
        elif merit:
            body = itertools.chain(top[place + 1 :], rows)
            tables[title] = merit, read_rows(cells[place], body, maker)
    if not tables:
        raise unknown_table(maker.name, first_row or [""])
    # Beside a real table, a sheet with one known word in it is a page of notes.
    titles = [title for title, (merit, _) in tables.items() if merit > 1] or list(tables)
    if len(titles) > 1:
        log.warning("%s: read the sheets %s.", maker.name, some(list(map(repr, titles))))
    for title in titles:
        yield from tables[title][1]


def _xls_rows(sheet: Any, name: str) -> Iterator[Row]:
    import xlrd

    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, sheet.book.datemode)
        if cell.ctype == xlrd.XL_CELL_NUMBER and cell.value.is_integer():
            return int(cell.value)
        return None if cell.ctype == xlrd.XL_CELL_ERROR or cell.value == "" else cell.value

    with _damage(name):
        for number, row in enumerate(sheet.get_rows(), start=1):
            if any(cell.value != "" for cell in row):
                yield f"{sheet.name}:{number}", [_value(value(cell)) for cell in row]


def _xlsx_rows(sheet: Any, name: str) -> Iterator[Row]:
    with _damage(name):
        sheet.reset_dimensions()  # many programs state them wrongly
        for number, cells in enumerate(sheet.iter_rows(values_only=True), start=1):
            if number > _MOST_ROWS:
                raise ValueError("it has more rows than Excel allows")
            if any(cell is not None for cell in cells):
                yield f"{sheet.title}:{number}", [_value(cell) for cell in cells]


def _value(cell: Any) -> Any:
    if isinstance(cell, str):
        return cell.replace("_x000D_", "").strip()
    return cell if cell is None or isinstance(cell, int | float) else str(cell)


@contextmanager
def _damage(name: str) -> Iterator[None]:
    try:
        yield
    except PubsiftError:
        raise
    except Exception as error:  # both libraries let every kind of error through
        cause = (
            "it declares XML entities" if "EntitiesForbidden" in repr(error) else str(error)[:80]
        )
        raise InputError(
            f"{name}: can't read this workbook ({cause}). Save it again, as .xlsx or as CSV."
        ) from None


def write_xlsx(records: Iterable[Record], out: IO[bytes], blank: Record | None = None) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    shortened = 0

    def cell(value: Any) -> Any:
        nonlocal shortened
        if isinstance(value, int | float) and not abs(value) <= _LARGEST_EXACT:
            value = str(value)
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        shortened += len(value) > _MOST_CHARACTERS
        text = WriteOnlyCell(sheet, _NOT_IN_XML.sub("", value)[:_MOST_CHARACTERS])
        text.data_type = "s"  # never a formula, whatever it starts with
        return text

    with as_rows(records, blank) as (names, rows):
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet("papers")
        sheet.freeze_panes = "A2"
        header = [cell(name or " ") for name in names]
        for place, name in enumerate(names):
            header[place].font = Font(bold=True)
            sheet.column_dimensions[get_column_letter(place + 1)].width = _WIDTHS.get(name, 12)
        sheet.append(header)
        for number, row in enumerate(rows, start=2):
            if number > _MOST_ROWS:
                raise OutputError("There are more papers than a sheet has rows. Write CSV instead.")
            sheet.append(list(map(cell, row)))
        book.save(out)
    if shortened:
        log.warning("Cut %s to the length that Excel allows.", count(shortened, "cell"))
