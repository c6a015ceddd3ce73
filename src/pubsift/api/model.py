"""A trained model as users hold it: load, rank, explain, evaluate and save."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from pubsift.api.papers import Input, Judgements, Papers, PathLike, as_path, text_of
from pubsift.errors import InputError, ModelError
from pubsift.formats.output import check_writable, replacing
from pubsift.progress import Listener, Progress
from pubsift.triage import evaluation, modelfile, ranking
from pubsift.triage.cutoff import CutOff, check_share, probabilities
from pubsift.triage.metrics import Scores
from pubsift.triage.model import Triage
from pubsift.triage.rules import Rule, parse_rules
from pubsift.triage.summary import describe_model
from pubsift.triage.training.dataset import judged_papers

DATA = Path(__file__).parents[1] / "data"
READY_MADE = ("ppi-mutation", "ppi")

Rules = PathLike | Sequence[str]  # a file, or its lines


class Model:
    """Made by `train` and `load`."""

    def __init__(self, triage: Triage, name: str = "", files: Sequence[Path] = ()) -> None:
        self.triage = triage
        self.name = name
        self.files = list(files)  # that it was read from, which no page may replace

    @cached_property
    def summary(self) -> str:
        """What it was trained on, what was chosen, and how well it expects to do."""
        return describe_model(self.triage)

    @property
    def prevalence(self) -> float:
        """The share of relevant papers that its scores assume."""
        return self.triage.prevalence

    def save(self, path: PathLike) -> None:
        check_writable(as_path(path), holds_papers=False)
        with replacing(as_path(path)) as out:
            out.write(modelfile.to_bytes(self.triage))

    def score(self, papers: Papers, *, prevalence: float | None = None) -> Scores:
        """Give each paper's probability of being relevant, in the order of the input."""
        records = list(Input.of(papers).records("unused"))
        logits = ranking.score_all(self.triage, records, Progress())
        return probabilities(logits, self.prevalence, prevalence)

    def threshold(
        self,
        recall: float | None = 0.95,
        *,
        prevalence: float | None = None,
        bare_title: bool = False,
    ) -> float:
        """Give the least score that is kept at this recall; for None, at the best held-out F1."""
        logit = self.cut_off(recall, prevalence).for_each(np.array(bare_title))
        return float(probabilities(logit, self.prevalence, prevalence))

    def rank(
        self,
        papers: Papers,
        *,
        recall: float | None = 0.95,
        prevalence: float | None = None,
        keep_unsure: bool = False,
        rules: Rules | None = None,
        progress: Listener | None = None,
    ) -> ranking.Ranking:
        """Order papers best first, and mark each to keep or skip.

        `recall=None` cuts at the best held-out F1 instead.
        """
        cut, parsed, whole = (
            self.cut_off(recall, prevalence),
            _read_rules(rules),
            Progress(progress),
        )
        records = list(Input.of(papers).records("unused", whole))
        return ranking.rank(self.triage, records, cut, prevalence, keep_unsure, parsed, whole)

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
        progress: Listener | None = None,
    ) -> ranking.Ranking:
        """Rank papers, and write a page of the best `top` with their words and sentences shaded."""
        from pubsift.reports.explanation import explanation_page

        papers = Input.of(papers)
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
            progress=first.listener,
        )
        write_page(explanation_page(self.triage, self.name, ranked, top, attention, rest), path)
        return ranked

    def cut_off(self, recall: float | None, prevalence: float | None) -> CutOff:
        if prevalence is not None:
            check_share("prevalence", prevalence)
        return self.triage.cut_off(recall)

    def __repr__(self) -> str:
        return f"<pubsift model: {' + '.join(member.name for member in self.triage.voters)}>"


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


def evaluate(
    model: Model | PathLike,
    papers: Papers | None = None,
    *,
    relevant: Papers | None = None,
    irrelevant: Papers | None = None,
    recall: float | None = None,
    prevalence: float | None = None,
    keep_unsure: bool = False,
    rules: Rules | None = None,
    report: PathLike | None = None,
    progress: Listener | None = None,
) -> evaluation.Evaluation:
    """Measure a model on judged papers, cut at the best held-out F1 unless `recall` is given."""
    judged = Judgements(papers, relevant, irrelevant)
    if report is not None:
        own = model.files if isinstance(model, Model) else file_of(model)
        check_writable(as_path(report), [*judged.paths, *own, *file_of(rules)], holds_papers=False)
    model, parsed = as_model(model), _read_rules(rules)
    cut = model.cut_off(recall, prevalence)
    result = evaluation.evaluate(
        model.triage,
        judged_papers(judged.records(Progress(progress)), judged.name),
        cut,
        prevalence,
        keep_unsure,
        parsed,
        judged.name,
        Progress(progress),
    )
    if report is not None:
        from pubsift.reports.evaluation import evaluation_page

        sources = [path.name for path in judged.paths]
        write_page(evaluation_page(result, model.triage, model.name, sources), report)
    return result


def as_model(model: Model | PathLike) -> Model:
    return model if isinstance(model, Model) else load(model)


def file_of(given: object) -> list[Path]:
    return [as_path(given)] if isinstance(given, str | os.PathLike) else []


def _read_rules(rules: Rules | None) -> list[Rule]:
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
