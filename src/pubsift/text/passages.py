"""A body as passages of a few sentences, and its words and word pairs as keys."""

import hashlib
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from pubsift.sections import WITHIN, Section
from pubsift.text.sentences import split_sentences
from pubsift.text.tokens import normal_form, tokenize

Keys = NDArray[np.int64]

_WORDS = 40  # a passage ends with the sentence in which it reaches so many
_LONGEST = 1000  # characters of a sentence; a longer one, as in a list, is cut
_GOLDEN = np.int64(-0x61C8864680B583EB)


@dataclass(frozen=True)
class Passage:
    section: Section
    sentences: list[str]

    @property
    def text(self) -> str:
        return " ".join(self.sentences)

    @cached_property
    def keys(self) -> Keys:
        """The distinct ones, with those of its heading, which may name the method."""
        heading = keys_of(self.section.heading.rpartition(WITHIN)[2], self.section.kind)
        return np.unique(np.concatenate([heading, *self.sentence_keys()]))

    def sentence_keys(self) -> list[Keys]:
        return [keys_of(sentence, self.section.kind) for sentence in self.sentences]


class Body:
    """It is read when first needed, and then once for all topics."""

    def __init__(self, sections: Sequence[Section]) -> None:
        self.sections = sections

    @cached_property
    def passages(self) -> list[Passage]:
        return [Passage(section, own) for section in self.sections for own in _passages(section)]

    @cached_property
    def keys(self) -> Keys:
        """The distinct ones, sorted."""
        each = [passage.keys for passage in self.passages]
        return np.unique(np.concatenate([np.zeros(0, np.int64), *each]))


def keys_of(sentence: str, kind: str) -> Keys:
    """Give each word and each pair, and both again as they stand in this kind of section.

    They are hashes, so a word needs no place in a vocabulary. Model files store them.
    """
    words = np.array(list(map(_key, tokenize(sentence))), np.int64)
    anywhere = np.concatenate([words, words[:-1] * _GOLDEN + words[1:]])
    return np.concatenate([anywhere, anywhere ^ _key(f"in {kind}")])


def by_word(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Share the weights of a sentence's keys among its words."""
    both = weights.reshape(2, -1).sum(axis=0)
    words, pairs = np.split(both, [(len(both) + 1) // 2])
    shares: NDArray[np.float64] = words + (np.append(pairs, 0) + np.append(0, pairs)) / 2
    return shares


@lru_cache(maxsize=200_000)
def _key(token: str) -> int:
    digest = hashlib.blake2b(normal_form(token).encode(errors="replace"), digest_size=8)
    return int.from_bytes(digest.digest(), "big", signed=True)


def _passages(section: Section) -> Iterator[list[str]]:
    """No passage spans two paragraphs, but one may span a table's rows."""
    lines = section.text.split("\n")
    for sentences in [lines] if section.kind == "table" else map(split_sentences, lines):
        passages, words = list[list[str]](), _WORDS
        for sentence in (part for whole in sentences for part in _cut(whole)):
            if words >= _WORDS:
                passages.append([])
                words = 0
            passages[-1].append(sentence)
            words += sentence.count(" ") + 1
        if len(passages) > 1 and words < _WORDS / 2:  # too little to stand alone
            passages[-2:] = [passages[-2] + passages[-1]]
        yield from passages


def _cut(sentence: str) -> list[str]:
    return textwrap.wrap(sentence, _LONGEST) if len(sentence) > _LONGEST else [sentence]
