"""An entry is what one reviewer held of one record. This says which entries stand.

No clock and no order of arrival has a say. An entry stands until it is undone or withdrawn, or
until one on the same paper names it as replaced. So entries that knew nothing of each other, made
on duplicates or in two copies, all stand.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

RELEVANT, IRRELEVANT, SKIP, UNREAD, UNDO = "relevant", "irrelevant", "skip", "unread", "undo"
MAYBE, NOT_RETRIEVED = "maybe", "not retrieved"
ABSTRACT, FULL_TEXT = STAGES = "abstract", "full_text"
TOPIC = "topic:"  # how the question of each topic starts. It is judged like a stage
DECISIONS = {  # of one reviewer's several, the first counts
    ABSTRACT: (RELEVANT, MAYBE, IRRELEVANT, SKIP, UNREAD),
    FULL_TEXT: (RELEVANT, IRRELEVANT, NOT_RETRIEVED, SKIP, UNREAD),
}
MODEL, RANDOM, LIST, SEARCH, IMPORT = "model", "random", "list", "search", "import"
# How a paper came to be judged at one question while another's queue brought it.
BY_TOPIC, TICKED = "topic", "ticked"
LABELS = {RELEVANT: 1, MAYBE: 1, IRRELEVANT: 0}
ANSWERS = {
    RELEVANT: RELEVANT,
    MAYBE: RELEVANT,
    IRRELEVANT: IRRELEVANT,
    NOT_RETRIEVED: NOT_RETRIEVED,
}
NOBODY = ""  # the reviewer of labels that came with a file, which all reviewers share


def is_topic(stage: str) -> bool:
    return stage.startswith(TOPIC)


def decisions_at(stage: str) -> tuple[str, ...]:
    return (RELEVANT, IRRELEVANT, SKIP, UNREAD) if is_topic(stage) else DECISIONS[stage]


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """`chosen` is how the reviewer came to the paper. `store/format-2.sql` explains the rest."""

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
    author: str = NOBODY
    replaces: tuple[str, ...] = ()
    saw: tuple[str, ...] = ()
    remark: bool = False
    stage: str = ABSTRACT
    assisted: bool = False

    @property
    def label(self) -> int | None:
        return None if self.remark else LABELS.get(self.decision)

    @property
    def answer(self) -> str | None:
        """What it votes for, if it is a vote. "Maybe" votes with "relevant", to read on."""
        return None if self.remark else ANSWERS.get(self.decision)

    def overrules(self, imported: "Entry") -> bool:
        """A judgement of a duplicate overrules no label that its reviewer never saw."""
        return not self.remark and (self.record == imported.record or imported.uid in self.saw)


def standing(holding: Sequence[Entry], by_uid: Mapping[str, Entry]) -> list[Entry]:
    """Of a paper's entries that are neither undone nor withdrawn, give those not replaced."""
    replaced, waiting = set(), [uid for entry in holding for uid in entry.replaces]
    while waiting:
        if (uid := waiting.pop()) not in replaced and uid in by_uid:
            replaced.add(uid)
            waiting += by_uid[uid].replaces
    left = (entry for entry in holding if entry.uid not in replaced)
    return sorted(left, key=lambda entry: (entry.at, entry.uid))


def precedence(entry: Entry) -> tuple[bool, int]:
    return entry.remark, decisions_at(entry.stage).index(entry.decision)


def combined(entries: Sequence[Entry]) -> Entry | None:
    """Make one of a reviewer's standing entries on a paper, with all their notes and tags."""
    if len(entries) < 2:
        return entries[0] if entries else None
    lead = min(entries, key=precedence)
    reasons = _distinct(entry.reason for entry in (lead, *entries))
    return replace(
        lead,
        note="\n".join(distinct_notes(entry.note for entry in entries)),
        tags=_distinct(tag for entry in entries for tag in entry.tags),
        reason=reasons[0] if reasons and not LABELS.get(lead.decision) else "",
    )


def as_seen(own: Sequence[Entry], imported: Sequence[Entry]) -> Entry | None:
    """Give what a reviewer sees on a paper: their own judgement, or else the imported label."""
    mine = combined(own)
    if mine and mine.answer:
        return mine
    given = combined([label for label in imported if not any(e.overrules(label) for e in own)])
    if not mine:
        return given
    if given and (mine.remark or given.answer):
        return replace(given, note=mine.note, tags=mine.tags, reason=mine.reason or given.reason)
    return replace(mine, decision=UNREAD) if mine.remark else mine


def distinct_notes(notes: Iterable[str]) -> list[str]:
    """Leave out a note that stands whole in another, as one that was joined to it does."""
    notes = _distinct(notes)
    return [a for a in notes if not any(a != b and f"\n{a}\n" in f"\n{b}\n" for b in notes)]


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, texts)))
