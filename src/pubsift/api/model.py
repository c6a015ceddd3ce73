"""A trained model as users hold it: load, rank, explain and save."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from pubsift.api.papers import Columns, Input, Papers, PathLike, as_path, noting_bodies, text_of
from pubsift.errors import InputError, ModelError, UsageError
from pubsift.formats.output import check_writable, replacing
from pubsift.progress import Listener, Progress
from pubsift.triage import modelfile, ranking
from pubsift.triage.cutoff import CutOff, check_share, probabilities
from pubsift.triage.metrics import Scores
from pubsift.triage.model import Triage
from pubsift.triage.rules import Rule, parse_rules, rules_for
from pubsift.triage.summary import describe_topics
from pubsift.triage.topics import TopicModels
from pubsift.wording import count, some

DATA = Path(__file__).parents[1] / "data"
READY_MADE = ("ppi-mutation", "ppi", "study-design")

Rules = PathLike | Sequence[str]  # a file, or its lines


class Model:
    """Made by `train` and `load`."""

    def __init__(self, models: TopicModels, name: str = "", files: Sequence[Path] = ()) -> None:
        self.models = models
        self.name = name
        self.files = list(files)  # that it was read from, which no page may replace

    @property
    def topics(self) -> list[str]:
        """The names of its topics; none, for a model of one question."""
        return self.models.names

    def topic(self, name: str | None) -> "Model":
        """Give the model of one topic alone; for None, this one."""
        if name is None:
            return self
        title = f"{self.name}, {self.models.find(name)}".removeprefix(", ")
        return Model(self.models.only(name), title, self.files)

    @property
    def triage(self) -> Triage:
        if self.topics:
            raise UsageError(
                f"{self.name or 'This model'} has several topics, and this takes one. Choose "
                f"with --topic: {some(self.topics, 20)}."
            )
        return self.models.triages[0]

    @cached_property
    def summary(self) -> str:
        """What it was trained on, what was chosen, and how well it expects to do."""
        return describe_topics(self.models)

    @property
    def prevalence(self) -> float:
        """The share of relevant papers that its scores assume."""
        return self.triage.prevalence

    def save(self, path: PathLike) -> None:
        check_writable(as_path(path), holds_papers=False)
        with replacing(as_path(path)) as out:
            out.write(modelfile.to_bytes(self.models))

    def score(
        self,
        papers: Papers,
        *,
        prevalence: float | None = None,
        topic: str | None = None,
        full_text: bool = False,
        **columns: Unpack[Columns],
    ) -> Scores:
        """Give each paper's probability of being relevant, in the order of the input.

        With several topics, there is a column for each.
        """
        model = self.topic(topic)
        model.check_prevalence(prevalence)
        given = (
            Input.of(papers).with_columns(columns).reading(full_text=full_text).records("unused")
        )
        records = list(given if model.models.reads_bodies else noting_bodies(given, "This model"))
        logits = ranking.score_all(model.models, records, Progress())
        scores = model.models.probabilities(logits, prevalence)
        return scores if model.topics else scores[:, 0]

    def threshold(
        self,
        recall: float | None = 0.95,
        *,
        prevalence: float | None = None,
        bare_title: bool = False,
        topic: str | None = None,
    ) -> float:
        """Give the least score that is kept at this recall; for None, at the best held-out F1."""
        model = self.topic(topic).triage
        logit = model.cut_off(recall).for_each(np.array(bare_title))
        return float(probabilities(logit, model.prevalence, prevalence))

    def rank(
        self,
        papers: Papers,
        *,
        recall: float | None = 0.95,
        prevalence: float | None = None,
        keep_unsure: bool = False,
        rules: Rules | None = None,
        topic: str | None = None,
        full_text: bool = False,
        progress: Listener | None = None,
        **columns: Unpack[Columns],
    ) -> ranking.Ranking:
        """Order papers best first, and mark each to keep or skip.

        `recall=None` cuts at the best held-out F1 instead.
        """
        model, whole = self.topic(topic), Progress(progress)
        cuts, parsed = model.cut_offs(recall, prevalence), self.rules(rules, topic)
        given = Input.of(papers).with_columns(columns).reading(full_text=full_text)
        records = list(given.records("unused", whole))
        ranked = ranking.rank(model.models, records, cuts, prevalence, keep_unsure, parsed, whole)
        return replace(ranked, frame_index=given.index)

    def explain(
        self,
        papers: Papers,
        path: PathLike,
        *,
        top: int = 2000,
        attention: int = 25,
        recall: float | None = 0.95,
        prevalence: float | None = None,
        keep_unsure: bool = False,
        rules: Rules | None = None,
        topic: str | None = None,
        full_text: bool = False,
        progress: Listener | None = None,
        **columns: Unpack[Columns],
    ) -> ranking.Ranking:
        """Rank papers, and write a page of the best `top` with their words and sentences shaded."""
        from pubsift.reports.explanation import explanation_page

        papers = Input.of(papers).with_columns(columns)
        first, rest = Progress(progress).split([("", 1), ("weighing the words", 3)])
        check_writable(
            as_path(path), [*papers.paths, *file_of(rules), *self.files], holds_papers=False
        )
        ranked = self.rank(
            papers,
            recall=recall,
            prevalence=prevalence,
            keep_unsure=keep_unsure,
            rules=rules,
            topic=topic,
            full_text=full_text,
            progress=first.listener,
        )
        model = self.topic(topic)
        write_page(explanation_page(model.models, model.name, ranked, top, attention, rest), path)
        return ranked

    def cut_offs(self, recall: float | None, prevalence: float | None) -> list[CutOff]:
        self.check_prevalence(prevalence)
        return [model.cut_off(recall) for model in self.models.triages]

    def check_prevalence(self, prevalence: float | None) -> None:
        if prevalence is None:
            return
        check_share("prevalence", prevalence)
        if self.topics:
            raise UsageError("Each topic has its own prevalence. Give --topic with --prevalence.")

    def rules(self, rules: Rules | None, topic: str | None = None) -> list[Rule]:
        """Read rules for this model, or for the model of its `topic`."""
        return rules_for(read_rules(rules), self.models, topic)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the model's file, which later versions can open."""
        return _unpickled, (modelfile.to_bytes(self.models), self.name)

    def __repr__(self) -> str:
        if self.topics:
            return f"<pubsift model of {count(len(self.topics), 'topic')}: {some(self.topics)}>"
        return f"<pubsift model: {' + '.join(member.name for member in self.triage.voters)}>"


def _unpickled(content: bytes, name: str) -> Model:
    return Model(modelfile.from_bytes(content, "the pickled model"), name)


def load(model: PathLike) -> Model:
    """Open a model file, or a ready-made model by its name. No code in a file is ever run."""
    path = as_path(model)
    if not path.is_file() and str(model) in READY_MADE:
        return Model(modelfile.from_file(DATA / f"{model}.safetensors"), str(model))
    if not path.exists():
        raise ModelError(
            f"{path}: there is no such model file. Give one that 'pubsift train' wrote, or the "
            f"name of a ready-made model: {', '.join(READY_MADE)}."
        )
    return Model(modelfile.from_file(path), path.name, [path.absolute()])


def as_model(model: Model | PathLike) -> Model:
    return model if isinstance(model, Model) else load(model)


def file_of(given: object) -> list[Path]:
    return [as_path(given)] if isinstance(given, str | os.PathLike) else []


def read_rules(rules: Rules | None) -> list[Rule]:
    if not isinstance(rules, str | os.PathLike):
        return parse_rules(rules, "the given rules") if rules else []
    try:
        return parse_rules(re.split(r"\r\n?|\n", text_of(rules)), str(rules))
    except OSError as error:
        raise InputError(
            f"{rules}: can't read the rules: {error.strerror or error}. Check the path."
        ) from None


def write_page(parts: Iterable[str], path: PathLike) -> None:
    with replacing(as_path(path)) as out:
        for part in parts:
            out.write(part.encode(errors="replace"))
