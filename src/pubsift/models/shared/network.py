"""What the networks that read word vectors share: their settings, input and explanations."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from pubsift.models.shared.base import Evidence
from pubsift.models.shared.batch import Batch
from pubsift.models.shared.layers import WordVectors
from pubsift.models.shared.settings import Range, Space, setting
from pubsift.models.shared.torch_model import TorchModel
from pubsift.models.shared.training_loop import TrainingSettings
from pubsift.models.shared.word_inputs import EntityTypes, Spelling
from pubsift.text.vocabulary import Document

# Words are weighed at this share of their vectors. At full strength a network that is sure has
# saturated, and its gradient misses the very words that made it so.
_FAINTER = 2 / 3


@dataclass(frozen=True)
class NetworkSettings(TrainingSettings):
    max_sentences: int = setting(24, 2, 1000)
    max_words: int = setting(64, 1, 1000)
    tune_vectors: bool = False
    noise: float = setting(0.2, 0, 10)
    word_dropout: float = setting(0.2, 0, 0.95)
    entities: bool = False
    characters: bool = False


NetworkSettingsT = TypeVar("NetworkSettingsT", bound=NetworkSettings)


class Stack(nn.Module):
    def __init__(self, vectors: WordVectors, joined: list[nn.Module], reader: nn.Module) -> None:
        super().__init__()
        self.vectors = vectors
        self.joined = nn.ModuleList(joined)
        self.reader = reader

    def embed(self, batch: Batch) -> Tensor:  # -> [words, D]
        x: Tensor = self.vectors(batch.rows)
        if not self.training and not self.joined:
            batch.words.kinds = batch.distinct_words
        others = [self.vectors.dropout(part(batch)) for part in self.joined]
        return torch.cat([x, *others], dim=1) if others else x

    def forward(self, batch: Batch) -> Tensor:
        logits: Tensor = self.reader(self.embed(batch), batch)
        return logits


class Network(TorchModel[NetworkSettingsT, Stack]):
    space: ClassVar[Space] = {
        "learning_rate": Range(3e-4, 6e-3, log=True),
        "noise": Range(0.0, 0.4),
        "word_dropout": Range(0.0, 0.5),
        "batch_size": [16, 32, 64],
    }

    @abstractmethod
    def reader(self, dim: int) -> nn.Module:
        """Make the layers that take word vectors and their `Batch`, and give log-odds."""

    def layers(self) -> Stack:
        settings, table = self.settings, self.vocabulary.vectors
        vectors = WordVectors(table, settings.tune_vectors, settings.noise, settings.word_dropout)
        joined: list[EntityTypes | Spelling] = [EntityTypes()] if settings.entities else []
        joined += [Spelling()] if settings.characters else []
        reader = self.reader(table.shape[1] + sum(part.dim for part in joined))
        return Stack(vectors, list(joined), reader)

    def batch(self, documents: Sequence[Document]) -> Batch:
        limits = self.settings.max_sentences, self.settings.max_words
        return Batch(documents, self.vocabulary, *limits, self.device)

    def weigh_words(self, documents: Sequence[Document]) -> list[Evidence]:
        evidence = []
        for part, batch in self.batches(documents):
            x, sizes = self.stack.embed(batch), [len(document.ids) for document in part]
            fainter = weigh(self.stack.reader, _FAINTER * x, batch, batch.word_places, sizes)
            logits = self.stack.reader(x, batch).tolist()
            evidence += [
                Evidence(z, e.weights / _FAINTER) for z, e in zip(logits, fainter, strict=True)
            ]
        return evidence


def weigh(
    decide: Callable[[Tensor, Any], Tensor],
    vectors: Tensor,
    batch: Any,
    places: NDArray[np.int64],
    sizes: list[int],
) -> list[Evidence]:
    """Weigh each vector by its product with the gradient of the log-odds at that vector.

    `places` says where each stands among the documents' words, sentences or bytes, and `sizes` how
    many of those each document has.
    """
    with torch.enable_grad():
        logits = decide(vectors.requires_grad_(), batch)
        weights = np.zeros(sum(sizes))
        if len(vectors):
            (gradient,) = torch.autograd.grad(logits.sum(), vectors)
            np.add.at(weights, places, (gradient * vectors.detach()).sum(dim=1).cpu().numpy())
    return list(map(Evidence, logits.tolist(), np.split(weights, np.cumsum(sizes)[:-1])))
