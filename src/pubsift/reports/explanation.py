"""The page that shows why each paper got its score."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote

import numpy as np

from pubsift.entities.mentions import Mention, mentions
from pubsift.models.shared.base import Floats
from pubsift.progress import SILENT, Progress
from pubsift.record import RankedRecord, Record
from pubsift.reports.attention import AttentionView, attention_view
from pubsift.reports.pages import render
from pubsift.sections import Section
from pubsift.text.passages import by_word, keys_of
from pubsift.text.sentences import Span
from pubsift.text.vocabulary import Document
from pubsift.triage.model import Triage
from pubsift.triage.ranking import Ranking, in_chunks, telling_sentence
from pubsift.triage.shading import shades
from pubsift.triage.topics import TopicModels

Piece = tuple[str, int, float]  # text, its shade, and its weight
_MOST_FIELDS = 8
_RULES = re.compile(r"(?:\[rule, line \d+: .*?\](?: |$))+")


@dataclass(frozen=True)
class Sentence:
    runs: list[tuple[str, list[Piece]]]  # each with the kind of mention that it is, if any
    shade: int
    weight: float
    is_why: bool


@dataclass(frozen=True)
class Excerpt:
    """One of the best passages of a body."""

    label: str
    score: float
    sentences: list[Sentence]


@dataclass(frozen=True)
class Paper:
    record: Record
    title: Sentence
    abstract: list[Sentence]
    links: dict[str, str]
    attention: AttentionView | None
    fields: list[Piece]  # the terms, types and journal that counted most
    excerpts: list[Excerpt]

    @property
    def rules(self) -> str:
        """The rules that stand before the sentence in a ranked record's `why`."""
        found = _RULES.match(getattr(self.record, "why", ""))
        return found[0].strip() if found else ""

    def telling_words(self, sign: int, most: int = 6) -> list[str]:
        """Give the shaded words that pushed the score furthest, up (1) or down (-1)."""
        runs = (run for sentence in [self.title, *self.abstract] for _, run in sentence.runs)
        totals: dict[str, float] = {}
        for text, shade, weight in itertools.chain.from_iterable(runs):
            if shade * sign > 0:
                totals[text.lower()] = totals.get(text.lower(), 0.0) + sign * weight
        return sorted(totals, key=lambda word: -totals[word])[:most]


def explanation_page(
    models: TopicModels, name: str, ranking: Ranking, top: int, attention: int, progress: Progress
) -> Iterator[str]:
    shown = ranking[:top]
    return render(
        "explanation.html",
        model=name,
        ranking=ranking,
        shown=shown,
        kept_for=Counter(topic for record in shown for topic in record.kept_for),
        papers=shaded_by_topic(models, shown, attention, progress),
    )


def shaded_by_topic(
    models: TopicModels, records: Sequence[RankedRecord], attention: int, progress: Progress
) -> Iterator[Paper]:
    """Shade each record for the topic in which it scores highest."""
    best, each = [record.best_topic for record in records], {}
    for topic, model in models.by_name.items():
        own = [record for record in records if record.best_topic == topic]
        each[topic] = shaded_papers(model, own, best[:attention].count(topic), SILENT)
    for place, topic in enumerate(best):
        progress(place / len(records))
        yield next(each[topic])
    progress(1.0)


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
                links_of(record),
                attention_view(document, maps, why) if maps else None,
                _fields(model.field_shares(document)[:_MOST_FIELDS], words.weights),
                _excerpts(model, record) if isinstance(record, RankedRecord) else [],
            )


def _excerpts(model: Triage, record: RankedRecord) -> list[Excerpt]:
    excerpts = []
    for passage in (one for one in record.passages if one.get("topic", "") == record.best_topic):
        section = Section(passage["section"], passage["heading"], passage["text"])
        (document,) = model.vocabulary.encode([("", section.text)])
        if body := model.body:
            keys = (keys_of(text[a:b], section.kind) for text, (a, b) in document.sentences)
            each = [by_word(body.weights_of(own)) for own in keys]
            words, sentences = np.concatenate(each), np.array([own.sum() for own in each])
        else:
            words = model.weigh_words([document])[0].weights
            sentences = model.weigh_sentences([document])[0].weights
        why = 1 + int(np.argmax(sentences[1:])) if len(sentences) > 2 else 0  # not all in bold
        shaded = _sentences(document, words, sentences, why)
        excerpts.append(Excerpt(section.label, passage["score"], shaded[1:]))
    return excerpts


def _fields(shares: list[tuple[str, float]], words: Floats) -> list[Piece]:
    """Shade them on the scale of the words."""
    depths = shades(np.append([share for _, share in shares], words)).tolist()
    return [(v, shade, share) for (v, share), shade in zip(shares, depths, strict=False) if shade]


def _sentences(document: Document, words: Floats, sentences: Floats, why: int) -> list[Sentence]:
    marks = zip(shades(words).tolist(), words.tolist(), strict=True)
    result: list[Sentence] = []
    parts = document.sentences, document.tokens(), mentions(document), shades(sentences).tolist()
    for (text, span), tokens, found, shade, weight in zip(*parts, sentences, strict=True):
        shaded = [(*token, *mark) for token in tokens if (mark := next(marks))[0]]
        runs = list(_runs(text, span, shaded, found))
        result.append(Sentence(runs, shade, float(weight), len(result) == why))
    return result


def _runs(
    text: str, span: Span, shaded: list[tuple[int, int, int, float]], found: list[Mention]
) -> Iterator[tuple[str, list[Piece]]]:
    """Cut a sentence at the ends of its mentions, and within those at the ends of shaded words."""
    ends = [span[0], *(end for mention in found for end in mention[:2]), span[1]]
    kinds = ["", *(kind for mention in found for kind in (mention.kind, ""))]
    for kind, (done, end) in zip(kinds, itertools.pairwise(ends), strict=True):
        pieces: list[Piece] = []
        for left, right, shade, weight in shaded:
            left, right = max(left, done), min(right, end)
            if left < right:
                pieces += [(text[done:left], 0, 0.0), (text[left:right], shade, weight)]
                done = right
        yield kind, [*pieces, (text[done:end], 0, 0.0)]


def links_of(record: Record) -> dict[str, str]:
    links = {}
    if record.pmid:
        links[f"PMID {record.pmid}"] = f"https://pubmed.ncbi.nlm.nih.gov/{quote(record.pmid, '')}/"
    if record.doi:
        links[f"doi:{record.doi}"] = f"https://doi.org/{quote(record.doi)}"
    return links
