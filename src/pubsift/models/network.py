"""What all networks share: their settings, scoring, explaining and state."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import ClassVar, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from pubsift.models.base import Arrays, Evidence, Examples, Floats, Model
from pubsift.models.batch import Batch
from pubsift.models.device import choose_device
from pubsift.models.layers import WordVectors
from pubsift.models.settings import Range, Space, setting
from pubsift.models.training import TrainingSettings, train_network
from pubsift.progress import Progress
from pubsift.text.vocabulary import Document

_SCORING_BATCH = 64
# Words are weighed at this share of their vectors. At full strength a network that is sure has
# saturated, and its gradient misses the very words that made it so.
_FAINTER = 2 / 3
_GLOBAL_RANDOM_STATE = Lock()


@dataclass(frozen=True)
class NetworkSettings(TrainingSettings):
    max_sentences: int = setting(24, 2, 1000)
    max_words: int = setting(64, 1, 1000)
    tune_vectors: bool = False
    noise: float = setting(0.2, 0, 10)
    word_dropout: float = setting(0.2, 0, 0.95)
    held_out: float = setting(0.2, 0.05, 0.5)  # the share that each network does not learn from


NetworkSettingsT = TypeVar("NetworkSettingsT", bound=NetworkSettings)


class Stack(nn.Module):
    def __init__(self, vectors: WordVectors, reader: nn.Module) -> None:
        super().__init__()
        self.vectors = vectors
        self.reader = reader

    def forward(self, batch: Batch) -> Tensor:
        logits: Tensor = self.reader(self.vectors(batch.rows), batch)
        return logits


class Network(Model[NetworkSettingsT]):
    is_network = True
    cost = 150
    space: ClassVar[Space] = {
        "learning_rate": Range(3e-4, 6e-3, log=True),
        "noise": Range(0.0, 0.4),
        "word_dropout": Range(0.0, 0.5),
        "batch_size": [16, 32, 64],
    }
    stack: Stack

    @abstractmethod
    def reader(self, dim: int) -> nn.Module:
        """Make the layers that take word vectors and their `Batch`, and give log-odds."""

    def fit(
        self, examples: Examples, held_out: Examples | None, seed: int, progress: Progress
    ) -> None:
        self.stack = self._fresh_stack(seed)
        train_network(
            self.stack, self.batch, examples, held_out, self.settings, seed, progress, self.on_epoch
        )
        self.restore(self.arrays())  # rounds the weights as saving does, so no score will move

    def batch(self, documents: Sequence[Document]) -> Batch:
        limits = self.settings.max_sentences, self.settings.max_words
        return Batch(documents, self.vocabulary, *limits, self.stack.vectors.table.device)

    def batches(self, documents: Sequence[Document]) -> Iterator[tuple[Sequence[Document], Batch]]:
        for start in range(0, len(documents), _SCORING_BATCH):
            part = documents[start : start + _SCORING_BATCH]
            yield part, self.batch(part)

    def score(self, documents: Sequence[Document]) -> Floats:
        parts = [self.stack(batch).cpu().numpy() for _, batch in self.batches(documents)]
        return np.concatenate([np.zeros(0), *parts])

    def weigh_words(self, documents: Sequence[Document]) -> list[Evidence]:
        evidence = []
        for part, batch in self.batches(documents):
            x, sizes = self.stack.vectors(batch.rows), [len(document.ids) for document in part]
            fainter = weigh(self.stack.reader, _FAINTER * x, batch, batch.word_places, sizes)
            logits = self.stack.reader(x, batch).tolist()
            evidence += [
                Evidence(z, e.weights / _FAINTER) for z, e in zip(logits, fainter, strict=True)
            ]
        return evidence

    def arrays(self) -> Arrays:
        return {key: value.half().cpu().numpy() for key, value in self.stack.state_dict().items()}

    def restore(self, arrays: Arrays) -> None:
        self.stack = self._fresh_stack(seed=0)
        try:
            self.stack.load_state_dict({key: torch.tensor(value) for key, value in arrays.items()})
        except RuntimeError as error:
            raise ValueError("a network's weights don't fit its settings") from error
        self.stack.eval().requires_grad_(False)

    def _fresh_stack(self, seed: int) -> Stack:
        """Start from random weights, and leave the caller's random state as it was."""
        settings, table = self.settings, self.vocabulary.vectors
        with _GLOBAL_RANDOM_STATE, torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed + 1)  # the seed itself draws the noise
            vectors = WordVectors(
                table, settings.tune_vectors, settings.noise, settings.word_dropout
            )
            stack = Stack(vectors, self.reader(table.shape[1]))
        return stack.to(choose_device())


def weigh(
    decide: Callable[[Tensor, Batch], Tensor],
    vectors: Tensor,
    batch: Batch,
    places: NDArray[np.int64],
    sizes: list[int],
) -> list[Evidence]:
    """Weigh each vector by its product with the gradient of the log-odds at that vector.

    `places` says where each stands among the documents' words or sentences, and `sizes` how many
    of those each document has.
    """
    with torch.enable_grad():
        logits = decide(vectors.requires_grad_(), batch)
        weights = np.zeros(sum(sizes))
        if len(vectors):
            (gradient,) = torch.autograd.grad(logits.sum(), vectors)
            np.add.at(weights, places, (gradient * vectors.detach()).sum(dim=1).cpu().numpy())
    return list(map(Evidence, logits.tolist(), np.split(weights, np.cumsum(sizes)[:-1])))
