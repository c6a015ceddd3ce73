"""The hierarchical attention RNN of Fergadis and others (BioCreative VI workshop, 2017)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, cast

import torch
from torch import Tensor, nn

from pubsift.models.shared.base import TopicEvidence
from pubsift.models.shared.batch import Batch
from pubsift.models.shared.layers import AttentionPool, BiGRU, BiLSTM, Dropout, Ragged
from pubsift.models.shared.network import Network, NetworkSettings, weigh
from pubsift.models.shared.settings import Range, setting
from pubsift.text.vocabulary import Document


@dataclass(frozen=True)
class HRNNSettings(NetworkSettings):
    hidden: int = setting(150, 1, 2048)
    dropout: float = setting(0.3, 0, 0.95)
    # Switches for ablation.
    title_shortcut: bool = True  # without it, the title is the document encoder's first sentence
    attention: bool = True  # without it, a sequence's vector is the mean of its states
    cell: Literal["gru", "lstm"] = "gru"


class SequenceEncoder(nn.Module):
    """A bidirectional GRU under attention: one vector for each sequence."""

    def __init__(self, dim: int, settings: HRNNSettings) -> None:
        super().__init__()
        self.gru = (BiGRU if settings.cell == "gru" else BiLSTM)(dim, settings.hidden)
        self.attention = AttentionPool(2 * settings.hidden) if settings.attention else None
        self.dropout = Dropout(settings.dropout)

    def forward(self, x: Tensor, layout: Ragged) -> Tensor:  # [N, D] -> [B, 2H]
        h = self.dropout(self.gru(x, layout))
        pooled: Tensor = self.dropout(
            self.attention(h, layout) if self.attention else layout.mean(h)
        )
        return pooled


class HRNNReader(nn.Module):
    """Words to sentences, the abstract's sentences to one vector, and the title's joined to it."""

    def __init__(self, dim: int, settings: HRNNSettings) -> None:
        super().__init__()
        width, self.title_shortcut = 2 * settings.hidden, settings.title_shortcut
        self.sentence_encoder = SequenceEncoder(dim, settings)
        self.document_encoder = SequenceEncoder(width, settings)
        self.output = nn.Linear(2 * width if self.title_shortcut else width, 1)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:  # [words, D] -> [B]
        return self.decide(self.sentence_encoder(x, batch.words), batch)

    def decide(self, sentences: Tensor, batch: Batch) -> Tensor:  # [sentences, 2H] -> [B]
        if self.title_shortcut:
            abstract = self.document_encoder(sentences[batch.size :], batch.sentences)
            document = torch.cat([sentences[: batch.size], abstract], dim=1)
        else:
            order, papers = batch.sentences_by_paper
            document = self.document_encoder(sentences.index_select(0, order), papers)
        logits: Tensor = self.output(document)
        return logits.squeeze(1)


class HRNN(Network[HRNNSettings]):
    name = "hrnn"
    presets: ClassVar = {
        "default": HRNNSettings(),
        "small": HRNNSettings(hidden=96, learning_rate=0.0025),
        "paper": HRNNSettings(
            tune_vectors=True,
            learning_rate=0.001,
            l2=1e-5,
            averaging=0.0,
            abstract_dropout=0.0,
            stop_on="f1",
            held_out=0.05,
            epochs=20,
            patience=4,
        ),
    }
    space: ClassVar = Network.space | {"dropout": Range(0.1, 0.6), "hidden": [50, 100, 150, 200]}

    def reader(self, dim: int) -> nn.Module:
        return HRNNReader(dim, self.settings)

    def sentences_by_topic(self, documents: Sequence[Document]) -> list[TopicEvidence]:
        """Take the gradient at the sentence vectors, which costs little more than scoring."""
        reader, evidence = cast(HRNNReader, self.stack.reader), []
        for part, batch in self.batches(documents):
            sentences = reader.sentence_encoder(self.stack.embed(batch), batch.words)
            sizes = [len(document.lengths) for document in part]
            evidence += weigh(reader.decide, sentences, batch, batch.sentence_places, sizes)
        return evidence
