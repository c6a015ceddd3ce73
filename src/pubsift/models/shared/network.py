"""What the networks that read word vectors share: their settings, input and explanations."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from pubsift.models.shared.base import Arrays, Evidence, Examples, Floats, Together, TopicEvidence
from pubsift.models.shared.batch import Batch
from pubsift.models.shared.device import seeded
from pubsift.models.shared.layers import WordVectors
from pubsift.models.shared.settings import Range, Space, setting
from pubsift.models.shared.torch_model import TorchModel, load_state, state_arrays
from pubsift.models.shared.training_loop import TrainingSettings, train_network
from pubsift.models.shared.word_inputs import EntityTypes, Spelling
from pubsift.progress import Progress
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


class Outputs(nn.ModuleList):
    """An output layer for each of T topics, in place of a reader's one."""

    def forward(self, x: Tensor) -> Tensor:  # [B, D] -> [B, classes, T]
        return torch.stack([output(x) for output in self], dim=-1)


class Network(TorchModel[NetworkSettingsT, Stack]):
    space: ClassVar[Space] = {
        "learning_rate": Range(3e-4, 6e-3, log=True),
        "noise": Range(0.0, 0.4),
        "word_dropout": Range(0.0, 0.5),
        "batch_size": [16, 32, 64],
    }

    @abstractmethod
    def reader(self, dim: int) -> nn.Module:
        """Make the layers that take word vectors and their `Batch`, and give log-odds.

        The last of them is named `output`. It is all that differs between topics.
        """

    def layers(self) -> Stack:
        settings, table = self.settings, self.vocabulary.vectors
        vectors = WordVectors(table, settings.tune_vectors, settings.noise, settings.word_dropout)
        joined: list[EntityTypes | Spelling] = [EntityTypes()] if settings.entities else []
        joined += [Spelling()] if settings.characters else []
        return Stack(vectors, list(joined), self._reader(joined))

    def fit_topics(
        self, examples: Examples, held_out: Examples | None, seed: int, progress: Progress
    ) -> list[Self]:
        self._start(seed)
        with seeded(seed + 2):
            outputs = Outputs(self._new_output() for _ in examples.columns.T).to(self.device)
        self.stack.reader.output = outputs
        job = examples, held_out, self.settings, seed, progress, self.on_epoch
        train_network(self.stack, self.batch, *job)
        load_state(self.stack, state_arrays(self.stack))  # rounds the weights as saving does
        self.stack.eval().requires_grad_(False)
        return list(map(self.with_output, outputs))

    def sibling(self, arrays: Arrays) -> Self:
        with seeded(0):
            output = self._new_output()
        load_state(output, {name: arrays[f"reader.output.{name}"] for name in output.state_dict()})
        return self.with_output(output.to(self.device).requires_grad_(False))

    def together(self, family: Sequence[Self]) -> Together:
        return SharedEncoder(family) if len(family) > 1 else Together(family)

    def with_output(self, output: nn.Module) -> Self:
        """Give a network that shares all layers with this one but the last."""
        with seeded(0):
            reader = self._reader(self.stack.joined)
        for name, layer in self.stack.reader.named_children():
            setattr(reader, name, layer)
        reader.output = output
        model = copy(self)
        model.stack = Stack(self.stack.vectors, list(self.stack.joined), reader).eval()
        return model

    def batch(self, documents: Sequence[Document]) -> Batch:
        limits = self.settings.max_sentences, self.settings.max_words
        return Batch(documents, self.vocabulary, *limits, self.device)

    def weigh_words(self, documents: Sequence[Document]) -> list[Evidence]:
        return [evidence.of_topic(0) for evidence in self._words_by_topic(documents)]

    def weigh_sentences(self, documents: Sequence[Document]) -> list[Evidence]:
        return [evidence.of_topic(0) for evidence in self.sentences_by_topic(documents)]

    def sentences_by_topic(self, documents: Sequence[Document]) -> list[TopicEvidence]:
        return list(map(TopicEvidence.by_sentence, self._words_by_topic(documents), documents))

    def _words_by_topic(self, documents: Sequence[Document]) -> list[TopicEvidence]:
        evidence = []
        for part, batch in self.batches(documents):
            x, sizes = self.stack.embed(batch), [len(document.ids) for document in part]
            fainter = weigh(self.stack.reader, _FAINTER * x, batch, batch.word_places, sizes)
            logits = self.stack.reader(x, batch).reshape(len(part), -1).cpu().double().numpy()
            evidence += [
                TopicEvidence(z, e.weights / _FAINTER) for z, e in zip(logits, fainter, strict=True)
            ]
        return evidence

    def _reader(self, joined: Iterable[Any]) -> nn.Module:
        return self.reader(self.vocabulary.codes.shape[1] + sum(part.dim for part in joined))

    def _new_output(self) -> nn.Linear:
        like = cast(nn.Linear, self.stack.reader.output)
        return nn.Linear(like.in_features, like.out_features)


class SharedEncoder(Together):
    def __init__(self, models: Sequence[Network[Any]]) -> None:
        super().__init__(models)
        outputs = Outputs(cast(nn.Module, model.stack.reader.output) for model in models)
        self._network = models[0].with_output(outputs)

    def score(self, documents: Sequence[Document]) -> Floats:
        return self._network.score(documents).reshape(len(documents), len(self.models))

    def weigh_sentences(self, documents: Sequence[Document]) -> list[TopicEvidence]:
        return self._network.sentences_by_topic(documents)


def weigh(
    decide: Callable[[Tensor, Any], Tensor],
    vectors: Tensor,
    batch: Any,
    places: NDArray[np.int64],
    sizes: list[int],
) -> list[TopicEvidence]:
    """Weigh each vector by its product with the gradient of each topic's log-odds at that vector.

    `places` says where each stands among the documents' words, sentences or bytes, and `sizes` how
    many of those each document has.
    """
    with torch.enable_grad():
        logits = decide(vectors.requires_grad_(), batch).reshape(len(sizes), -1)
        weights = np.zeros((sum(sizes), logits.shape[1]))
        for total, own in zip(logits.sum(dim=0), weights.T, strict=True) if len(vectors) else ():
            (gradient,) = torch.autograd.grad(total, vectors, retain_graph=True)
            np.add.at(own, places, (gradient * vectors.detach()).sum(dim=1).cpu().numpy())
    by_document = np.split(weights, np.cumsum(sizes)[:-1])
    return list(map(TopicEvidence, logits.detach().cpu().double().numpy(), by_document))
