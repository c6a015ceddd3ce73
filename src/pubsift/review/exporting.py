"""A project's papers as records with their outcome, and that outcome read back from a record."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pubsift.formats.cleaning.values import as_text, split_list
from pubsift.record import Record
from pubsift.review.consensus import STATES, UNTOUCHED, Outcome
from pubsift.review.entries import (
    ABSTRACT,
    FULL_TEXT,
    IRRELEVANT,
    LABELS,
    MAYBE,
    RELEVANT,
    SKIP,
    UNREAD,
    Entry,
)
from pubsift.review.judging import tidy_tags
from pubsift.review.stages import sought
from pubsift.review.store import Store
from pubsift.review.store.connection import storable
from pubsift.review.studies import study_name, study_of

_NAMES = ("status", "note", "tags", "reason", "by", "at", "chosen", "votes", "assisted")
_OF_FULL_TEXT = ("status", "note", "tags", "reason", "by", "at", "votes", "assisted")
_OTHERS = ("study", "full_text", "topic_votes")
FIELDS = {
    name: f"review_{name}"
    for name in (*_NAMES, *(f"full_text_{name}" for name in _OF_FULL_TEXT), *_OTHERS)
}
SCORES = {  # a topic's or a design's field has ":" and its name after this
    "order": "review_score",
    "model": "review_model_score",
    "watch": "review_watch_score",
    "design": "review_design_score",
    "likely": "review_design",
}
TOPICS, TOPICS_JUDGED = "topics", "topics_judged"


@dataclass(frozen=True)
class Carried:
    """The judgement that came with a record."""

    decision: str
    note: str = ""
    tags: tuple[str, ...] = ()
    reason: str = ""

    @classmethod
    def by(cls, record: Record) -> "Carried | None":
        status, note, tags, reason = (record.extra.get(FIELDS[name], "") for name in _NAMES[:4])
        if record.label is None and not (status or note or tags or reason):
            return None
        if record.label is None:
            decision = SKIP if status == SKIP else UNREAD
        elif record.label:
            decision = MAYBE if status == MAYBE else RELEVANT
        else:
            decision = IRRELEVANT
        carried = cls(
            decision,
            storable(as_text(note)),
            tidy_tags(split_list(tags)),
            storable(as_text(reason)),
        )
        return None if carried == cls(UNREAD) else carried


def was_exported(record: Record) -> bool:
    return record.extra.get(FIELDS["status"]) in STATES


def is_outcome_field(name: str) -> bool:
    return name in FIELDS.values() or name.partition(":")[0] in SCORES.values()


def exported(
    store: Store, states: Collection[str] = STATES, stage: str = ABSTRACT
) -> Iterator[Record]:
    """Give the papers that are in one of these states at this stage, with that stage's label."""
    return (record for _, record in numbered(store, states, stage))


def numbered(store: Store, states: Collection[str], stage: str) -> Iterator[tuple[int, Record]]:
    abstracts, texts = (store.judgements_at(one).outcomes() for one in (ABSTRACT, FULL_TEXT))
    results = store.judgements_at(stage).outcomes()
    wanted = set(sought(store)) if texts or stage == FULL_TEXT else set()
    is_team = len(store.reviewers) > 1 or store.protocols.current.votes is not None
    study_names, files, ids = _study_names(store), store.documents.names(), set()
    topics = {topic.name: store.judgements_at(topic.question).outcomes() for topic in store.topics}
    for number, record in store.papers:
        while record.id in ids:  # two files may each number their records from 1
            record.id += f"-{number}"
        ids.add(record.id)
        state = results.get(number, UNTOUCHED).state
        if state not in states or (stage == FULL_TEXT and number not in wanted):
            continue
        fields = _fields(abstracts.get(number, UNTOUCHED), is_team)
        if number in texts or number in wanted:
            later = _fields(texts.get(number, UNTOUCHED), is_team or number not in wanted)
            if number not in wanted:  # its abstract has since been excluded
                later |= {"status": "", "reason": ""}
            fields |= {f"full_text_{name}": later[name] for name in _OF_FULL_TEXT}
        fields |= {"study": study_names.get(number, ""), "full_text": files.get(number, "")}
        record.label = LABELS.get(state)
        record.extra |= {FIELDS[name]: value for name, value in fields.items() if value}
        if topics:
            if TOPICS in record.extra:  # it came with the record, and was not taken for labels
                record.extra[f"{TOPICS}_2"] = record.extra[TOPICS]
            own = {name: outcomes.get(number, UNTOUCHED) for name, outcomes in topics.items()}
            record.extra |= _topic_fields(own, is_team)
        yield number, record


def _topic_fields(outcomes: Mapping[str, Outcome], with_votes: bool) -> dict[str, Any]:
    """A list alone can't tell a topic that the paper lacks from one that is not decided."""
    labels = {name: LABELS.get(outcome.state) for name, outcome in outcomes.items()}
    fields: dict[str, Any] = {
        TOPICS: [name for name, label in labels.items() if label],
        TOPICS_JUDGED: labels,
    }
    lines = []
    for name, outcome in outcomes.items():
        votes = outcome.votes + outcome.settlements
        if with_votes and any(vote.label for vote in votes):
            said = (f"{_voter(vote)} {'yes' if vote.label else 'no'}" for vote in votes)
            lines.append(f"{name}: {', '.join(said)}")
    return fields | ({FIELDS["topic_votes"]: "; ".join(lines)} if lines else {})


def _study_names(store: Store) -> dict[int, str]:
    heads = study_of(store)
    names = {head: f"{study_name(store.papers.paper(head))} (#{head})" for head in heads.values()}
    return {paper: names[head] for paper, head in heads.items()}


def _fields(outcome: Outcome, with_votes: bool) -> dict[str, str]:
    notes = {entry.note: entry.reviewer for entry in reversed(outcome.entries) if entry.note}
    is_shared = len(set(notes.values())) > 1
    signed = [f"{who}: {note}" if who and is_shared else note for note, who in notes.items()]
    deciding = outcome.deciding or outcome.votes
    return {
        "status": outcome.state,
        "note": "\n".join(signed[::-1]),
        "tags": "; ".join(dict.fromkeys(tag for entry in outcome.entries for tag in entry.tags)),
        "reason": outcome.reason,
        "by": "; ".join(dict.fromkeys(entry.reviewer for entry in deciding if entry.reviewer)),
        "at": max((entry.at for entry in deciding), default=""),
        "chosen": deciding[-1].chosen if deciding else "",
        "votes": "; ".join(map(_vote, outcome.votes + outcome.settlements)) if with_votes else "",
        "assisted": "; ".join(
            dict.fromkeys(e.reviewer for e in outcome.votes + outcome.settlements if e.assisted)
        ),
    }


def _vote(entry: Entry) -> str:
    return f"{_voter(entry)}: {entry.decision}" + (f" ({entry.reason})" if entry.reason else "")


def _voter(entry: Entry) -> str:
    return f"settled by {entry.reviewer}" if entry.settles else entry.reviewer or "imported"
