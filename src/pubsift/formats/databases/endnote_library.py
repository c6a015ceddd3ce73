"""EndNote's libraries: compressed (.enlx), or the database itself (.enl, sdb.eni)."""

from collections.abc import Iterator
from typing import IO

from pubsift.errors import InputError
from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.databases import sqlite
from pubsift.formats.refusals import not_papers
from pubsift.formats.streams.containers import Package, damage_named
from pubsift.formats.tagged import endnote
from pubsift.formats.tagged.tags import Tags
from pubsift.record import Record

# Columns under the names that EndNote's XML gives them. The rest have hyphens for underscores.
_NAMES = {
    "id": "rec-number",
    "keywords": "keyword",
    "accession_number": "accession-num",
    "electronic_resource_number": "electronic-resource-num",
    "author_address": "auth-address",
    "name_of_database": "remote-database-name",
    "database_provider": "remote-database-provider",
    "custom_2": "custom2",
}
_BOOKKEEPING = ("trash_state", "text_styles", "reference_type", "added_to", "record_", "reserved")


def read_package(package: Package, maker: RecordMaker) -> Iterator[Record]:
    members = {name.replace("\\", "/"): name for name in package.archive.namelist()}
    if "sdb/sdb.eni" not in members:
        raise InputError(
            f"{maker.name}: this library is from EndNote X9.2 or older. Open it in EndNote, and "
            "export it as XML."
        )
    with damage_named(maker.name):
        file = package.archive.open(members["sdb/sdb.eni"])
    with file:
        yield from read(file, maker)


def read(file: IO[bytes], maker: RecordMaker) -> Iterator[Record]:
    with sqlite.opened(file, maker.name) as database:
        tables = [table for table in ("refs", "enl_refs") if sqlite.has_table(database, table)]
        if not tables:
            raise not_papers(maker.name, "an SQLite database")
        for place, row in enumerate(sqlite.rows(database, tables[0]), start=1):
            if row.get("trash_state"):
                maker.warn("trash", place, "left out a reference that is in EndNote's trash.")
                continue
            cells = {
                _NAMES.get(name) or name.replace("_", "-"): value
                for name, value in row.items()
                if not name.startswith(_BOOKKEEPING)
            }
            yield endnote.record(Tags.of_cells(cells), place, maker)
