"""Where ASReview, Rayyan and Covidence leave their decisions, if not in a column of labels."""

import re

_ASREVIEW = re.compile(r"ASReview_(relevant|irrelevant|not_seen)", re.IGNORECASE)
_RAYYAN = re.compile(r"RAYYAN-INCLUSION:\s*\{([^{}]{0,2000})\}", re.IGNORECASE)
_RAYYAN_VOTE = re.compile(
    r"""(?:=>|=&gt;|:)\s*["'“]*(included|excluded|maybe|true|false)\b""", re.I
)
_COVIDENCE_NOTE = re.compile(r"\bExclusion reason:", re.IGNORECASE)
_COVIDENCE_FILE = re.compile(r"review_\d+_(included|excluded|irrelevant)_[^/\\]*$", re.IGNORECASE)
_VOTES = dict.fromkeys(("relevant", "included", "true"), 1) | dict.fromkeys(
    ("irrelevant", "excluded", "false"), 0
)


def votes_in_notes(notes: str) -> set[int | None]:
    """Give the decisions that a record's notes hold; None stands for "maybe" or "not seen"."""
    words = _ASREVIEW.findall(notes)
    words += [vote for votes in _RAYYAN.findall(notes) for vote in _RAYYAN_VOTE.findall(votes)]
    if not words and _COVIDENCE_NOTE.search(notes):
        return {0}
    return {_VOTES.get(word.lower()) for word in words}


def label_in_file_name(name: str) -> int | None:
    """Covidence exports one file for each outcome, and says which only in the file's name."""
    found = _COVIDENCE_FILE.search(name)
    return _VOTES[found[1].lower()] if found else None
