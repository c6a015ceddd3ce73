"""Writes a review's report, as one file or as a folder of its parts."""

from pathlib import Path

from pubsift.errors import OutputError
from pubsift.formats.output import check_writable, replacing
from pubsift.reports.status import PAGE, PARTS, Report
from pubsift.review.entries import FULL_TEXT, IRRELEVANT
from pubsift.review.exporting import exported
from pubsift.review.status import Status
from pubsift.review.store import Store

_IMAGES = {".svg": "prisma.svg", ".png": "prisma.png"}
_OUR_TABLES = ("\ufeffsource,method,date,".encode(), "\ufeffreason,authors,year,".encode())


def report_of(store: Store, status: Status) -> Report:
    excluded = exported(store, [IRRELEVANT], FULL_TEXT) if status.full_text.excluded else []
    by_author = sorted(excluded, key=lambda one: (one.authors[:1], str(one.year), one.title))
    return Report(store.path.name, status, by_author)


def write_report(store: Store, status: Status, file: Path | None, folder: Path | None) -> None:
    """`file` gets the page, or the diagram if it is named as an image."""
    parts = {file: _IMAGES.get(file.suffix.lower(), PAGE)} if file else {}
    if folder:
        try:
            folder.mkdir(exist_ok=True)
        except OSError as error:
            raise OutputError(
                f"{folder}: can't make this folder: {error.strerror}. Choose another name."
            ) from None
        parts |= {folder / name: name for name in PARTS}
    for path in parts:
        check_writable(path, [store.path], holds_papers=_is_our_table(path))
    report = report_of(store, status)
    for path, name in parts.items():
        with replacing(path) as out:
            out.write(report.part(name))


def _is_our_table(path: Path) -> bool:
    """An earlier report's table may be replaced, and no other table may."""
    if not path.is_file() or path.name not in PARTS:
        return False
    with path.open("rb") as file:
        return file.read(100).startswith(_OUR_TABLES)
