"""An entry: what one reviewer held of one record at one moment."""

from dataclasses import dataclass

RELEVANT, IRRELEVANT, SKIP, UNREAD, UNDO = "relevant", "irrelevant", "skip", "unread", "undo"
DECISIONS = (RELEVANT, IRRELEVANT, SKIP, UNREAD)
MODEL, RANDOM, SEARCH, IMPORT = "model", "random", "search", "import"
LABELS = {RELEVANT: 1, IRRELEVANT: 0}
NOBODY = ""  # the reviewer of labels that came with a file, which all reviewers share


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """What a reviewer held of a paper from this moment on. `chosen` is how they came to it."""

    uid: str
    action: str
    record: int
    reviewer: str
    at: str
    decision: str
    chosen: str
    round: int
    note: str = ""
    tags: tuple[str, ...] = ()
    reason: str = ""
    settles: bool = False
    undoes: str | None = None

    @property
    def label(self) -> int | None:
        return LABELS.get(self.decision)
