"""The words of a paper that moved it in a reviewer's order, and the reviewer's own words."""

import itertools
import re
from collections.abc import Sequence

import numpy as np

from pubsift.record import Record
from pubsift.review.order.features import WORD
from pubsift.review.order.queue import Order
from pubsift.review.store.connection import storable
from pubsift.triage.model import Triage
from pubsift.triage.shading import shades

Mark = tuple[int, int, int]  # a start and an end in "title\nabstract", and a shade from -4 to 4
Piece = tuple[str, int, str]  # text, its shade, and which of the reader's own words it is

_KINDS = ("", "include", "exclude")
_MOST = 14  # different words, so that the shading stays a help


def telling_words(record: Record, order: Order, saved: Triage | None) -> list[Mark]:
    text = f"{record.title}\n{record.abstract}"
    if order.learner and order.fit and "stems" in (learnt := order.fit.weights):
        spans = [found.span() for found in WORD.finditer(text)]
        words, features = [text[a:b].lower() for a, b in spans], order.learner.features
        in_title = np.array([end <= len(record.title) for _, end in spans], bool)
        weights = features.word_weights(words, "stems", learnt["stems"]).astype(np.float64)
        if "title" in learnt:
            weights += in_title * features.word_weights(words, "title", learnt["title"])
    elif saved:  # whose linear first stage answers at once
        document = saved.encode([record])[0]
        spans = list(map(tuple, document.word_spans.tolist()))
        words = [text[a:b].lower() for a, b in spans]
        weights = saved.members[0].models[0].weigh_words([document])[0].weights
    else:
        return []
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    telling = [
        len(word) > 2 and not word.isdecimal() and word not in ENGLISH_STOP_WORDS for word in words
    ]
    weights = weights * np.array(telling, bool)
    ranked = (words[place] for place in np.argsort(-np.abs(weights)))
    shown = list(dict.fromkeys(ranked))[:_MOST]
    marks = zip(spans, words, shades(weights).tolist(), strict=True)
    return [(*span, shade) for span, word, shade in marks if shade and word in shown]


def word_list(text: str) -> list[str]:
    """Part a reader's own words and phrases at commas, semicolons and line ends."""
    parts = (" ".join(part.split()) for part in re.split(r"[,;\n]", storable(text)))
    return list(dict.fromkeys(part for part in parts if part.strip("* ")))


def pieces(
    record: Record, telling: Sequence[Mark], include: Sequence[str], exclude: Sequence[str]
) -> tuple[list[Piece], list[Piece]]:
    """Cut the title and the abstract wherever the shade, or the kind of own word, changes."""
    text = f"{record.title}\n{record.abstract}"
    marks = np.zeros((2, len(text)), np.int8)
    for start, end, shade in telling:
        marks[0, start:end] = shade
    for kind, words in enumerate((include, exclude), start=1):
        for word in words:
            pattern = re.escape(word.strip("*"))
            pattern = r"\w{0,40}" * word.startswith("*") + pattern + r"\w*" * word.endswith("*")
            for found in re.finditer(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE):
                marks[1, found.start() : found.end()] = kind

    def cut(start: int, end: int) -> list[Piece]:
        changes = start + 1 + np.flatnonzero(np.diff(marks[:, start:end]).any(axis=0))
        spans = itertools.pairwise([start, *changes.tolist(), end])
        return [(text[a:b], int(marks[0, a]), _KINDS[marks[1, a]]) for a, b in spans if a < b]

    return cut(0, len(record.title)), cut(len(record.title) + 1, len(text))
