"""Some of a project's papers, by decision, topic and study design, with their scores."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from scipy.special import expit

from pubsift.errors import ModelError
from pubsift.record import Record
from pubsift.review.designs import DESIGNS, Designs, design_named
from pubsift.review.entries import ABSTRACT, LABELS, RELEVANT, TOPIC
from pubsift.review.exporting import SCORES, numbered
from pubsift.review.session import Review

log = logging.getLogger(__name__)

Column = tuple[str, Mapping[int, float]]  # a field's name, and its value for each paper

_WATCH = "watch"  # the name of a watch's scores


@dataclass(frozen=True)
class Selection:
    states: Collection[str]
    stage: str = ABSTRACT
    topic: str | None = None  # only the papers that the team has put in it
    design: str | None = None  # only those that reach its cut-off
    sort: str | None = None  # a design, whose likeliest papers come first


def selected(
    review: Review, selection: Selection, with_scores: bool
) -> Iterable[tuple[int, Record]]:
    """What is not stored yet is worked out here, and the file stays as it is."""
    store, designs = review.store, review.designs
    design, sort = (name and design_named(name) for name in (selection.design, selection.sort))
    wanted: Collection[int] = range(1, store.papers.records + 1)
    if selection.topic:
        outcomes = store.judgements_at(store.topics.find(selection.topic).question).outcomes()
        wanted = {paper for paper, outcome in outcomes.items() if outcome.state == RELEVANT}
    if design or sort:
        designs.check_wanted()
        designs.catch_up(keeps=bool(review.worker))
    if design:
        wanted = set(designs.passing(design, wanted))
    found = numbered(store, selection.states, selection.stage)
    papers: Iterable[tuple[int, Record]] = (pair for pair in found if pair[0] in wanted)
    if with_scores:
        papers = _scored(
            papers, [*_learnt(review), *_stored(review)], designs if design or sort else None
        )
    if sort:
        records = dict(papers)
        return [(number, records[number]) for number in designs.sorted(sort, records)]
    return papers


def _scored(
    papers: Iterable[tuple[int, Record]], columns: list[Column], designs: Designs | None
) -> Iterator[tuple[int, Record]]:
    for number, record in papers:
        scores = {name: values[number] for name, values in columns if number in values}
        if designs and (own := designs.of(number)):
            scores |= {f"{SCORES['design']}:{name}": own[name] for name in DESIGNS}
        record.extra |= {name: float(f"{score:.6g}") for name, score in scores.items()}
        if designs and (likely := designs.likely(number)):
            record.extra[SCORES["likely"]] = "; ".join(likely)
        yield number, record


def _learnt(review: Review) -> list[Column]:
    """Give the orders that the team's decisions teach, and the saved model's probabilities."""
    store, queue = review.store, review.queue
    questions = {"": ABSTRACT} | {f":{topic.name}": topic.question for topic in store.topics}
    columns: list[Column] = []
    with queue.turn:
        try:
            while queue.prepare(keeps=bool(review.worker)):
                pass
        except ModelError as error:  # no model may keep the judgements from their owner
            log.warning("Left out the scores of the order and of the saved model. %s", error)
            return []
        for suffix, question in questions.items():
            outcomes = store.judgements_at(question).outcomes()
            labels = {paper: LABELS.get(outcome.state) for paper, outcome in outcomes.items()}
            columns.append((SCORES["order"] + suffix, queue.scores(labels, question)))
        if prior := queue.prior:
            for topic in ["", *prior.models.names]:
                scores = dict(zip(prior.papers, expit(prior.of(topic)).tolist(), strict=True))
                columns.append((SCORES["model"] + (topic and f":{topic}"), scores))
    return columns


def _stored(review: Review) -> Iterator[Column]:
    scores = review.store.scores
    for question in scores.questions(_WATCH):
        suffix = "" if question == ABSTRACT else f":{question.removeprefix(TOPIC)}"
        yield SCORES["watch"] + suffix, scores.of(_WATCH, question)
