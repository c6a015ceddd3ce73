"""Makes the entries for what a reviewer does: a vote, a settlement, a remark or an undo."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pubsift.errors import UsageError
from pubsift.review.entries import (
    ABSTRACT,
    FULL_TEXT,
    IMPORT,
    IRRELEVANT,
    LABELS,
    NOBODY,
    NOT_RETRIEVED,
    UNDO,
    UNREAD,
    Entry,
    combined,
    is_topic,
)
from pubsift.review.store import Store
from pubsift.review.store.authors import Author
from pubsift.review.store.connection import now, storable
from pubsift.wording import not_among


@dataclass(frozen=True)
class Judgement:
    """What a reviewer says of a paper. What is None stays as it was."""

    action: str
    decision: str | None
    chosen: str
    note: str | None
    tags: tuple[str, ...] | None
    reason: str | None
    settles: bool
    stage: str


def entry_for(store: Store, author: Author, paper: int, said: Judgement) -> Entry:
    judgements = store.judgements_at(said.stage)
    standing = judgements.standing_on(paper)
    if said.settles:
        own = [entry for entry in standing if entry.settles]
        old, saw = combined(own), [entry for entry in standing if not entry.settles]
    else:
        own = [entry for entry in standing if entry.reviewer == author.name and not entry.settles]
        old = judgements.seen_by(author.name, paper)
        saw = [entry for entry in standing if entry.reviewer == NOBODY]

    decision = said.decision or (old.decision if old else UNREAD)
    is_own = old is not None and old.reviewer != NOBODY and not old.remark
    remark = said.decision is None and not is_own and not said.settles
    was_read = old is not None and old.answer is not None and old.chosen != IMPORT
    if said.decision is None and len({entry.answer for entry in own} - {None}) > 1:
        # A note chooses between no two answers. It stands beside them.
        own, remark = [entry for entry in own if entry.remark], True
    elif remark:
        own = [entry for entry in own if entry.remark]
    reason = _reason(old, decision, said.reason)
    if (said.stage, decision) == (FULL_TEXT, IRRELEVANT) and not remark:
        is_kept = said.decision is None and old is not None and reason == old.reason
        _check_reason(reason, () if is_kept else judgements.protocol.reasons)
    if old and is_own and old.answer and decision == old.decision:
        assisted = old.assisted  # it was decided then, whatever has been shown since
    else:
        stage = ABSTRACT if is_topic(said.stage) else said.stage
        assisted = store.answers.were_shown(author.name, stage, paper)
    return Entry(
        uid=uid_for(said.action, paper, said.stage),
        action=said.action,
        record=old.record if old and said.decision is None else store.papers.shown(paper),
        reviewer=author.name,
        author=author.key,
        at=now(),
        decision=decision,
        chosen=old.chosen if old and was_read else said.chosen,  # a change of mind is no new find
        round=store.sources.round,
        note=(old.note if old else "") if said.note is None else storable(said.note).strip(),
        tags=(old.tags if old else ()) if said.tags is None else said.tags,
        reason=reason,
        settles=said.settles,
        replaces=tuple(entry.uid for entry in own),
        saw=tuple(entry.uid for entry in saw),
        remark=remark,
        stage=said.stage,
        assisted=assisted,
    )


def uid_for(action: str, paper: int, stage: str) -> str:
    return f"{action}-{paper}-{stage}" if is_topic(stage) else f"{action}-{paper}"


def _reason(old: Entry | None, decision: str, given: str | None) -> str:
    if LABELS.get(decision):
        return ""
    if given is not None:
        return _line(given)
    # Why a report could not be had is no reason to exclude it, nor the other way round.
    is_kept = old and (old.decision == NOT_RETRIEVED) == (decision == NOT_RETRIEVED)
    return old.reason if old and is_kept else ""


def _check_reason(reason: str, allowed: Sequence[str]) -> None:
    if not reason:
        choice = f"one of: {'; '.join(allowed)}" if allowed else "one"
        raise UsageError(f"Excluding a full text needs a reason. Give {choice}.")
    if allowed and reason.casefold() not in map(str.casefold, allowed):
        raise UsageError(not_among(reason, "reason in the protocol", allowed))


def undoing(entry: Entry, author: Author) -> Entry:
    return replace(
        entry,
        uid=f"undo-{entry.uid}",
        action=f"undo-{entry.action}",
        reviewer=author.name if entry.author else NOBODY,
        author=author.key if entry.author else NOBODY,
        at=now(),
        decision=UNDO,
        undoes=entry.uid,
        note="",
        tags=(),
        reason="",
        replaces=(),
        saw=(),
    )


def tidy_tags(tags: Iterable[str]) -> tuple[str, ...]:
    """A semicolon divides tags, as it does in exported files."""
    parts = ";".join([tags] if isinstance(tags, str) else tags).split(";")
    return tuple(dict.fromkeys(filter(None, map(_line, parts))))


def _line(text: str) -> str:
    return " ".join(storable(text).split())
