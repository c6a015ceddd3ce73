"""A language model's answers as `train`'s teacher: a file that `ask` wrote, or a project."""

import logging
import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from pubsift.api.model import Model
from pubsift.api.papers import Input, Papers, as_path
from pubsift.errors import InputError
from pubsift.formats.project_file import is_project
from pubsift.formats.writing import WRITERS
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.review.asking.answers import UNDECIDED
from pubsift.review.asking.records import answered_papers, score_in
from pubsift.review.store import Store
from pubsift.triage.fingerprints import fingerprints
from pubsift.triage.training.dataset import FEW
from pubsift.wording import count, some

log = logging.getLogger(__name__)


def holds_answers(teacher: Model | Papers | None) -> bool:
    if not isinstance(teacher, str | os.PathLike):
        return teacher is not None and not isinstance(teacher, Model)
    if is_project(path := as_path(teacher)):
        return True
    if not path.is_file() or Path(path.name.lower().removesuffix(".gz")).suffix[1:] not in WRITERS:
        return False
    with path.open("rb") as file:  # a model may have any name
        return file.read(9)[4:] != b"\0\0\0\0{"


@dataclass(frozen=True)
class ModelLabels:
    """The papers that a language model has an opinion on, each with that as its label."""

    papers: list[Record]
    model: str
    source: str

    @classmethod
    def of(cls, teacher: Papers, progress: Progress) -> "ModelLabels":
        given = Input.of(teacher)
        if given.paths and is_project(given.paths[0]):
            with closing(Store(given.paths[0])) as store:
                prompt = store.answers.prompt
                records = list(answered_papers(store, prompt)) if prompt else []
        else:
            records = list(given.records("unused", progress))
        scored = [(one, score) for one in records if (score := score_in(one)) is not None]
        if not scored:
            raise InputError(
                f"{given.name}: no paper in it has a language model's answers. Give --teacher a "
                "model, a file that 'pubsift ask' wrote, or a project that it has read."
            )
        papers = [
            replace(record, label=int(score > UNDECIDED))
            for record, score in scored
            if score != UNDECIDED and record.has_text
        ]
        if left_out := len(records) - len(papers):
            log.warning("Left out %s, unanswered or all unclear.", count(left_out, "paper"))
        names = sorted({str(record.extra["answered_by"]) for record, _ in scored})
        return cls(papers, some(names), given.name)

    def beside(self, judged: Sequence[Record]) -> list[Record]:
        """Give those that nobody has judged."""
        known = {key for record in judged for key in fingerprints(record)}
        return [paper for paper in self.papers if known.isdisjoint(fingerprints(paper))]

    def standing_in(self, judged: Sequence[Record]) -> list[Record]:
        """Give the judged papers and the others together, for a model that has no sample."""
        papers = [*judged, *self.beside(judged)]
        relevant = sum(paper.label == 1 for paper in papers)
        if min(relevant, len(papers) - relevant) < 2:
            raise InputError(
                f"{self.source}: by its answers {count(relevant, 'paper')} would be relevant and "
                f"{len(papers) - relevant:,} irrelevant, and training needs at least 2 of each. "
                "Ask about more papers, or ask a more capable model."
            )
        return papers

    def has_picked(self, judged: Sequence[Record]) -> bool:
        """Was the sample read from the top of its list? Then few in it are papers that it fails."""
        rejected = {key for one in judged if not one.label for key in fingerprints(one)}
        sample = [one.label for one in self.papers if not rejected.isdisjoint(fingerprints(one))]
        rest = [one.label for one in self.beside(judged)]
        if len(sample) < FEW or not rest:
            return False
        return sample.count(0) / len(sample) < rest.count(0) / len(rest) / 2


def is_sample(judged: Sequence[Record]) -> bool:
    """Are these enough to set the cut-off by themselves?"""
    return min(sum(record.label == label for record in judged) for label in (0, 1)) >= FEW
