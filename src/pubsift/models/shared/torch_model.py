"""What all networks share, whatever they read: fitting, scoring and state."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import torch
from torch import nn

from pubsift.errors import UsageError
from pubsift.models.shared.base import Arrays, Examples, Floats, Model
from pubsift.models.shared.device import choose_device, seeded
from pubsift.models.shared.training_loop import TrainingSettings, train_network
from pubsift.progress import Progress
from pubsift.text.vocabulary import Document

TrainingSettingsT = TypeVar("TrainingSettingsT", bound=TrainingSettings)
StackT = TypeVar("StackT", bound=nn.Module)
_LEAST_LENGTH = 100


class TorchModel(Model[TrainingSettingsT], Generic[TrainingSettingsT, StackT]):
    is_network = True
    cost = 150
    pretrained: ClassVar[bool] = False
    scoring_batch: ClassVar[int] = 80_000  # characters
    stack: StackT

    @abstractmethod
    def layers(self) -> StackT:
        """Make the layers that take what `batch` gives, and give log-odds."""

    @abstractmethod
    def batch(self, documents: Sequence[Document]) -> Any: ...

    def first_guess(self, examples: Examples, seed: int) -> None:
        """Improve on the random weights, before training starts."""

    @property
    def device(self) -> torch.device:
        return next(self.stack.parameters()).device

    def fit(
        self, examples: Examples, held_out: Examples | None, seed: int, progress: Progress
    ) -> None:
        self._start(seed)
        if self.source:
            self._adopt(self.source.stack)
        else:
            self.first_guess(examples, seed)
        job = examples, held_out, self.settings, seed, progress, self.on_epoch
        train_network(self.stack, self.batch, *job, fine_tuning=self.pretrained)
        self.restore(self.arrays())  # rounds the weights as saving does, so no score will move

    def batches(self, documents: Sequence[Document]) -> Iterator[tuple[Sequence[Document], Any]]:
        """Go by the length of the text, since a step costs nearly as much for a few bare titles."""
        ends = np.cumsum([len(d.title) + len(d.abstract) + _LEAST_LENGTH for d in documents])
        for _, places in groupby(range(len(documents)), lambda i: ends[i] // self.scoring_batch):
            part = [documents[place] for place in places]
            yield part, self.batch(part)

    def score(self, documents: Sequence[Document]) -> Floats:
        parts = [self.stack(batch).cpu().numpy() for _, batch in self.batches(documents)]
        return np.concatenate(parts, dtype=np.float64) if parts else np.zeros(0)

    def arrays(self) -> Arrays:
        return state_arrays(self.stack)

    def restore(self, arrays: Arrays) -> None:
        self._start(seed=0)
        load_state(self.stack, arrays)
        self.stack.eval().requires_grad_(False)

    def _start(self, seed: int) -> None:
        with seeded(seed + 1):  # the seed itself draws the noise
            stack = self.layers()
        self.stack = stack.to(choose_device())

    def _adopt(self, source: nn.Module) -> None:
        ours, theirs = self.stack.state_dict(), source.state_dict()
        if (key := "vectors.table") in ours:  # new words keep the vectors that they were given
            learnt = theirs.get(key, ours[key][:0]).to(self.device)
            theirs[key] = torch.cat([learnt, ours[key][len(learnt) :]])
        try:
            self.stack.load_state_dict(theirs)
        except RuntimeError:
            raise UsageError(
                f"These settings change the layers of {self.name}, so it can't start from the "
                "given model. Leave out those that set its shape, or leave out --start-from."
            ) from None


def state_arrays(module: nn.Module) -> Arrays:
    return {
        key: (value.half() if value.is_floating_point() else value).cpu().numpy()
        for key, value in module.state_dict().items()
    }


def load_state(module: nn.Module, arrays: Arrays) -> None:
    try:
        module.load_state_dict({key: torch.tensor(value) for key, value in arrays.items()})
    except RuntimeError as error:
        raise ValueError("a network's weights don't fit its settings") from error
