"""The parts from which Wang and others (BMC Bioinformatics, 2020) build their five networks.

Each is a context (none, self-attention, or hierarchical self-attention), parallel convolutions, and
a summary (pooling or capsules).
"""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, cast

import numpy as np
import torch
from torch import Tensor, nn

from pubsift.models.shared.attention import SelfAttention
from pubsift.models.shared.base import AttentionMaps
from pubsift.models.shared.batch import Batch
from pubsift.models.shared.filters import Convolutions, Pooling
from pubsift.models.shared.layers import AttentionPool, BiGRU, Dropout, Ragged
from pubsift.models.shared.network import Network, NetworkSettings
from pubsift.models.shared.routing import Capsules
from pubsift.models.shared.settings import Range, setting
from pubsift.text.vocabulary import Document


@dataclass(frozen=True)
class ConvolutionalSettings(NetworkSettings):
    widths: tuple[int, ...] = setting((3, 4, 5), 1, 32)
    maps: int = setting(128, 1, 2048)
    dropout: float = setting(0.3, 0, 0.95)
    # Of the networks with attention.
    heads: int = setting(8, 1, 64)
    head_size: int = setting(16, 1, 256)
    residual: bool = True
    hidden: int = setting(64, 0, 2048)  # of the GRU before the word-level attention; 0 for none
    # Of the networks that pool.
    pooling: Literal["max", "pairs"] = "max"
    # Of the networks with capsules.
    primary_capsules: int = setting(4, 1, 64)
    capsules: int = setting(4, 1, 64)
    capsule_size: int = setting(32, 2, 256)
    routing_rounds: int = setting(3, 1, 10)
    shortcut: bool = False  # the dense layer reads the pooled maps as well as the capsules


def with_paper_preset(default: ConvolutionalSettings, **published: Any) -> dict[str, Any]:
    """Give a default preset, and the paper's: what all five share, and `published`."""
    shared: dict[str, Any] = {
        "maps": 128,
        "heads": 8,
        "head_size": 32,
        "hidden": 100,
        "residual": False,
        "pooling": "pairs",
        "shortcut": False,
        "noise": 0.0,
        "word_dropout": 0.5,
        "dropout": 0.2,  # the paper's 0.8, as the share that is kept
        "tune_vectors": True,
        "learning_rate": 0.001,  # the paper gives 0.01, at which its own network does not learn
        "batch_size": 128,
        "averaging": 0.0,
        "abstract_dropout": 0.0,
        "held_out": 0.1,
        "stop_on": "f1",
        "epochs": 50,
        "patience": 5,
    }
    return {"default": default, "paper": replace(default, **shared | published)}


class Words(nn.Module):
    """Gives each paper's words in order, as they are."""

    def __init__(self, dim: int, settings: ConvolutionalSettings) -> None:
        super().__init__()
        self.dim = dim

    def forward(self, x: Tensor, batch: Batch) -> tuple[Tensor, Ragged]:
        order, papers = batch.words_by_paper
        return x.index_select(0, order), papers

    def maps(self, x: Tensor, batch: Batch) -> tuple[list[Tensor], Tensor] | None:
        """For a batch of one: attention among each sentence's words, and among the sentences."""
        return None


class AttendedWords(Words):
    """Gives each paper's words, after self-attention over all of them."""

    def __init__(self, dim: int, settings: ConvolutionalSettings) -> None:
        super().__init__(dim, settings)
        self.attention = SelfAttention(dim, settings.heads, settings.head_size, settings.residual)

    def forward(self, x: Tensor, batch: Batch) -> tuple[Tensor, Ragged]:
        words, papers = super().forward(x, batch)
        return self.attention(words, papers), papers

    def maps(self, x: Tensor, batch: Batch) -> tuple[list[Tensor], Tensor]:
        weights, layout = self.attention.weights(x), batch.words
        spans = map(slice, layout.starts.tolist(), (layout.starts + layout.lengths).tolist())
        between = [layout.mean(layout.sum(head.T).T) for head in weights]
        return [weights[:, span, span] for span in spans], torch.stack(between)


class AttendedSentences(Words):
    """Gives each paper's sentences: self-attention within each, then among their vectors."""

    def __init__(self, dim: int, settings: ConvolutionalSettings) -> None:
        super().__init__(2 * settings.hidden or dim, settings)
        shape = self.dim, settings.heads, settings.head_size, settings.residual
        self.gru = BiGRU(dim, settings.hidden) if settings.hidden else None
        self.word_attention = SelfAttention(*shape)
        self.pool = AttentionPool(self.dim)
        self.dropout = Dropout(settings.dropout)
        self.sentence_attention = SelfAttention(*shape)

    def forward(self, x: Tensor, batch: Batch) -> tuple[Tensor, Ragged]:
        order, papers = batch.sentences_by_paper
        sentences = self._read(x, batch)[1].index_select(0, order)
        return self.sentence_attention(sentences, papers), papers

    def maps(self, x: Tensor, batch: Batch) -> tuple[list[Tensor], Tensor]:
        h, sentences = self._read(x, batch)
        words = map(self.word_attention.weights, torch.split(h, batch.words.lengths.tolist()))
        return list(words), self.sentence_attention.weights(sentences)

    def _read(self, x: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        h = x if self.gru is None else self.gru(x, batch.words)
        return h, self.dropout(self.pool(self.word_attention(h, batch.words), batch.words))


class ConvolutionalReader(nn.Module):
    def __init__(self, context: Words, capsules: bool, s: ConvolutionalSettings) -> None:
        super().__init__()
        features = len(s.widths) * s.maps
        self.context = context
        self.convolutions = Convolutions(context.dim, s.widths, s.maps)
        self.summaries = nn.ModuleList()
        width = 0
        if capsules:
            shape = s.primary_capsules, s.capsules, s.capsule_size, s.routing_rounds
            self.summaries.append(Capsules(features, *shape))
            width += s.capsules * s.capsule_size
        if s.shortcut or not capsules:
            self.summaries.append(Pooling(s.pooling))
            width += features
        self.dropout = Dropout(s.dropout)
        self.output = nn.Linear(width, 2)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:  # [words, D] -> [B]
        x, papers = self.context(x, batch)
        maps = self.convolutions(x, papers)
        summary = torch.cat([summarise(maps, papers) for summarise in self.summaries], dim=1)
        classes: Tensor = self.output(self.dropout(summary))
        return classes[:, 1] - classes[:, 0]  # the log-odds that a softmax over the two gives


class Convolutional(Network[ConvolutionalSettings]):
    context: ClassVar[type[Words]]
    has_capsules: ClassVar[bool] = False
    space: ClassVar = Network.space | {"dropout": Range(0.1, 0.6), "maps": [32, 64, 128, 256]}

    def reader(self, dim: int) -> nn.Module:
        return ConvolutionalReader(
            self.context(dim, self.settings), self.has_capsules, self.settings
        )

    def attention(self, document: Document) -> AttentionMaps | None:
        batch, reader = self.batch([document]), cast(ConvolutionalReader, self.stack.reader)
        if not (maps := reader.context.maps(self.stack.embed(batch), batch)):
            return None
        return AttentionMaps(
            np.split(batch.word_places, np.cumsum(batch.words.lengths)[:-1]),
            [weights.cpu().numpy() for weights in maps[0]],
            maps[1].cpu().numpy(),
        )
