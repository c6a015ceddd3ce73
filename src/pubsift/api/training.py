"""Trains models and word vectors."""

import json
import logging
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from pubsift.api.material import Extras, Material
from pubsift.api.model import Model, as_model
from pubsift.api.papers import Input, Papers, PathLike, as_path, noting_bodies, text_of
from pubsift.api.teaching import ModelLabels, holds_answers
from pubsift.api.topics import Labels, Listed
from pubsift.errors import InputError, UsageError
from pubsift.formats.cleaning.values import clean
from pubsift.formats.output import check_writable, replacing
from pubsift.progress import Listener, Progress
from pubsift.text import vectors as word_vectors
from pubsift.triage.model import Triage
from pubsift.triage.topics import Card, TopicModels
from pubsift.triage.training.dataset import gathered_in_ranked_order
from pubsift.triage.training.fit_topics import fit_topics
from pubsift.triage.training.recipe import Recipe
from pubsift.triage.training.topic_set import topic_set
from pubsift.triage.training.transfer import TransferOptions

log = logging.getLogger(__name__)


def train(
    papers: Papers | None = None,
    *,
    relevant: Listed = None,
    irrelevant: Listed = None,
    topics: str | Sequence[str] | None = None,
    topic: str | None = None,
    background: Papers | None = None,
    background_query: str | None = None,
    background_size: int | None = None,
    model: str = "auto",
    effort: str = "standard",
    preset: str = "default",
    settings: Mapping[str, Any] | PathLike | None = None,
    networks: int | None = None,
    vectors: PathLike | None = None,
    encoder: PathLike | None = None,
    start_from: Model | PathLike | None = None,
    unlabelled: Papers | None = None,
    self_train: bool = False,
    teacher: Model | Papers | None = None,
    fast: bool = False,
    ranked_order: bool = False,
    seed: int = 0,
    full_text: bool = False,
    name: str = "",
    description: str = "",
    title_column: str | None = None,
    abstract_column: str | None = None,
    label_column: str | Sequence[str] | None = None,
    encoding: str | None = None,
    progress: Listener | None = None,
) -> Model:
    """Learn from judged papers. See `docs/training.md`, `few-labels.md` and `topics.md`."""
    recipe = recipe_with(
        settings,
        model,
        preset,
        effort=effort,
        seed=seed,
        networks=networks,
        encoder=None if encoder is None else str(encoder),
        fast=fast,
    )
    has_answers = holds_answers(teacher)
    guide = None if has_answers else cast(Model | PathLike | None, teacher)
    columns: dict[str, str | bool | None] = {
        "title_column": title_column,
        "abstract_column": abstract_column,
        "encoding": encoding,
    }
    unlabelled = Input.of(unlabelled).reading(**columns)
    columns["full_text"] = full_text
    background = Input.of(background).reading(**columns)
    if ((guide is not None and not fast) or self_train) and not unlabelled.items:
        raise UsageError("--teacher and --self-train need papers to label. Give --unlabelled.")
    if teacher is not None and self_train:
        raise UsageError("--teacher and --self-train each label the same papers. Give one of them.")
    if fast and self_train:
        raise UsageError("--fast and --self-train each label the same papers. Give one of them.")
    if start_from is not None and vectors is not None:
        raise UsageError("The model to start from brings its own vectors. Leave out --vectors.")
    others = [None if other is None else as_model(other) for other in (start_from, guide)]
    whole = Progress(progress)
    labels = Labels(papers, relevant, irrelevant, topics, label_column, columns)
    if has_answers and labels.has_topics:
        raise UsageError("A language model's answers have no topics. Leave out --teacher.")
    if topic and not (labels.has_topics or any(other and other.topics for other in others)):
        raise UsageError("--topic chooses among topics, and there are none. Give --topics as well.")
    extras = Extras(background, background_query, background_size, unlabelled, vectors, not fast)
    if labels.has_topics and not topic:
        trained = _for_topics(labels, extras, others, recipe, self_train, ranked_order, whole)
    else:
        source, slow = (m.topic(topic if m.topics else None).triage if m else None for m in others)
        material = Material.gather(
            labels.judgements(topic, whole, may_be_empty=has_answers),
            extras,
            seed,
            whole,
            TransferOptions(source, slow, self_train),
            ModelLabels.of(cast(Papers, teacher), whole) if has_answers else None,
        )
        trained = material.fit(recipe, whole, ranked_order).models
    return Model(replace(trained, card=Card.of_today(clean(name), clean(description))))


def _for_topics(
    labels: Labels,
    extras: Extras,
    others: Sequence[Model | None],
    recipe: Recipe,
    self_train: bool,
    ranked_order: bool,
    progress: Progress,
) -> TopicModels:
    """`others` are the model to start from and the teacher."""
    judged = labels.by_topic(progress)
    accepted = [
        replace(record, label=int((row == 1).any()))
        for record, row in zip(judged.records, judged.values, strict=True)
    ]
    easy, unjudged = extras.read(accepted, recipe.seed, progress)
    papers = topic_set(
        judged.records, judged.names, judged.values, easy, recipe.seed, judged.name, unjudged
    )
    if others[1] or self_train:
        extras.check_left(papers.unlabelled)
    transfers = [
        TransferOptions(_same_topic(others[0], name), _same_topic(others[1], name), self_train)
        for name in papers.names
    ]
    known = others[0].models.vocabulary if others[0] else None
    return fit_topics(
        papers,
        extras.vocabulary(papers.records, papers.unlabelled, known, progress),
        recipe,
        transfers,
        progress,
        sources=[path.name for path in [*judged.paths, *extras.paths]],
        ranked_order=ranked_order or gathered_in_ranked_order(judged.records),
    )


def _same_topic(model: Model | None, topic: str) -> Triage | None:
    """A model with no topics serves each of ours."""
    if not model or not model.topics:
        return model.triage if model else None
    if topic.casefold() in map(str.casefold, model.topics):
        return model.topic(topic).triage
    log.warning("%s has no topic %r, so that is learnt from its labels alone.", model.name, topic)
    return None


def recipe_with(
    settings: Mapping[str, Any] | PathLike | None, model: str, preset: str, **others: Any
) -> Recipe:
    """Settings may name their model and preset, as the file that tuning writes does."""
    changes = dict(settings if isinstance(settings, Mapping) else read_settings(settings))
    named = {"model": model, "preset": preset}
    for key, unset in (("model", "auto"), ("preset", "default")):
        theirs = str(changes.pop(key, named[key]))
        if named[key] not in (unset, theirs):
            raise UsageError(f"The settings are for the {key} {theirs!r}, not {named[key]!r}.")
        named[key] = theirs
    return Recipe(model=named["model"], preset=named["preset"], changes=changes, **others)


def read_settings(path: PathLike | None) -> dict[str, Any]:
    if path is None:
        return {}
    try:
        text = text_of(path)
        return dict(json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text))
    except (OSError, ValueError, RecursionError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f'{path}: can\'t read settings: {cause}. Write lines such as cell = "lstm".'
        ) from None


def train_vectors(
    papers: Papers,
    path: PathLike,
    *,
    dimensions: int = 200,
    window: int = 5,
    min_count: int = 4,
    epochs: int = 10,
    seed: int = 0,
    progress: Listener | None = None,
) -> int:
    """Train word2vec on any papers, write the vectors, and give the number of words.

    `.bin` is word2vec's binary format, `.safetensors` our 8-bit one, and any other name is text.
    """
    from pubsift.text import word2vec

    if min(dimensions, window, min_count, epochs) < 1 or not 0 <= seed < 2**32:
        raise UsageError(
            "The dimensions, window, least count and epochs must be 1 or more, "
            f"and the seed from 0 to {2**32 - 1}."
        )
    papers, path = Input.of(papers), as_path(path)
    check_writable(path, papers.paths, holds_papers=False)
    records = noting_bodies(papers.records("unused", Progress(progress)), "word2vec")
    settings = word2vec.Word2VecSettings(dimensions, window, min_count, epochs, seed)
    vectors = word2vec.train_vectors(records, settings, papers.name, Progress(progress))
    name = path.name.lower()
    with replacing(path, compress=name.endswith(".gz")) as out:
        word_vectors.write_vectors(vectors, out, name.removesuffix(".gz"))
    return len(vectors[0])
