"""Writes the papers of a project that a user names by their decisions."""

import logging
from collections.abc import Sequence
from pathlib import Path

from pubsift.errors import UsageError
from pubsift.formats.output import check_writable
from pubsift.formats.streams.containers import STANDARD_STREAM
from pubsift.formats.writing import format_for, write_path
from pubsift.review.consensus import AWAITING, STATES, VOTED
from pubsift.review.entries import (
    ABSTRACT,
    ANSWERS,
    DECISIONS,
    FULL_TEXT,
    IRRELEVANT,
    MAYBE,
    RELEVANT,
    SKIP,
    UNREAD,
)
from pubsift.review.overview import tally
from pubsift.review.selecting import Selection, selected
from pubsift.review.session import Review
from pubsift.wording import count, for_caller, not_among

log = logging.getLogger(__name__)

_OTHER_NAMES = {"included": RELEVANT, "excluded": IRRELEVANT, "skipped": SKIP, "awaiting": AWAITING}
_FILTERS = {
    **{state: [state] for state in STATES},
    RELEVANT: [RELEVANT, MAYBE],
    UNREAD: [UNREAD, SKIP],
    "judged": [*VOTED, AWAITING],
    "all": list(STATES),
}


def export(
    review: Review, path: Path, format: str | None, selection: Selection, scores: bool
) -> int:
    format = format_for(path, format or ("jsonl" if path == STANDARD_STREAM else None))
    check_writable(path, [review.store.path])
    states = selection.states
    if selection.stage == ABSTRACT and RELEVANT in states and IRRELEVANT not in states:
        texts = tally(review.store, FULL_TEXT)
        if gone := texts.excluded + texts.not_retrieved:
            log.warning(
                for_caller(
                    "These are the papers whose abstracts passed, with %s that the full text then "
                    "ruled out. --stage full_text gives the finally included ones."
                ),
                count(gone, "paper"),
            )
    found = selected(review, selection, with_scores=scores and format != "pmids")
    return write_path((record for _, record in found), path, format)


def _spelt(decision: str) -> str:
    return decision.strip().lower().replace("_", " ").replace("-", " ")


def states_named(decision: str | Sequence[str], stage: str) -> set[str]:
    states = set()
    for name in decision.split(",") if isinstance(decision, str) else decision:
        name = _spelt(name)
        if (name := _OTHER_NAMES.get(name, name)) not in _FILTERS:
            raise UsageError(not_among(name, "decision", _FILTERS))
        if name in ANSWERS and stage in DECISIONS and name not in DECISIONS[stage]:
            other = FULL_TEXT if stage == ABSTRACT else ABSTRACT
            raise UsageError(f"{name!r} is a decision of the stage {other}. Give that stage too.")
        states.update(_FILTERS[name])
    return states
