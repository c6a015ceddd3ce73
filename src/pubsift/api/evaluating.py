"""Measures a model on judged papers."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from pubsift.api.model import Model, Rules, as_model, file_of, write_page
from pubsift.api.papers import Input, Judgements, Papers, PathLike, as_path, not_judged
from pubsift.api.topic_columns import TOPICS_COLUMN, AlreadyRead, lists_topics, topic_columns
from pubsift.api.topics import Labels, Listed, TopicLabels
from pubsift.errors import InputError, UsageError
from pubsift.formats.cleaning.columns import plain
from pubsift.formats.cleaning.topic_cells import topic_key
from pubsift.formats.output import check_writable
from pubsift.progress import Listener, Progress
from pubsift.record import Record
from pubsift.triage import evaluation
from pubsift.triage.groups import groups_by
from pubsift.triage.predictions import Judged, Predictions
from pubsift.triage.rules import absent_fields
from pubsift.triage.topic_evaluation import evaluate_topics
from pubsift.triage.training.dataset import judged_papers
from pubsift.triage.training.topic_set import NOT_JUDGED
from pubsift.wording import for_caller, not_among, some

log = logging.getLogger(__name__)


def evaluate(
    model: Model | PathLike,
    papers: Papers | None = None,
    *,
    relevant: Listed = None,
    irrelevant: Listed = None,
    topics: str | Sequence[str] | None = None,
    topic: str | None = None,
    against: Model | PathLike | None = None,
    by: str | Sequence[str] | None = None,
    recall: float | None = None,
    prevalence: float | None = None,
    keep_unsure: bool = False,
    rules: Rules | None = None,
    report: PathLike | None = None,
    full_text: bool = False,
    title_column: str | None = None,
    abstract_column: str | None = None,
    label_column: str | Sequence[str] | None = None,
    encoding: str | None = None,
    progress: Listener | None = None,
) -> Any:
    """Measure a model on judged papers, cut at the best held-out F1 unless `recall` is given.

    Gives an `Evaluation`; or, for a model's several topics, a `TopicEvaluation`.
    """
    options: dict[str, Any] = {
        "title_column": title_column,
        "abstract_column": abstract_column,
        "encoding": encoding,
        "full_text": full_text,
    }
    labels = Labels(papers, relevant, irrelevant, topics, label_column, options)
    parts = labels.papers, *labels.relevant.values(), *labels.irrelevant.values()
    whole = Input([item for part in parts for item in part.items])
    if not whole.items:
        raise UsageError("Give judged papers: labelled files, or --relevant and --irrelevant.")
    if report is not None:
        inputs = [*whole.paths, *files_of(model), *files_of(against), *file_of(rules)]
        check_writable(as_path(report), inputs, holds_papers=False)
    given = [as_model(model), *([] if against is None else [as_model(against)])]
    chosen = _for_topic(given, topic, labels)
    ours, other_name = chosen[0], _name_of_other(chosen)
    cuts = [ours.cut_offs(recall, prevalence), *(m.cut_offs(recall, None) for m in chosen[1:])]
    parsed = given[0].rules(rules, topic if given[0].topics else None)

    reading = Progress(progress)
    records, by_topic = _read(labels, ours, topic, whole.name, reading)
    fields = [by] if isinstance(by, str) else by or []
    groups = {field: groups_by(records, field, whole.name) for field in fields}
    for warning in absent_fields(parsed, records):
        log.warning("%s", for_caller(warning))
    steps = reading.split([("", 1)] * len(chosen))
    first, *others = (
        Predictions.of(one.models, records, cut_offs, keep_unsure, parsed, step)
        for one, cut_offs, step in zip(chosen, cuts, steps, strict=True)
    )
    trial = evaluation.Trial(first, others[0] if others else None, other_name, prevalence, groups)
    trial.warn_of_training_papers()
    result = (
        evaluate_topics(trial, by_topic, whole.name) if ours.topics else evaluation.evaluate(trial)
    )
    if report is not None:
        from pubsift.reports.evaluation import evaluation_page

        sources = [path.name for path in whole.paths]
        write_page(evaluation_page(result, ours.models, ours.name, sources), report)
    return result


def files_of(model: Model | PathLike | None) -> list[Path]:
    return model.files if isinstance(model, Model) else file_of(model)


def _for_topic(models: Sequence[Model], topic: str | None, labels: Labels) -> list[Model]:
    """A model with no topics stands for the one that is named."""
    kinds = {bool(model.topics) for model in models}
    if topic is not None:
        return [model.topic(topic) if model.topics else model for model in models]
    if len(kinds) > 1:
        names = next(model.topics for model in models if model.topics)
        raise UsageError(
            "Only one of the two models has topics. Say with --topic which the other is for: "
            f"{some(names, 20)}."
        )
    if labels.has_topics and kinds == {False}:
        raise UsageError(
            "These labels have topics, and the model has none. Say with --topic which it is for."
        )
    return list(models)


def _name_of_other(models: Sequence[Model]) -> str:
    return models[-1].name if models[-1].name not in ("", models[0].name) else "the other model"


def _read(
    labels: Labels, model: Model, topic: str | None, source: str, progress: Progress
) -> tuple[list[Record], dict[str, Judged]]:
    """Give the papers to measure: with their labels, or else with those of each topic."""
    found = _find(labels, model.topics, topic, progress)
    if isinstance(found, Judgements):
        records = found.records(progress)
    elif topic is not None:
        spellings = {topic_key(name): name for name in found.names}
        if not (name := spellings.get(topic_key(str(topic).strip()))):
            raise UsageError(not_among(topic, f"topic in {source}", found.names))
        records = found.of(name)
    else:
        is_judged = (found.values != NOT_JUDGED).any(axis=1).tolist()
        pairs = zip(found.records, is_judged, strict=True)
        marked = [replace(record, label=1 if judged else None) for record, judged in pairs]
        usable = np.array([record.label is not None and record.has_text for record in marked])
        judged_papers(marked, source)
        own = {topic_key(name): name for name in [*model.topics, *model.models.left_out]}
        names = [own.get(topic_key(name), name) for name in found.names]
        values = dict(zip(names, found.values[usable].T, strict=True))
        return list(compress(found.records, usable)), values
    return evaluation.papers_to_measure(judged_papers(records, source), source), {}


def _find(
    labels: Labels, topics: Sequence[str], topic: str | None, progress: Progress
) -> Judgements | TopicLabels:
    """Where the caller has not said, look for the topics' own columns, or for a list of them."""
    if labels.has_topics:  # only a list of a paper's topics says that it lacks all the others
        return labels.by_topic(progress, known=topics if labels.topics else ())
    wanted = [topic] if topic is not None else topics
    papers, columns = labels.papers, labels.columns
    if topics and columns:
        if named := [name for name in topics if plain(name) == plain(columns[0])]:
            return TopicLabels.read(papers, label_column=named, progress=progress)
    elif wanted and not columns and not (labels.relevant or labels.irrelevant):
        files: list[str] = []
        records = list(papers.records("unused", progress, files=files))
        texts = papers.texts_to_join()
        papers = AlreadyRead(list(records), source=papers.name)
        named, has_list = topic_columns(records, wanted), any(map(lists_topics, records))
        if named and (len(named) == len(wanted) or not has_list):
            return TopicLabels.read(papers, label_column=named)
        if has_list:
            pairs = not_judged(list(zip(files, records, strict=True)), texts, TOPICS_COLUMN)
            papers = replace(papers, items=[record for _, record in pairs])
            return TopicLabels.read(papers, topics=TOPICS_COLUMN, known=topics)
        if not topics:
            return Judgements(papers, None, None)
    if topics:
        raise InputError(
            f"{papers.name}: the model has topics, and these labels name none. Name the column "
            "that lists them with --topics, give --relevant TOPIC=FILE, or say with --topic which "
            f"one the labels are for: {some(topics, 20)}."
        )
    return labels.judgements(None, progress)
