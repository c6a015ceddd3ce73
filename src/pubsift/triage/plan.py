"""Decides what to train, from the number of labels alone and never from the clock."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from pubsift.errors import UsageError
from pubsift.models import MODELS, model_class
from pubsift.models.settings import changed
from pubsift.triage.cutoff import relevant_needed
from pubsift.triage.dataset import SLICES, TrainingSet
from pubsift.wording import not_among

EFFORTS = ("quick", "standard", "best")
FOLDS = 5
FIRST_STAGE = "linear"

# `auto` tries networks once the rarer class has this many papers.
_FEWEST_FOR_NETWORKS = {"quick": math.inf, "standard": 100, "best": 20}
# The networks that it trains at standard effort, on up to so many papers.
_STANDARD = [(4500, {"hrnn": 3, "capsule": 1, "cnn": 1}), (math.inf, {"hrnn": 2})]
_BEST = dict.fromkeys(("hrnn", "capsule", "cnn"), FOLDS)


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

    def __post_init__(self) -> None:
        _check_choice("model", self.model, ["auto", *MODELS])
        _check_choice("effort", self.effort, EFFORTS)
        presets = ["default"] if self.model == "auto" else model_class(self.model).presets
        _check_choice(f"preset of the model {self.model!r}", self.preset, presets)
        if not 0 <= self.seed < 2**32:
            raise UsageError(f"The seed must be from 0 to {2**32 - 1}, not {self.seed}.")
        if self.networks is not None and not 1 <= self.networks <= FOLDS:
            raise UsageError(f"The networks must number from 1 to {FOLDS}, not {self.networks}.")
        if self.changes:
            if self.model == "auto":
                raise UsageError(
                    f"Settings belong to one model. Give --model: {', '.join(MODELS)}."
                )
            self.settings(self.model)

    def settings(self, name: str) -> Any:
        presets = model_class(name).presets
        if name != self.model:
            return presets["default"]
        return changed(presets[self.preset], self.changes, name)

    def candidates(self, papers: TrainingSet) -> list[Candidate]:
        """Give the linear first stage, then any other architecture to try."""
        runs: dict[str, int | None] = {FIRST_STAGE: None}
        if self.model != "auto":
            runs[self.model] = self.networks or (FOLDS if self.effort == "best" else None)
        elif papers.rarer >= _FEWEST_FOR_NETWORKS[self.effort]:
            standard = next(plan for most, plan in _STANDARD if len(papers.records) <= most)
            plan = _BEST if self.effort == "best" else standard
            runs |= {name: self.networks or number for name, number in plan.items()}
        return [self._candidate(name, number, papers.rarer) for name, number in runs.items()]

    def _candidate(self, name: str, runs: int | None, rarer: int) -> Candidate:
        settings = self.settings(name)
        if not model_class(name).is_network:
            return Candidate(name, settings, FOLDS, FOLDS)
        even = [number for number in range(2, SLICES + 1) if SLICES % number == 0]
        folds = min(even, key=lambda number: abs(1 / number - settings.held_out))
        if rarer < 2 * folds:
            folds = FOLDS
        if rarer < FOLDS or not runs:  # one network, unless its fold is too small to set a cut-off
            runs = min(FOLDS, math.ceil(relevant_needed(0.95) * folds / rarer))
        return Candidate(name, settings, folds, runs)


def _check_choice(what: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(not_among(value, what, choices))
