"""Decides what to train, from the number of labels alone and never from the clock."""

import logging
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pubsift.errors import PubsiftError, UsageError
from pubsift.models import MODELS, model_class
from pubsift.models.shared.settings import changed
from pubsift.triage.cutoff import relevant_needed
from pubsift.triage.model import Triage
from pubsift.triage.training.dataset import FOLD_COUNTS, TrainingSet
from pubsift.wording import not_among

log = logging.getLogger(__name__)

EFFORTS = ("quick", "standard", "best")
FOLDS = 5
FIRST_STAGE = "linear"
NO_ENCODER = "none"

# `auto` tries networks once the rarer class has this many papers.
_FEWEST_FOR_NETWORKS = {"quick": math.inf, "standard": 100, "best": 20}
# The networks that it trains at standard effort, on up to so many papers.
_STANDARD = [(4500, {"hrnn": 3, "capsule": 1, "cnn": 1}), (math.inf, {"hrnn": 2})]
_BEST = {"hrnn": 3, "capsule": 3, "cnn": 1}  # on a CPU; a GPU trains every fold of each
_WITH_ENCODER = ("transformer", "embedding")
_ADAPTING_RATE = 0.5  # of the preset's learning rate, for a network that starts from another


@dataclass(frozen=True)
class Candidate:
    """An architecture, to be trained on the first `runs` of `folds` folds."""

    name: str
    settings: Any
    folds: int
    runs: int

    @property
    def is_network(self) -> bool:
        return model_class(self.name).is_network


@dataclass(frozen=True)
class Recipe:
    """What the user asked for."""

    model: str = "auto"
    effort: str = "standard"
    preset: str = "default"
    seed: int = 0
    networks: int | None = None
    changes: Mapping[str, Any] = field(default_factory=dict)  # to the preset's settings
    encoder: str | None = None

    def __post_init__(self) -> None:
        _check_choice("model", self.model, ["auto", *MODELS])
        _check_choice("effort", self.effort, EFFORTS)
        presets = ["default"] if self.model == "auto" else model_class(self.model).presets
        _check_choice(f"preset of the model {self.model!r}", self.preset, presets)
        if not 0 <= self.seed < 2**32:
            raise UsageError(f"The seed must be from 0 to {2**32 - 1}, not {self.seed}.")
        if self.networks is not None and not 1 <= self.networks <= FOLDS:
            raise UsageError(f"The networks must number from 1 to {FOLDS}, not {self.networks}.")
        tries_all = (self.model, self.effort) == ("auto", "best")
        if self.encoder is not None and self.model not in _WITH_ENCODER and not tries_all:
            raise UsageError("--encoder is for --model transformer or embedding, or --effort best.")
        if self.changes:
            if self.model == "auto":
                raise UsageError(
                    f"Settings belong to one model. Give --model: {', '.join(MODELS)}."
                )
            self.settings(self.model)

    def settings(self, name: str, source: Triage | None = None, preset: str = "default") -> Any:
        architecture, is_named = model_class(name), name == self.model
        settings = architecture.presets[self.preset if is_named else preset]
        if self.encoder is not None and name in _WITH_ENCODER:
            settings = replace(settings, encoder=self.encoder)
        for member in source.members if source else []:
            if member.name == name:
                rate = getattr(settings, "learning_rate", None)
                settings = member.models[0].settings
                if rate:
                    settings = replace(settings, learning_rate=_ADAPTING_RATE * rate)
        return changed(settings, self.changes, name) if is_named else settings

    def candidates(self, papers: TrainingSet, source: Triage | None = None) -> list[Candidate]:
        """Give the linear first stage, then any other architecture to try."""
        runs: dict[str, int | None] = {FIRST_STAGE: None}
        presets = {}
        if self.model != "auto":
            self._check_held_by(source)
            runs[self.model] = FOLDS if self.effort == "best" else None
        elif self.effort != "quick":
            runs |= dict.fromkeys(self._adapted(source) if source else [])
            if papers.rarer >= _FEWEST_FOR_NETWORKS[self.effort]:
                runs |= self._networks(papers)
            may_pretrain = self.effort == "best" and self.encoder != NO_ENCODER
            if may_pretrain and (found := self._pretrained(papers.rarer)):
                name, presets[name], runs[name] = found
        return [
            self._candidate(
                name,
                self.settings(name, source, presets.get(name, "default")),
                number if name in presets and not number else self.networks or number,
                papers.rarer,
            )
            for name, number in runs.items()
        ]

    def _check_held_by(self, source: Triage | None) -> None:
        if source and self.model not in (held := [member.name for member in source.members]):
            raise UsageError(
                f"The model to start from holds no {self.model}. Give --model auto, or one that it "
                f"holds: {', '.join(held)}."
            )

    def _adapted(self, source: Triage) -> list[str]:
        """At standard effort, only the network that counts most."""
        voters = sorted(source.voters, key=lambda m: (not m.models[0].is_network, -m.weight))
        return [member.name for member in (voters if self.effort == "best" else voters[:1])]

    def _networks(self, papers: TrainingSet) -> dict[str, int]:
        if self.effort == "standard":
            return next(plan for most, plan in _STANDARD if len(papers.records) <= most)
        return dict.fromkeys(_BEST, FOLDS) if _has_gpu() else _BEST

    def _pretrained(self, rarer: int) -> tuple[str, str, int | None] | None:
        """Give the best model with an encoder that is to be had here, its preset, and its runs.

        A CPU fine-tunes only the small one, and only where one fold is enough to set a cut-off.
        """
        options: list[tuple[str, str, int | None]] = [("embedding", "default", None)]
        if _has_gpu() and rarer >= _FEWEST_FOR_NETWORKS["standard"]:
            options = [("transformer", "default", FOLDS), ("transformer", "small", FOLDS)]
        elif rarer >= FOLDS * relevant_needed(0.95):
            options = [("transformer", "small", None)]

        from pubsift.models.shared.encoder import pretrained

        for name, preset, runs in options:
            try:
                pretrained(self.settings(name, preset=preset).encoder)
            except PubsiftError as error:
                if self.encoder is not None:
                    raise
                log.warning("Going on without %s (preset %s). %s", name, preset, error)
            else:
                return name, preset, runs
        return None

    def _candidate(self, name: str, settings: Any, runs: int | None, rarer: int) -> Candidate:
        if not model_class(name).is_network:
            return Candidate(name, settings, FOLDS, FOLDS)
        folds = min(FOLD_COUNTS, key=lambda number: abs(1 / number - settings.held_out))
        if rarer < 2 * folds:
            folds = FOLDS
        # One network, unless its fold is too small to set a cut-off.
        enough = min(FOLDS, math.ceil(relevant_needed(0.95) * folds / rarer))
        if rarer < FOLDS or not runs or (self.effort == "best" and not self.networks):
            runs = max(enough, runs or 1)
        return Candidate(name, settings, folds, runs)


def _has_gpu() -> bool:
    from pubsift.models.shared.device import choose_device

    return choose_device().type != "cpu"


def _check_choice(what: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(not_among(value, what, choices))
