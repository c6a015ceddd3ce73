"""The linear model, with a frozen sentence encoder's vector among its features."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self
from weakref import WeakKeyDictionary

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pubsift.models.linear import Linear, LinearSettings
from pubsift.models.shared.base import Arrays, Evidence, Floats, Together
from pubsift.models.shared.device import choose_device
from pubsift.models.shared.encoder import DESIGN, SMALL, Encoder, by_length, by_word, pretrained
from pubsift.models.shared.settings import Range, setting
from pubsift.models.shared.torch_model import load_state, state_arrays
from pubsift.progress import SILENT, Progress
from pubsift.text.vocabulary import Document

# They depend on no label, so the folds of one training share them.
_VECTORS: "WeakKeyDictionary[Document, dict[tuple[Encoder, int], Floats]]" = WeakKeyDictionary()
_PREFIX = "encoder."


@dataclass(frozen=True)
class EmbeddingSettings(LinearSettings):
    encoder: str = SMALL
    max_tokens: int = setting(256, 16, 8192)
    encoder_weight: float = setting(0.8, 1e-3, 100)  # its vector's length, as `vector_weight`


class Embedding(Linear):
    name = "embedding"
    presets: ClassVar = {"default": EmbeddingSettings()}
    cost = 30
    space: ClassVar = Linear.space | {"encoder_weight": Range(0.1, 4, log=True)}
    settings: EmbeddingSettings
    _encoder: Encoder | None = None

    @property
    def encoder(self) -> Encoder:
        if self._encoder is None:
            found = self.source.encoder if self.source else pretrained(self.settings.encoder)
            self._encoder = found.to(choose_device())
        return self._encoder

    def prepare(self) -> None:
        self._encoder = self.encoder

    def untrained(self) -> Self:
        model = super().untrained()
        model._encoder = self._encoder
        return model

    def together(self, family: Sequence[Self]) -> Together:
        return Together(family)

    def sibling(self, arrays: Arrays) -> Self:
        model = self.untrained()
        Linear.restore(model, arrays)
        model.family = self.family
        return model

    def dense_features(
        self, documents: Sequence[Document], progress: Progress
    ) -> dict[str, Floats]:
        own = {"encoder_weight": self._sentence_vectors(documents, progress)}
        return super().dense_features(documents, progress) | own

    def dense_width(self) -> int:
        return super().dense_width() + self.encoder.width

    def score(self, documents: Sequence[Document]) -> Floats:
        others = super().score(documents)
        weights = self.vector_weights[-self.encoder.width :]
        scores: Floats = others + self._sentence_vectors(documents, SILENT) @ weights
        return scores - float(self.offsets[2])

    def weigh_words(self, documents: Sequence[Document]) -> list[Evidence]:
        evidence, weights = super().weigh_words(documents), self.vector_weights
        for i, places, parts in self._token_parts(documents):
            shares = parts @ parts.new_tensor(weights[-self.encoder.width :])
            shares -= self.offsets[2] / len(places)
            evidence[i] = Evidence(
                evidence[i].logit + float(shares.sum()),
                evidence[i].weights + by_word(documents[i], places, shares),
            )
        return evidence

    def arrays(self) -> Arrays:
        weights = {_PREFIX + key: value for key, value in state_arrays(self.encoder).items()}
        return super().arrays() | weights | self.encoder.design_arrays()

    def restore(self, arrays: Arrays) -> None:
        encoder = Encoder.from_array(arrays[DESIGN])
        weights = {k.removeprefix(_PREFIX): v for k, v in arrays.items() if k.startswith(_PREFIX)}
        load_state(encoder, weights)
        self._encoder = encoder.eval().requires_grad_(False).to(choose_device())
        super().restore(arrays)

    def _sentence_vectors(self, documents: Sequence[Document], progress: Progress) -> Floats:
        key = self.encoder, self.settings.max_tokens
        new = [document for document in documents if key not in _VECTORS.setdefault(document, {})]
        for done, (i, _, parts) in enumerate(self._token_parts(new)):
            progress(done / len(new), "encoding")
            _VECTORS[new[i]][key] = parts.sum(dim=0).cpu().double().numpy()
        return np.array([_VECTORS[d][key] for d in documents]).reshape(-1, self.encoder.width)

    def _token_parts(
        self, documents: Sequence[Document]
    ) -> Iterator[tuple[int, NDArray[np.int64], Tensor]]:
        """Give each document's place, its tokens' places, and their parts of its unit vector."""
        for chosen in by_length(documents):
            tokens = self.encoder.tokens([documents[i] for i in chosen], self.settings.max_tokens)
            for i, places, states in zip(chosen, tokens.places, self.encoder(tokens), strict=True):
                own = states[: len(places)]
                yield i, places, own / torch.linalg.vector_norm(own.sum(dim=0)).clamp(1e-9)
