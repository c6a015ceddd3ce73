"""What the user asked for, and the candidates that follow from it and the number of labels."""

import logging
import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pubsift.errors import PubsiftError, UsageError
from pubsift.models import MODELS, model_class
from pubsift.models.shared.settings import changed
from pubsift.triage.cutoff import relevant_needed
from pubsift.triage.model import Triage
from pubsift.triage.training.dataset import FOLD_COUNTS
from pubsift.wording import not_among

log = logging.getLogger(__name__)

EFFORTS = ("quick", "standard", "best")
FOLDS = 5
FIRST_STAGE = "linear"
NO_ENCODER = "none"

# `auto` tries networks once the rarer class has this many papers.
_FEWEST_FOR_NETWORKS = {"quick": math.inf, "standard": 100, "best": 20}
_STANDARD_RUNS = 3  # of the small HRNN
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
    # The settings that the labels may not choose. None where they may choose none.
    fixed: frozenset[str] | None = None
    on_trial: bool = False  # it is dropped if its first fold adds nothing to the first stage

    @property
    def is_network(self) -> bool:
        return model_class(self.name).is_network

    def runs_needed(self, rarer: int) -> int:
        """Give the fewest folds that hold enough papers to set a sure cut-off."""
        return min(FOLDS, math.ceil(relevant_needed(0.95) * self.folds / rarer))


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
    fast: bool = False  # distil the networks into one small one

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

    @property
    def fixed(self) -> frozenset[str]:
        """The settings that the user has set."""
        return frozenset(name.strip().replace("-", "_") for name in self.changes)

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

    def candidates(self, rarer: int, source: Triage | None = None) -> list[Candidate]:
        """Give the linear first stage, then any other architecture to try."""
        found = {FIRST_STAGE: self._candidate(FIRST_STAGE, rarer, source)}
        if self.model != "auto":
            self._check_held_by(source)
            runs = self.networks or (FOLDS if self.effort == "best" else None)
            found[self.model] = self._candidate(self.model, rarer, source, runs)
        elif self.effort != "quick":
            for name in self._adapted(source) if source else []:
                found[name] = self._candidate(name, rarer, source, self.networks)
            if rarer >= _FEWEST_FOR_NETWORKS[self.effort]:
                found |= {network.name: network for network in self._networks(rarer, source)}
            if self.effort == "best" and self.encoder != NO_ENCODER:
                found |= {other.name: other for other in self._pretrained(rarer, source)}
        return list(found.values())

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

    def _networks(self, rarer: int, source: Triage | None) -> list[Candidate]:
        if self.effort == "standard":
            adapts = source and any(member.name == "hrnn" for member in source.members)
            runs, preset = self.networks or _STANDARD_RUNS, "default" if adapts else "small"
            network = self._candidate("hrnn", rarer, source, runs, preset)
            return [replace(network, on_trial=not self.networks)]
        return [
            self._candidate(name, rarer, source, self.networks or (FOLDS if _has_gpu() else runs))
            for name, runs in _BEST.items()
        ]

    def _pretrained(self, rarer: int, source: Triage | None) -> Iterator[Candidate]:
        """Give the frozen encoder, and the best one to fine-tune, as far as they are to be had.

        A CPU fine-tunes only the small one, and only where one fold is enough to set a cut-off.
        """
        if self._has_encoder("embedding", "default"):
            yield self._candidate("embedding", rarer, source)
        presets, runs = [], None
        if _has_gpu() and rarer >= _FEWEST_FOR_NETWORKS["standard"]:
            presets, runs = ["default", "small"], self.networks or FOLDS
        elif rarer >= FOLDS * relevant_needed(0.95):
            presets = ["small"]
        if preset := next((p for p in presets if self._has_encoder("transformer", p)), None):
            yield self._candidate("transformer", rarer, source, runs, preset)

    def _has_encoder(self, name: str, preset: str) -> bool:
        from pubsift.models.shared.encoder import pretrained

        try:
            pretrained(self.settings(name, preset=preset).encoder)
        except PubsiftError as error:
            if self.encoder is not None:
                raise
            log.warning("Going on without %s (preset %s). %s", name, preset, error)
            return False
        return True

    def _candidate(
        self,
        name: str,
        rarer: int,
        source: Triage | None,
        runs: int | None = None,
        preset: str = "default",
    ) -> Candidate:
        settings = self.settings(name, source, preset)
        if not model_class(name).is_network:
            fixed = self.fixed if name == self.model else frozenset()
            return Candidate(name, settings, FOLDS, FOLDS, None if source else fixed)
        folds = min(FOLD_COUNTS, key=lambda number: abs(1 / number - settings.held_out))
        network = Candidate(name, settings, folds if rarer >= 2 * folds else FOLDS, runs or 1)
        if self.networks and runs and rarer >= FOLDS:
            return network
        return replace(network, runs=max(network.runs, network.runs_needed(rarer)))


def _has_gpu() -> bool:
    from pubsift.models.shared.device import choose_device

    return choose_device().type != "cpu"


def _check_choice(what: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(not_among(value, what, choices))
