"""Trains models and word vectors."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

from pubsift.api.model import Model, as_model
from pubsift.api.papers import Input, Judgements, Papers, PathLike, as_path, text_of
from pubsift.api.teaching import ModelLabels, holds_answers, is_sample
from pubsift.errors import InputError, UsageError
from pubsift.formats.output import check_writable, replacing
from pubsift.progress import Listener, Progress
from pubsift.text import vectors as word_vectors
from pubsift.text.new_words import with_new_words
from pubsift.text.vocabulary import Vocabulary, count_papers_with_word
from pubsift.triage.training.dataset import (
    TrainingSet,
    gathered_in_ranked_order,
    judged_papers,
    training_set,
)
from pubsift.triage.training.fit import fit
from pubsift.triage.training.recipe import Recipe
from pubsift.triage.training.transfer import TransferOptions


def train(
    papers: Papers | None = None,
    *,
    relevant: Papers | None = None,
    irrelevant: Papers | None = None,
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
    progress: Listener | None = None,
) -> Model:
    """Learn from judged papers. `docs/training.md` and `docs/few-labels.md` explain the options."""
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
    if ((guide is not None and not fast) or self_train) and not Input.of(unlabelled).items:
        raise UsageError("--teacher and --self-train need papers to label. Give --unlabelled.")
    if teacher is not None and self_train:
        raise UsageError("--teacher and --self-train each label the same papers. Give one of them.")
    if fast and self_train:
        raise UsageError("--fast and --self-train each label the same papers. Give one of them.")
    if start_from is not None and vectors is not None:
        raise UsageError("The model to start from brings its own vectors. Leave out --vectors.")
    source, slow = (None if m is None else as_model(m).triage for m in (start_from, guide))
    judged, whole = Judgements(papers, relevant, irrelevant, has_answers), Progress(progress)
    material = Material.gather(
        judged,
        background,
        vectors,
        seed,
        whole,
        query=background_query,
        size=background_size,
        unlabelled=unlabelled,
        transfer=TransferOptions(source, slow, self_train),
        answers=ModelLabels.of(cast(Papers, teacher), whole) if has_answers else None,
        learn_words=not fast,
    )
    return material.fit(recipe, whole, ranked_order)


@dataclass(frozen=True)
class Material:
    """All that training reads."""

    papers: TrainingSet
    vocabulary: Vocabulary
    transfer: TransferOptions
    sources: list[str]
    in_ranked_order: bool

    @classmethod
    def gather(
        cls,
        judged: Judgements,
        background: Papers | None,
        vectors: PathLike | None,
        seed: int,
        progress: Progress,
        *,
        query: str | None = None,
        size: int | None = None,
        unlabelled: Papers | None = None,
        transfer: TransferOptions | None = None,
        answers: ModelLabels | None = None,
        learn_words: bool = True,
    ) -> "Material":
        """With `learn_words`, the unlabelled papers also bring words, and vectors for them."""
        records, transfer = judged.records(progress), transfer or TransferOptions()
        in_ranked_order, name, taught = gathered_in_ranked_order(records), judged.name, []
        if answers:
            usable = [record for record in records if record.label is not None and record.has_text]
            transfer = replace(transfer, labelled_by=answers.model, unchecked=not is_sample(usable))
            if transfer.unchecked:
                usable, name = answers.standing_in(usable), answers.source
            else:
                taught = answers.beside(usable)
                in_ranked_order |= answers.has_picked(usable)
        else:
            usable = judged_papers(records, name)
        random_papers, pile = Input.of(background), Input.of(unlabelled)
        easy = list(random_papers.records("unused", progress))
        if query:
            from pubsift.api.fetching import background_sample

            easy += background_sample(query, usable, size, seed, progress)
        unjudged = [record for record in pile.records("unused", progress) if record.has_text]
        papers = replace(training_set(usable, easy, seed, name, unjudged), model_labelled=taught)
        if (transfer.teacher or transfer.self_train) and pile.items and not papers.unlabelled:
            raise InputError(
                f"{pile.name}: no paper is left to label, since each is judged, is background or "
                "has no text. Give --unlabelled other papers."
            )

        progress(0.0, "reading the words")
        with_words = [*papers.records, *taught, *(papers.unlabelled if learn_words else [])]
        texts = [f"{record.title} {record.abstract}" for record in with_words]
        counts = count_papers_with_word(texts)
        path = word_vectors.DEFAULT_VECTORS if vectors is None else as_path(vectors)
        known = (
            transfer.source.vocabulary
            if transfer.source
            else word_vectors.read_vectors(path, counts)
        )
        if transfer.source or (unjudged and learn_words):
            known = with_new_words(known, texts, counts)
        return cls(
            papers,
            known.extended(counts),
            transfer,
            [source.name for source in [*judged.paths, *random_papers.paths, *pile.paths]],
            in_ranked_order,
        )

    def fit(self, recipe: Recipe, progress: Progress, ranked_order: bool = False) -> Model:
        ranked_order |= self.in_ranked_order
        return Model(
            fit(
                self.papers,
                self.vocabulary,
                recipe,
                self.transfer,
                progress,
                sources=self.sources,
                ranked_order=ranked_order,
            )
        )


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
    records = papers.records("unused", Progress(progress))
    settings = word2vec.Word2VecSettings(dimensions, window, min_count, epochs, seed)
    vectors = word2vec.train_vectors(records, settings, papers.name, Progress(progress))
    name = path.name.lower()
    with replacing(path, compress=name.endswith(".gz")) as out:
        word_vectors.write_vectors(vectors, out, name.removesuffix(".gz"))
    return len(vectors[0])
