"""Takes a project from its format to the present one. A new project starts from format 0.

A step is its file `format-N.sql`, and then its function in `_STEPS` if it has one. A released step
never changes, and calls on nothing that may.
"""

import getpass
import json
import sqlite3
from collections import defaultdict
from pathlib import Path

from pubsift.formats.project_file import APPLICATION_ID

FORMAT_VERSION = 2


def format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection) -> None:
    """This runs within the caller's transaction, which `executescript` would end."""
    for version in range(format_of(connection) + 1, FORMAT_VERSION + 1):
        script, statement = Path(__file__).with_name(f"format-{version}.sql"), ""
        for line in script.read_text(encoding="utf-8").splitlines(keepends=True):
            if sqlite3.complete_statement(statement := statement + line):
                connection.execute(statement)
                statement = ""
        if version in _STEPS:
            _STEPS[version](connection)
        connection.execute(f"PRAGMA user_version = {version}")


def _start(connection: sqlite3.Connection) -> None:
    try:
        owner = getpass.getuser().encode(errors="replace").decode()
    except (OSError, KeyError):
        owner = "reviewer"
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute("INSERT INTO settings VALUES ('owner', ?), ('seed', 0)", [json.dumps(owner)])


def _move_judgements(connection: sqlite3.Connection) -> None:
    """In format 1 a reviewer's latest entry on a paper won. Now each names those it replaces."""
    (owner,) = connection.execute("SELECT value FROM settings WHERE name = 'owner'").fetchone()
    connection.execute("INSERT INTO authors VALUES (?1, ?1, '', 1)", [json.loads(owner)])
    connection.execute(
        "INSERT OR IGNORE INTO authors SELECT DISTINCT reviewer, reviewer, '', 0 "
        "FROM judgements_1 WHERE reviewer != ''"
    )
    cursor = connection.execute(
        "SELECT old.*, paper FROM judgements_1 old JOIN records ON records.id = record ORDER BY 1"
    )
    cursor.row_factory = sqlite3.Row
    # By paper, and then by reviewer, with None for settlements: the entries not yet replaced.
    standing: dict[int, dict[str | None, list[sqlite3.Row]]] = defaultdict(dict)
    seen: dict[str, list[sqlite3.Row]] = {}
    undone: set[str] = set()
    for entry in cursor.fetchall():
        layers, name = standing[entry["paper"]], None if entry["settles"] else entry["reviewer"]
        earlier, replaces, saw = layers.get(name, []), [], []
        if entry["undoes"]:
            undone.add(entry["undoes"])
            while gone := [old for old in earlier if old["uid"] in undone]:
                earlier = [old for old in earlier if old is not gone[0]] + seen[gone[0]["uid"]]
            layers[name] = earlier
        else:
            replaces = seen[entry["uid"]] = [old for old in earlier if _changes(entry, old)]
            layers[name] = [old for old in earlier if old not in replaces] + [entry]
            if entry["settles"]:
                saw = [old for who, entries in layers.items() if who for old in entries]
            elif name:
                saw = [old for old in layers.get("", []) if _changes(entry, old)]
        uids = [json.dumps([old["uid"] for old in group]) for group in (replaces, saw)]
        connection.execute(
            "INSERT INTO judgements SELECT *, reviewer, ?, ?, 0, 'abstract', 0 "
            "FROM judgements_1 WHERE id = ?",
            [*uids, entry["id"]],
        )
    connection.execute("DROP TABLE judgements_1")


def _changes(entry: sqlite3.Row, old: sqlite3.Row) -> bool:
    """Format 1 kept no time of a merge, but it put all later entries on the paper's first record.

    So one there that contradicts its twin's is a change of mind. Otherwise both stand.
    """
    if entry["record"] == old["record"]:
        return True
    is_change = entry["decision"] not in (old["decision"], "skip")
    return is_change and entry["record"] == entry["paper"]


_STEPS = {1: _start, 2: _move_judgements}
