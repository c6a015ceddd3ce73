"""Reads all that training needs: the judged papers, the other papers, and their words."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pubsift.api.model import Model
from pubsift.api.papers import Input, Judgements, PathLike, as_path
from pubsift.api.teaching import ModelLabels, is_sample
from pubsift.errors import InputError
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.text.new_words import with_new_words
from pubsift.text.vectors import DEFAULT_VECTORS, read_vectors
from pubsift.text.vocabulary import Vocabulary, count_papers_with_word
from pubsift.triage.topics import Card, TopicModels
from pubsift.triage.training.body import with_bodies
from pubsift.triage.training.dataset import (
    TrainingSet,
    gathered_in_ranked_order,
    judged_papers,
    training_set,
)
from pubsift.triage.training.fit import fit
from pubsift.triage.training.recipe import Recipe
from pubsift.triage.training.transfer import TransferOptions


@dataclass(frozen=True)
class Extras:
    """What training reads beside the judged papers."""

    background: Input
    query: str | None = None  # for more background
    size: int | None = None
    unlabelled: Input = field(default_factory=lambda: Input([]))
    vectors: PathLike | None = None
    learn_words: bool = True  # the unlabelled papers also bring words, and vectors for them

    @property
    def paths(self) -> list[Path]:
        return [*self.background.paths, *self.unlabelled.paths]

    def read(
        self, judged: Sequence[Record], seed: int, progress: Progress
    ) -> tuple[list[Record], list[Record]]:
        """Give the background, and the unlabelled papers."""
        easy = list(self.background.records("unused", progress))
        if self.query:
            from pubsift.api.fetching import background_sample

            easy += background_sample(self.query, judged, self.size, seed, progress)
        return easy, [r for r in self.unlabelled.records("unused", progress) if r.has_text]

    def check_left(self, unlabelled: Sequence[Record]) -> None:
        if self.unlabelled.items and not unlabelled:
            raise InputError(
                f"{self.unlabelled.name}: no paper is left to label, since each is judged, is "
                "background or has no text. Give --unlabelled other papers."
            )

    def vocabulary(
        self,
        labelled: Sequence[Record],
        unlabelled: Sequence[Record],
        source: Vocabulary | None,
        progress: Progress,
    ) -> Vocabulary:
        progress(0.0, "reading the words")
        unlabelled = unlabelled if self.learn_words else []
        texts = [f"{record.title} {record.abstract}" for record in [*labelled, *unlabelled]]
        counts = count_papers_with_word(texts)
        path = DEFAULT_VECTORS if self.vectors is None else as_path(self.vectors)
        known = source or read_vectors(path, counts)
        if source or unlabelled:
            known = with_new_words(known, texts, counts)
        return known.extended(counts)


@dataclass(frozen=True)
class Material:
    """All that the training for one question reads."""

    papers: TrainingSet
    vocabulary: Vocabulary
    transfer: TransferOptions
    sources: list[str]
    in_ranked_order: bool

    @classmethod
    def gather(
        cls,
        judged: Judgements,
        extras: Extras,
        seed: int,
        progress: Progress,
        transfer: TransferOptions | None = None,
        answers: ModelLabels | None = None,
    ) -> "Material":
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
        easy, unjudged = extras.read(usable, seed, progress)
        papers = replace(training_set(usable, easy, seed, name, unjudged), model_labelled=taught)
        if transfer.teacher or transfer.self_train:
            extras.check_left(papers.unlabelled)
        known = transfer.source.vocabulary if transfer.source else None
        return cls(
            papers,
            extras.vocabulary([*papers.records, *taught], papers.unlabelled, known, progress),
            transfer,
            [source.name for source in [*judged.paths, *extras.paths]],
            in_ranked_order,
        )

    def fit(self, recipe: Recipe, progress: Progress, ranked_order: bool = False) -> Model:
        model = fit(
            self.papers,
            self.vocabulary,
            recipe,
            self.transfer,
            progress,
            sources=self.sources,
            ranked_order=ranked_order or self.in_ranked_order,
        )
        (model,) = with_bodies([model], [self.papers], progress)
        return Model(replace(TopicModels.of(model), card=Card.of_today()))
