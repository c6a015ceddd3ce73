"""Decides what to train, from the number of labels alone and never from the clock."""

import difflib
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pubsift.errors import UsageError
from pubsift.models import MODELS, model_class
from pubsift.triage.cutoff import relevant_needed
from pubsift.triage.dataset import TrainingSet

EFFORTS = ("quick", "standard", "best")
FOLDS = 5
FIRST_STAGE = "linear"

# `auto` tries a network once the rarer class has this many papers.
_FEWEST_FOR_NETWORK = {"quick": math.inf, "standard": 100, "best": 20}
# At standard effort, `auto` trains four networks on up to this many papers, and two on more.
_MOST_FOR_FOUR = 4500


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

    def __post_init__(self) -> None:
        _check_choice("model", self.model, ["auto", *MODELS])
        _check_choice("effort", self.effort, EFFORTS)
        presets = ["default"] if self.model == "auto" else model_class(self.model).presets
        _check_choice(f"preset of the model {self.model!r}", self.preset, presets)
        if not 0 <= self.seed < 2**32:
            raise UsageError(f"The seed must be from 0 to {2**32 - 1}, not {self.seed}.")
        if self.networks is not None and not 1 <= self.networks <= FOLDS:
            raise UsageError(f"The networks must number from 1 to {FOLDS}, not {self.networks}.")

    def candidates(self, papers: TrainingSet) -> list[Candidate]:
        """Give the linear first stage, then any other architecture to try."""
        relevant = int((papers.labels & papers.counted).sum())
        rarer = min(relevant, int(papers.counted.sum()) - relevant)
        names = [FIRST_STAGE]
        if self.model == "auto":
            names += ["hrnn"] if rarer >= _FEWEST_FOR_NETWORK[self.effort] else []
        elif self.model != FIRST_STAGE:
            names.append(self.model)
        return [self._candidate(name, len(papers.records), rarer) for name in names]

    def _candidate(self, name: str, papers: int, rarer: int) -> Candidate:
        architecture = model_class(name)
        settings = architecture.presets[self.preset if name == self.model else "default"]
        if not architecture.is_network:
            return Candidate(name, settings, FOLDS, FOLDS)

        folds = round(1 / settings.held_out)
        if rarer < 2 * folds:
            folds = FOLDS
        if rarer < FOLDS or (self.effort == "best" and not self.networks):
            runs = FOLDS
        elif self.networks:
            runs = self.networks
        elif self.model == "auto":
            runs = 4 if papers <= _MOST_FOR_FOUR else 2
        else:  # one network, unless its fold is too small to set a cut-off
            runs = min(FOLDS, math.ceil(relevant_needed(0.95) * folds / rarer))
        return Candidate(name, settings, folds, runs)


def _check_choice(what: str, value: str, choices: Iterable[str]) -> None:
    if value not in (choices := list(choices)):
        close = difflib.get_close_matches(str(value).lower(), choices, n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise UsageError(f"{value!r} is no {what}. Use one of: {', '.join(choices)}.{hint}")
