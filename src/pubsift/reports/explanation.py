"""The page that shows why each paper got its score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from pubsift.models.base import Floats
from pubsift.progress import Progress
from pubsift.record import Record
from pubsift.reports.attention import AttentionView, attention_view
from pubsift.reports.pages import render
from pubsift.text.vocabulary import Document
from pubsift.triage.model import Triage
from pubsift.triage.ranking import Ranking, in_chunks, telling_sentence

# The shares of a paper's greatest weight at which each deeper shade starts.
_SHADES = np.array([0.2, 0.35, 0.55, 0.8])


@dataclass(frozen=True)
class Sentence:
    pieces: list[tuple[str, int, float]]  # text, its shade, and its weight
    shade: int
    weight: float
    is_why: bool


@dataclass(frozen=True)
class Paper:
    record: Record
    title: Sentence
    abstract: list[Sentence]
    links: dict[str, str]
    attention: AttentionView | None

    def telling_words(self, sign: int, most: int = 6) -> list[str]:
        """Give the shaded words that pushed the score furthest, up (1) or down (-1)."""
        pieces = (piece for sentence in [self.title, *self.abstract] for piece in sentence.pieces)
        totals: dict[str, float] = {}
        for text, shade, weight in pieces:
            if shade * sign > 0:
                totals[text.lower()] = totals.get(text.lower(), 0.0) + sign * weight
        return sorted(totals, key=lambda word: -totals[word])[:most]


def explanation_page(
    model: Triage, name: str, ranking: Ranking, top: int, attention: int, progress: Progress
) -> Iterator[str]:
    shown = ranking[:top]
    return render(
        "explanation.html",
        model=name,
        ranking=ranking,
        shown=shown,
        papers=shaded_papers(model, shown, attention, progress),
    )


def shades(weights: Floats) -> NDArray[np.int64]:
    """Give each weight a shade from -4 (lowers the score most) through 0 (none) to 4."""
    depth = np.searchsorted(_SHADES, np.abs(weights) / (np.abs(weights).max(initial=0) or 1.0))
    signed: NDArray[np.int64] = np.where(weights < 0, -depth, depth)
    return signed


def shaded_papers(
    model: Triage, records: Sequence[Record], attention: int, progress: Progress
) -> Iterator[Paper]:
    """Give each record with its weights, and the first `attention` with their self-attention."""
    waiting = enumerate(records)
    for documents in in_chunks(model, records, progress):
        weighed = model.weigh_words(documents), model.weigh_sentences(documents)
        for document, words, sentences in zip(documents, *weighed, strict=True):
            place, record = next(waiting)
            why = telling_sentence(document, sentences)
            title, *abstract = _sentences(document, words.weights, sentences.weights, why)
            maps = model.attention(document) if place < attention and len(document.ids) else None
            yield Paper(
                record,
                title,
                abstract,
                _links(record),
                attention_view(document, maps, why) if maps else None,
            )


def _sentences(document: Document, words: Floats, sentences: Floats, why: int) -> list[Sentence]:
    marks = zip(shades(words).tolist(), words.tolist(), strict=True)
    result: list[Sentence] = []
    for (text, (start, end)), tokens, shade, weight in zip(
        document.sentences(), document.tokens(), shades(sentences).tolist(), sentences, strict=True
    ):
        pieces, done = [], start
        for left, right in tokens:
            word_shade, word_weight = next(marks)
            if word_shade:
                pieces += [(text[done:left], 0, 0.0), (text[left:right], word_shade, word_weight)]
                done = right
        pieces.append((text[done:end], 0, 0.0))
        result.append(Sentence(pieces, shade, float(weight), len(result) == why))
    return result


def _links(record: Record) -> dict[str, str]:
    links = {}
    if record.pmid:
        links[f"PMID {record.pmid}"] = f"https://pubmed.ncbi.nlm.nih.gov/{quote(record.pmid, '')}/"
    if record.doi:
        links[f"doi:{record.doi}"] = f"https://doi.org/{quote(record.doi)}"
    return links
