"""A network's self-attention, made ready to draw."""

from dataclasses import dataclass

import numpy as np

from pubsift.models.shared.base import AttentionMaps
from pubsift.text.vocabulary import Document

_LINES = 3  # from each word, to those that it attends to most


@dataclass(frozen=True)
class AttentionView:
    words: list[str]  # of the sentence that counted most
    heads: list[list[tuple[int, int, float]]]  # lines: from, to, and strength within the head
    sentences: list[str]  # the opening of each
    grid: list[list[tuple[float, float]]]  # the heads' mean weight, and its share of the greatest


def attention_view(document: Document, maps: AttentionMaps, sentence: int) -> AttentionView:
    texts = (text for text, _ in document.sentences)
    tokens = [
        text[a:b] for text, spans in zip(texts, document.tokens(), strict=True) for a, b in spans
    ]
    # The network may have read a long sentence in pieces, or stopped before this one.
    start = document.lengths[:sentence].sum()
    piece = max(n for n, places in enumerate(maps.places) if len(places) and places[0] <= start)

    heads = []
    for weights in maps.words[piece]:
        strength = weights / (weights.max() or 1.0)
        strongest = np.argsort(-weights, axis=1, kind="stable")[:, :_LINES].tolist()
        heads.append(
            [(a, b, float(strength[a, b])) for a, row in enumerate(strongest) for b in row]
        )

    read = [n for n, places in enumerate(maps.places) if len(places)]
    mean = maps.sentences.mean(axis=0)[np.ix_(read, read)]
    return AttentionView(
        [tokens[place] for place in maps.places[piece]],
        heads,
        [" ".join(tokens[place] for place in maps.places[n][:6]) for n in read],
        [[(weight, weight / mean.max()) for weight in row] for row in mean.tolist()],
    )
