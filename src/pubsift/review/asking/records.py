"""Answers as the fields of a record, and their score read back from one."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields, replace

from pubsift.record import VERDICT_FIELDS, Record
from pubsift.review.asking.answers import UNDECIDED, Answer, from_dicts, score_of
from pubsift.review.asking.prompt import Prompt, abstract_parts
from pubsift.review.exporting import exported
from pubsift.review.store import Store

PASSES, FAILS, UNANSWERED = "passes", "fails", "unanswered"
_FIELDS = ("score", "verdict", "answers", "answered_by", "unanswered")


def with_answers(record: Record, answers: Sequence[Answer], model: str, cause: str) -> Record:
    """`cause` says why there are no answers, if there are none. Then there is no score either."""
    is_asked = record.extra.get("verdict") in (PASSES, FAILS, UNANSWERED)
    stale = VERDICT_FIELDS if record.was_ranked else _FIELDS if is_asked else ()
    extra = {
        f"{name}_2" if name in _FIELDS else name: value  # a column of the user's own
        for name, value in record.extra.items()
        if name not in stale
    }
    score = score_of(answers) if answers else None
    own = {
        "score": score,
        "verdict": UNANSWERED if score is None else PASSES if score >= UNDECIDED else FAILS,
        "answers": list(map(asdict, answers)),
        "answered_by": model if answers else "",
        "unanswered": "" if answers else cause,
    }
    values = {field.name: getattr(record, field.name) for field in fields(Record)}
    return replace(Record(**values), extra=own | extra)


def readable(record: Record) -> Record:
    """Give it with a line for each answer, for a format that holds only text."""
    lines = "\n".join(map(str, from_dicts(record.extra["answers"])))
    return replace(record, extra=record.extra | {"answers": lines})


def score_in(record: Record) -> float | None:
    """Give the score that `with_answers` gave, after a round through any format."""
    try:  # a spreadsheet may have saved it with a decimal comma
        score = float(str(record.extra["score"]).replace(",", "."))
    except (KeyError, ValueError):
        return None
    return score if record.extra.get("answered_by") and 0 <= score <= 1 else None


def answered_papers(store: Store, prompt: Prompt) -> Iterator[Record]:
    """Give a project's papers as `export` does, with the answers about their abstracts."""
    for record in exported(store):
        answers = store.answers.get(prompt.digest(abstract_parts(record)))
        yield with_answers(record, answers, prompt.model, cause_for(record))


def cause_for(record: Record) -> str:
    """Say why a paper that was not asked about has no answers."""
    return "not asked yet" if abstract_parts(record) else "it has no text"


def best_first(records: Sequence[Record]) -> list[Record]:
    """The unanswered stand above those that fail, so that cutting off the end excludes none."""
    scores = [UNDECIDED if (score := score_in(one)) is None else score for one in records]
    return [records[place] for place in sorted(range(len(records)), key=lambda p: -scores[p])]
