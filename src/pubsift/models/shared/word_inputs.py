"""What may be joined to a word's vector: its entity type, and a reading of its characters."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from pubsift.entities.mentions import KINDS, word_types
from pubsift.models.shared.batch import Batch
from pubsift.models.shared.filters import Convolutions, Pooling
from pubsift.models.shared.layers import Ragged

_LONGEST_WORD = 24  # bytes


def as_bytes(texts: Sequence[bytes], device: torch.device) -> tuple[Tensor, Ragged]:
    values = np.frombuffer(b"".join(texts), np.uint8).astype(np.int64)
    lengths = np.array([len(text) for text in texts], np.int64)
    return torch.as_tensor(values, device=device), Ragged(lengths, device)


class EntityTypes(nn.Module):
    dim = 16

    def __init__(self) -> None:
        super().__init__()
        self.table = nn.Embedding(len(KINDS) + 1, self.dim, padding_idx=0)

    def forward(self, batch: Batch) -> Tensor:  # -> [words, dim]
        types = np.concatenate(list(map(word_types, batch.documents)))[batch.word_places]
        vectors: Tensor = self.table(torch.as_tensor(types, device=batch.rows.device).long())
        return vectors


class Spelling(nn.Module):
    """Convolutions over each word's bytes as it is written, capitals and hyphens included."""

    dim = 48

    def __init__(self) -> None:
        super().__init__()
        self.table = nn.Embedding(256, 16)
        self.convolutions = Convolutions(16, (2, 3, 4), self.dim // 3)
        self.pool = Pooling("max")

    def forward(self, batch: Batch) -> Tensor:  # -> [words, dim]
        device, distinct, words = batch.rows.device, dict[str, int](), []
        for document in batch.documents:
            text, spans = document.text, document.word_spans.tolist()
            words += [distinct.setdefault(text[start:end], len(distinct)) for start, end in spans]
        spellings = [f" {word} ".encode(errors="replace")[:_LONGEST_WORD] for word in distinct]
        values, layout = as_bytes(spellings, device)
        maps: Tensor = self.pool(self.convolutions(self.table(values), layout), layout)
        which = torch.as_tensor(np.array(words, np.int64)[batch.word_places], device=device)
        # Near the word vectors' own centre and spread, so that it does not drown them at first.
        return (0.5 * (maps - maps.mean(dim=1, keepdim=True))).index_select(0, which)
