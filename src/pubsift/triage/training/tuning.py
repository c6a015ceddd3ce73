"""Bayesian search for a model's settings, by Optuna's TPE, scored on held-out folds."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution
from optuna.trial import TrialState
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.pool import NullPool

from pubsift.errors import PubsiftError, UsageError
from pubsift.models import model_class
from pubsift.models.shared.settings import Range
from pubsift.progress import Progress
from pubsift.triage.metrics import average_precision
from pubsift.triage.training.recipe import Recipe
from pubsift.triage.training.trainer import Diverged, Trainer
from pubsift.wording import count

_RANDOM_TRIALS = 6  # before TPE has enough to go on
_FINISHED = (TrialState.COMPLETE, TrialState.PRUNED)


@dataclass(frozen=True)
class Trial:
    settings: dict[str, Any]
    average_precision: float  # of a pruned trial, as far as it got
    pruned: bool


@dataclass(frozen=True)
class Search:
    trials: list[Trial]  # the first has the preset's own settings
    importance: dict[str, float]  # shares that add up to 1; empty after too few trials
    resumed: int  # how many of the trials an earlier run had finished

    @property
    def best(self) -> Trial:
        return max((t for t in self.trials if not t.pruned), key=lambda t: t.average_precision)

    @property
    def summary(self) -> str:
        pruned = sum(trial.pruned for trial in self.trials)
        earlier = f", {self.resumed} resumed from an earlier run" if self.resumed else ""
        settings = " ".join(
            f"--set {name}={value:.4g}" for name, value in self.best.settings.items()
        )
        return (
            f"Searched {count(len(self.trials), 'trial')} ({pruned} pruned{earlier}). The best had "
            f"held-out AP {self.best.average_precision:.3f}, and the preset "
            f"{self.trials[0].average_precision:.3f}.\nBest: {settings}"
        )


def search(
    trainer: Trainer, recipe: Recipe, trials: int, store: Path | None, progress: Progress
) -> Search:
    """Run trials until there are so many. Each is kept in `store` as soon as it ends."""
    ranges = {n: v for n, v in model_class(recipe.model).space.items() if n not in recipe.fixed}
    preset = {name: getattr(recipe.settings(recipe.model), name) for name in ranges}
    space = {name: _distribution(values, preset[name]) for name, values in ranges.items()}
    if not space:
        raise UsageError("Every setting that tuning would search is fixed. Leave one free.")

    with _study(store, _study_name(trainer, recipe)) as study:
        for killed in study.get_trials(states=[TrialState.RUNNING]):
            study.tell(killed.number, state=TrialState.FAIL)
        resumed = len(study.get_trials(states=_FINISHED))
        waiting = range(resumed, trials)
        parts = progress.split([(f"trial {number + 1}/{trials}", 1) for number in waiting])
        for number, part in zip(waiting, parts, strict=True):
            # A sampler of its own makes each trial the same whether or not the search was resumed.
            seed = (recipe.seed + number) % 2**32
            study.sampler = optuna.samplers.TPESampler(n_startup_trials=_RANDOM_TRIALS, seed=seed)
            if not number and not study.get_trials(states=[TrialState.WAITING]):
                study.enqueue_trial(preset)
            trial = study.ask(space)
            _run(study, trial, trainer, recipe, part)
        finished = study.get_trials(states=_FINISHED)
        if all(trial.state is TrialState.PRUNED for trial in finished):
            raise PubsiftError("Every trial diverged. Run more trials, or lower learning_rate.")
        return Search(
            [Trial(t.params, t.value or 0.0, t.state is TrialState.PRUNED) for t in finished],
            _importance(finished, space),
            resumed,
        )


def _run(
    study: optuna.Study, trial: optuna.Trial, trainer: Trainer, recipe: Recipe, progress: Progress
) -> None:
    """Score one trial. It is pruned at an epoch, or a fold, where it is below the median."""
    changed = replace(recipe, changes={**recipe.changes, **trial.params})
    papers = trainer.plan.papers
    candidate = changed.candidates(papers.rarer)[-1]
    runs = len(trainer.folds(candidate))
    scores, steps = np.full(len(papers.labels), np.nan), list[float]()

    def report(value: float) -> None:
        steps.append(value)
        trial.report(value, len(steps))
        if trial.should_prune():
            raise optuna.TrialPruned

    by_epoch = candidate.is_network and runs == 1
    try:
        for fold, part in enumerate(progress.split([("", 1)] * runs)):
            fit = trainer.fit(candidate, fold, part, report if by_epoch else None)
            scores = np.fmax(scores, fit.held_out)
            scored = np.isfinite(scores) & papers.counted
            value = average_precision(papers.labels[scored], scores[scored])
            if fold + 1 < runs:
                report(value)
    except (optuna.TrialPruned, Diverged):
        study.tell(trial, state=TrialState.PRUNED)
    else:
        study.tell(trial, value)
    progress(1.0)


def _distribution(values: Range | list[Any], preset: Any) -> BaseDistribution:
    """Give the range to search, widened if need be to hold the preset's value."""
    if isinstance(values, Range):
        return FloatDistribution(min(values.low, preset), max(values.high, preset), values.log)
    return CategoricalDistribution(sorted({*values, preset}))


def _importance(
    trials: list[optuna.trial.FrozenTrial], space: Mapping[str, Any]
) -> dict[str, float]:
    """Share out the variance in AP by fANOVA. Pruned trials count, or only good ones would."""
    scored = [trial for trial in trials if trial.value is not None]
    if len({trial.value for trial in scored}) < 4:
        return {}
    study = optuna.create_study(direction="maximize")
    study.add_trials(
        optuna.trial.create_trial(params=t.params, distributions=t.distributions, value=t.value)
        for t in scored
    )
    evaluator = optuna.importance.FanovaImportanceEvaluator(seed=0)
    shares = optuna.importance.get_param_importances(study, evaluator=evaluator, params=list(space))
    return {name: float(share) for name, share in shares.items()}


def _study_name(trainer: Trainer, recipe: Recipe) -> str:
    """A digest of all that a trial's score depends on, so that only the same search is resumed."""
    digest = hashlib.sha256(json.dumps(asdict(recipe), sort_keys=True, default=str).encode())
    papers = trainer.plan.papers
    digest.update(repr(model_class(recipe.model).space).encode())
    for array in (papers.labels, papers.slices, trainer.vocabulary.codes):
        digest.update(array.tobytes())
    for document in trainer.examples.documents:
        digest.update(document.ids.tobytes())
    return digest.hexdigest()


@contextmanager
def _study(store: Path | None, name: str) -> Iterator[optuna.Study]:
    verbosity, storage = optuna.logging.get_verbosity(), None
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        if store:
            connect = {"creator": lambda: sqlite3.connect(store, timeout=30), "poolclass": NullPool}
            storage = optuna.storages.RDBStorage("sqlite://", engine_kwargs=connect)
        yield optuna.create_study(
            storage=storage,
            study_name=name,
            direction="maximize",
            pruner=optuna.pruners.MedianPruner(n_startup_trials=3, n_warmup_steps=2),
            load_if_exists=True,
        )
    except (SQLAlchemyError, optuna.exceptions.StorageInternalError) as error:
        cause = getattr(error, "orig", None) or error
        raise PubsiftError(
            f"{store}: can't keep the trials here ({cause}). Delete it, to start the search afresh."
        ) from None
    finally:
        optuna.logging.set_verbosity(verbosity)
