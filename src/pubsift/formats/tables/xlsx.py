"""Excel workbooks. Each visible sheet that has a row of column names is read."""

import itertools
import logging
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from pubsift.errors import InputError, OutputError, PubsiftError
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.tables.rows import HEADER_REACH, Row, as_rows, find_header, read_rows
from pubsift.record import Record
from pubsift.wording import count, some

log = logging.getLogger(__name__)

_MOST_ROWS = 1_048_576
_MOST_CHARACTERS = 32_767  # in a cell
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_WIDTHS = {"title": 60, "abstract": 60, "why": 60, "authors": 30, "journal": 30, "doi": 24}


def read(file: IO[bytes], maker: RecordMaker) -> Iterator[Record]:
    import openpyxl

    with _damage(maker.name), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which we don't read
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
    tables = []
    for sheet in book.worksheets:
        rows = _rows(sheet, maker.name)
        top = list(itertools.islice(rows, HEADER_REACH))
        place, merit = find_header((cells for _, cells in top), maker.options)
        if merit and sheet.sheet_state == "visible":
            tables.append(
                (sheet.title, merit, top[place][1], itertools.chain(top[place + 1 :], rows))
            )
    if not tables:
        raise InputError(
            f"{maker.name}: no sheet has a column named title, abstract or pmid. "
            "Name your columns with --title-column and --abstract-column."
        )
    # Beside a real table, a sheet with one known word in it is a page of notes.
    tables = [table for table in tables if table[1] > 1] or tables
    if len(tables) > 1:
        log.warning("%s: read the sheets %s.", maker.name, some([repr(t[0]) for t in tables]))
    for _, _, header, body in tables:
        yield from read_rows(header, body, maker)


def _rows(sheet: Any, name: str) -> Iterator[Row]:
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
    except Exception as error:  # openpyxl lets every kind of error through
        cause = (
            "it declares XML entities" if "EntitiesForbidden" in repr(error) else str(error)[:80]
        )
        raise InputError(
            f"{name}: can't read this workbook ({cause}). Save it again, as .xlsx or as CSV."
        ) from None


def write(records: Iterable[Record], out: IO[bytes]) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    shortened = 0

    def cell(value: Any) -> Any:
        nonlocal shortened
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        shortened += len(value) > _MOST_CHARACTERS
        text = WriteOnlyCell(sheet, _NOT_IN_XML.sub("", value)[:_MOST_CHARACTERS])
        text.data_type = "s"  # never a formula, whatever it starts with
        return text

    with as_rows(records) as (names, rows):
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
