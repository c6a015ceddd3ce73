"""Where ASReview, Rayyan and Covidence leave their decisions, if not in a column of labels."""

import re
from collections.abc import Mapping
from typing import Any

from pubsift.formats.cleaning.columns import plain
from pubsift.formats.cleaning.values import clean, whole

_ASREVIEW_COLUMNS = frozenset({"included", "asreviewlabel", "labelincluded", "finalincluded"})
_TELLING = _ASREVIEW_COLUMNS | {"notes", "note"}
_ASREVIEW = re.compile(r"ASReview_(relevant|irrelevant|not_seen)", re.IGNORECASE)
_RAYYAN = re.compile(r"RAYYAN-INCLUSION:\s*\{([^{}]{0,2000})\}", re.IGNORECASE)
_RAYYAN_VOTE = re.compile(
    r"""(?:=>|=&gt;|:)\s*["'“]*(included|excluded|maybe|true|false)\b""", re.I
)
_COVIDENCE_NOTE = re.compile(r"\bExclusion reason: ?\w", re.IGNORECASE)
_COVIDENCE_FILE = re.compile(r"review_\d+_(included|excluded|irrelevant)_[^/\\]*$", re.IGNORECASE)
_VOTES = dict.fromkeys(("relevant", "included", "true"), 1) | dict.fromkeys(
    ("irrelevant", "excluded", "false"), 0
)


def is_asreviews_unseen(column: str, value: Any) -> bool:
    return plain(column) in _ASREVIEW_COLUMNS and clean(value) in ("-1", "-1.0")


def votes_in(fields: Mapping[str, Any]) -> set[int | None]:
    """Give the decisions among a record's other fields; None stands for "maybe" or "not seen"."""
    if _TELLING.isdisjoint(map(plain, fields)):
        return set()
    for name, value in fields.items():  # as when our own file, with empty labels, was screened
        if plain(name) in _ASREVIEW_COLUMNS and (vote := whole(value)) in ("0", "1"):
            return {int(vote)}
    notes = clean([value for name, value in fields.items() if plain(name) in ("notes", "note")])
    words = _ASREVIEW.findall(notes)
    words += [vote for votes in _RAYYAN.findall(notes) for vote in _RAYYAN_VOTE.findall(votes)]
    if not words and _COVIDENCE_NOTE.search(notes):
        return {0}
    return {_VOTES.get(word.lower()) for word in words}


def label_in_file_name(name: str) -> int | None:
    """Covidence exports one file for each outcome, and says which only in the file's name."""
    found = _COVIDENCE_FILE.search(name)
    return _VOTES[found[1].lower()] if found else None
