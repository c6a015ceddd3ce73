"""The hierarchical attention RNN of Fergadis and others (BioCreative VI workshop, 2017)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, cast

import torch
from torch import Tensor, nn

from pubsift.models.base import Evidence
from pubsift.models.batch import Batch
from pubsift.models.layers import AttentionPool, BiGRU, Dropout, Ragged
from pubsift.models.network import Network, NetworkSettings, weigh
from pubsift.text.vocabulary import Document


@dataclass(frozen=True)
class HRNNSettings(NetworkSettings):
    hidden: int = 150
    dropout: float = 0.3


class SequenceEncoder(nn.Module):
    """A bidirectional GRU under attention: one vector for each sequence."""

    def __init__(self, dim: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.gru = BiGRU(dim, hidden)
        self.attention = AttentionPool(2 * hidden)
        self.dropout = Dropout(dropout)

    def forward(self, x: Tensor, layout: Ragged) -> Tensor:  # [N, D] -> [B, 2H]
        h = self.dropout(self.gru(x, layout))
        pooled: Tensor = self.dropout(self.attention(h, layout))
        return pooled


class HRNNReader(nn.Module):
    """Words to sentences, the abstract's sentences to one vector, and the title's joined to it."""

    def __init__(self, dim: int, settings: HRNNSettings) -> None:
        super().__init__()
        width = 2 * settings.hidden
        self.sentence_encoder = SequenceEncoder(dim, settings.hidden, settings.dropout)
        self.document_encoder = SequenceEncoder(width, settings.hidden, settings.dropout)
        self.output = nn.Linear(2 * width, 1)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:  # [words, D] -> [B]
        return self.decide(self.sentence_encoder(x, batch.words), batch)

    def decide(self, sentences: Tensor, batch: Batch) -> Tensor:  # [sentences, 2H] -> [B]
        title = sentences[: batch.size]
        abstract = self.document_encoder(sentences[batch.size :], batch.sentences)
        logits: Tensor = self.output(torch.cat([title, abstract], dim=1))
        return logits.squeeze(1)


class HRNN(Network[HRNNSettings]):
    name = "hrnn"
    presets: ClassVar = {
        "default": HRNNSettings(),
        "paper": HRNNSettings(
            tune_vectors=True,
            learning_rate=0.001,
            l2=1e-5,
            averaging=0.0,
            stop_on="f1",
            held_out=0.05,
            epochs=20,
            patience=4,
        ),
    }

    def reader(self, dim: int) -> nn.Module:
        return HRNNReader(dim, self.settings)

    def weigh_sentences(self, documents: Sequence[Document]) -> list[Evidence]:
        """Take the gradient at the sentence vectors, which costs little more than scoring."""
        reader, evidence = cast(HRNNReader, self.stack.reader), []
        for part, batch in self.batches(documents):
            sentences = reader.sentence_encoder(self.stack.vectors(batch.rows), batch.words)
            sizes = [len(document.lengths) for document in part]
            evidence += weigh(reader.decide, sentences, batch, batch.sentence_places, sizes)
        return evidence
