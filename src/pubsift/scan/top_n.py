"""Which records of the parts stand after all updates, and which of those are the best.

Only the candidates are ever in memory, not every PMID that was read.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from pubsift.scan.parts import CHANGE, EVERY_VERSION, SCORED, Part, Rows

# `file` is the place of the record's file in the scan, and `part` that of the part with its text.
CANDIDATE = np.dtype([*SCORED.descr, ("pmid", "<u4"), ("file", "<u4"), ("part", "<u4")])
Pick = Callable[[Rows, Rows], Rows]  # of a part's two tables, rows like `SCORED`


def scored(_: Rows, rows: Rows) -> Rows:
    return rows


def held_back(changes: Rows, rows: Rows) -> Rows:
    """The records that the first stage stopped, with its scores as their log-odds."""
    stopped = np.isfinite(changes["first"])
    stopped[rows["position"]] = False
    picked = np.zeros(stopped.sum(), SCORED)
    picked["position"], picked["logit"] = np.flatnonzero(stopped), changes["first"][stopped]
    return picked


def candidates_in(part: Part, file: int, place: int, pick: Pick = scored) -> Rows:
    changes, rows, _ = part.tables()
    rows = pick(changes, rows)
    found = np.zeros(len(rows), CANDIDATE)
    for name in SCORED.names or ():
        found[name] = rows[name]
    found["pmid"], found["file"], found["part"] = changes["pmid"][rows["position"]], file, place
    return found


def in_order(rows: Rows) -> Rows:
    return rows[np.lexsort((rows["tie"], -rows["logit"]))]


def best(parts: Sequence[Part], number: int | None, pick: Pick = scored) -> Rows:
    """Give the best `number` of the standing records, or all of them, in order."""
    reach = None if number is None else 2 * number + 100
    while True:
        found, held = [np.zeros(0, CANDIDATE)], 0
        for file, part in enumerate(parts):
            found.append(candidates_in(part, file, file, pick))
            held += len(found[-1])
            if reach and held > 2 * reach:
                found, held = [in_order(np.concatenate(found))[:reach]], reach
        rows = in_order(np.concatenate(found))[:reach]
        standing = rows[_stand(parts, rows)]
        if not reach or not number or len(rows) < reach or len(standing) >= number:
            return standing[:number]
        reach *= 4


def _stand(parts: Sequence[Part], rows: Rows) -> NDArray[np.bool_]:
    """Of a PMID's copies that no later deletion names, the last of the highest version stands."""
    wanted = np.unique(np.append(rows["pmid"], np.uint32(0)))
    found, times = [np.zeros(0, CHANGE)], [np.zeros(0, np.int64)]
    for file, part in enumerate(parts):
        changes = part.tables()[0]
        pmids = changes["pmid"]
        own = np.flatnonzero(
            (wanted[np.searchsorted(wanted, pmids, "right") - 1] == pmids) & (pmids > 0)
        )
        found.append(changes[own])
        times.append(file << 32 | own)
    events, when = np.concatenate(found), np.concatenate(times)
    pmid, version, deletes = events["pmid"].astype(np.int64), events["version"], events["deletes"]
    deleted = np.maximum(
        _latest(pmid, when, deletes & (version == EVERY_VERSION)),
        _latest((pmid << 16) + version, when, deletes),
    )
    order = np.lexsort((when, version, pmid))
    alive = order[when[order] > deleted[order]]
    winners = when[alive[np.diff(pmid[alive], append=-1) != 0]]
    places = rows["file"].astype(np.int64) << 32 | rows["position"]
    return np.asarray(np.isin(places, winners) | (rows["pmid"] == 0))


def _latest(keys: Rows, when: Rows, chosen: Rows) -> Rows:
    """Give, for each event, the time of the last chosen event with its key, or else -1."""
    distinct, group = np.unique(keys, return_inverse=True)
    latest = np.full(len(distinct), -1)
    np.maximum.at(latest, group[chosen], when[chosen])
    return latest[group]
