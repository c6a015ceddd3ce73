"""Finds the passages of a full text that bear on a criterion. It points, and never answers.

A sentence scores by the criterion's words that it has, or has near synonyms of, and the rarer in
the article a word is, the more. Its paragraph adds to that, and the methods count most.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pubsift.formats.documents.full_text import FullText
from pubsift.review.protocol import Protocol
from pubsift.text.sentences import split_sentences
from pubsift.text.tokens import NUMBER, words
from pubsift.text.vectors import DEFAULT_VECTORS, read_vectors
from pubsift.text.vocabulary import Vocabulary

_MOST = 3  # passages for a criterion
_NEAR = 0.55  # the cosine from which two words count as alike
_PARAGRAPH = 0.4  # its weight beside the sentence's own
_SMALL_WORDS = frozenset(
    f"{NUMBER} a an and any are as at be been by did do does e.g. eg for from had has have how "
    "i.e. if in into is it its least must no non not of on only or other should such than that "
    "the their there these this those to was were what where whether which who with without "
    "article articles paper papers report reports study studies".split()
)
# Articles answer some criteria in other words than those that ask.
_CUES = [
    (re.compile(r"(?i)\b(?:adults?|child(?:ren)?|adolescents?|elderly|infants?)\b"), " aged years"),
    (re.compile(r"(?i)sample size|\d (?:participants|patients)"), " participants recruited"),
]
_ENDING = re.compile(r"(?<=\w{3})(?:i[sz]ation|i[sz]ed|ations?|ions?|ing|ies|ied|ed|es|ly|[esy])$")
# The first that fits a section's heading, or one above it, gives its weight.
_SECTION_WEIGHTS = [
    (re.compile(r"introduction|background|discussion|acknowledg|contribut|conflict|compet"), 0.5),
    (re.compile(r"method|design|participants|patients|subjects|eligib|experimental"), 1.25),
]


@dataclass(frozen=True)
class Pointer:
    """`number` counts a text's passages from 0, and `sentence` is the telling part of that one."""

    number: int
    heading: str
    page: int | None
    sentence: str


def criteria_of(protocol: Protocol) -> list[tuple[str, str]]:
    """Give each with its kind. A protocol without criteria has its question."""
    criteria = [("include", text) for text in protocol.include]
    criteria += [("exclude", text) for text in protocol.exclude]
    return criteria or ([("question", protocol.question)] if protocol.question else [])


def pointers(text: FullText, criteria: Sequence[str]) -> list[list[Pointer]]:
    """Give each criterion's passages, the best first. It has none if none of its words is there."""
    sentences, weights = _sentences(text)
    columns: dict[str, int] = {}
    rows = [
        {columns.setdefault(word, len(columns)) for word in words(one.sentence)}
        for one in sentences
    ]
    if not columns:
        return [[] for _ in criteria]
    places = [(row, column) for row, held in enumerate(rows) for column in held]
    holds = csr_array(
        (np.ones(len(places)), tuple(zip(*places, strict=True))), (len(rows), len(columns))
    )
    passages = np.array([one.number for one in sentences])
    brevity = np.minimum(1, 40 / np.maximum(holds.sum(axis=1), 1)) ** 0.5  # a list has any word
    stems, vectors = np.array(list(map(_stem, columns))), _unit_vectors(list(columns))

    found = []
    for criterion in criteria:
        scores = np.zeros(len(sentences))
        for word in _terms(criterion):
            near = (vectors @ _unit_vectors([word])[0] - _NEAR).clip(0) / (1 - _NEAR)
            likeness = np.where(stems == _stem(word), 1, np.sqrt(near) * 0.8)
            own = (holds * likeness).max(axis=1).toarray().ravel()
            np.maximum.at(around := np.zeros(passages[-1] + 1), passages, own)
            rarity = np.log(1 + len(sentences) / (1 + own.sum()))
            scores += rarity * (own * brevity + _PARAGRAPH * around[passages])
        found.append(_best(sentences, scores * weights))
    return found


def _terms(criterion: str) -> list[str]:
    text = criterion + "".join(cue for asking, cue in _CUES if asking.search(criterion))
    return list({_stem(word): word for word in words(text) if word not in _SMALL_WORDS}.values())


def _sentences(text: FullText) -> tuple[list[Pointer], NDArray[np.float64]]:
    sentences, weights, path, number = [], [], list[str](), 0
    for section in text.sections:
        path[section.level - 1 :] = [section.heading.lower()]
        fitting = (w for name in path for words, w in _SECTION_WEIGHTS if words.search(name))
        weight = next(fitting, 1.0)
        for passage in section.passages:
            parts = (
                passage.text.split("\n")
                if passage.kind == "table"
                else split_sentences(passage.text)
            )
            for part in parts if passage.kind != "reference" else []:
                sentences.append(Pointer(number, section.heading, passage.page, part))
                weights.append(weight * min(1, (part.count(" ") + 1) / 6))  # a label says little
            number += 1
    return sentences, np.array(weights)


def _best(sentences: Sequence[Pointer], scores: NDArray[np.float64]) -> list[Pointer]:
    best: dict[int, Pointer] = {}
    for place in np.argsort(-scores, kind="stable"):
        if len(best) == _MOST or scores[place] <= scores.max() / 2:
            break
        best.setdefault(sentences[place].number, sentences[place])
    return list(best.values())


def _stem(word: str) -> str:
    return _ENDING.sub("", re.sub("[ao]e", "e", word).replace("our", "or"))


def _unit_vectors(entries: Sequence[str]) -> NDArray[np.float32]:
    """A word without a vector gets zeros."""
    ids = _vocabulary().vector_rows(_vocabulary().ids(entries))
    rows = _vocabulary().codes[ids - 1].astype(np.float32) * (ids > 0)[:, None]
    unit: NDArray[np.float32] = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
    return unit


@cache
def _vocabulary() -> Vocabulary:
    return read_vectors(DEFAULT_VECTORS)
