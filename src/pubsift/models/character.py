"""A convolutional network over a paper's bytes, with no tokenizer and no word vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from pubsift.models.shared.base import Evidence
from pubsift.models.shared.filters import Convolutions, Pooling
from pubsift.models.shared.layers import Dropout, Ragged
from pubsift.models.shared.network import weigh
from pubsift.models.shared.settings import Range, Space, setting
from pubsift.models.shared.torch_model import TorchModel
from pubsift.models.shared.training_loop import TrainingSettings
from pubsift.models.shared.word_inputs import as_bytes
from pubsift.text.vocabulary import Document


@dataclass(frozen=True)
class CharacterSettings(TrainingSettings):
    learning_rate: float = setting(0.004, 1e-6, 1)
    max_bytes: int = setting(2500, 16, 100_000)
    byte_size: int = setting(16, 1, 256)
    widths: tuple[int, ...] = setting((5, 9), 1, 32)
    maps: int = setting(96, 1, 2048)
    dropout: float = setting(0.2, 0, 0.95)


class CharacterStack(nn.Module):
    def __init__(self, settings: CharacterSettings) -> None:
        super().__init__()
        self.table = nn.Embedding(256, settings.byte_size)
        self.convolutions = Convolutions(settings.byte_size, settings.widths, settings.maps)
        self.pool = Pooling("max")
        self.dropout = Dropout(settings.dropout)
        self.output = nn.Linear(len(settings.widths) * settings.maps, 1)

    def forward(self, batch: tuple[Tensor, Ragged]) -> Tensor:
        return self.decide(self.table(batch[0]), batch[1])

    def decide(self, x: Tensor, layout: Ragged) -> Tensor:  # [bytes, D] -> [B]
        maxima = self.pool(self.convolutions(x, layout), layout)
        # Maxima over a whole text are all large; what tells is which of them stand out.
        logits: Tensor = self.output(self.dropout(maxima - maxima.mean(dim=1, keepdim=True)))
        return logits.squeeze(1)


class Character(TorchModel[CharacterSettings, CharacterStack]):
    name = "character"
    presets: ClassVar = {"default": CharacterSettings()}
    space: ClassVar[Space] = {
        "learning_rate": Range(5e-4, 1e-2, log=True),
        "dropout": Range(0.0, 0.5),
        "maps": [48, 96, 192],
    }

    def layers(self) -> CharacterStack:
        return CharacterStack(self.settings)

    def batch(self, documents: Sequence[Document]) -> tuple[Tensor, Ragged]:
        texts = [document.text.encode(errors="replace") for document in documents]
        return as_bytes([text[: self.settings.max_bytes] for text in texts], self.device)

    def weigh_words(self, documents: Sequence[Document]) -> list[Evidence]:
        """Words only serve to show the weights, which are the bytes'."""
        evidence = []
        for part, (values, layout) in self.batches(documents):
            sizes, x = layout.lengths.tolist(), self.stack.table(values)
            weighed = weigh(self.stack.decide, x, layout, np.arange(len(x)), sizes)
            for document, own, e in zip(part, torch.split(values, sizes), weighed, strict=True):
                characters = np.cumsum(own.cpu().numpy() >> 6 != 0b10) - 1  # in UTF-8
                evidence.append(
                    Evidence(e.logits[0], document.by_word(characters, e.weights[:, 0]))
                )
        return evidence
