"""Documents as the tensors that a network reads."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pubsift.models.shared.layers import Ragged
from pubsift.text.vocabulary import Document, Vocabulary


class Batch:
    """The words of B documents, end to end: all titles first, then the abstracts' sentences.

    A title is cut at `max_words`. A longer sentence of an abstract is read as several, so that
    text without full stops is not lost. Reading stops after `max_sentences`, the title included.
    """

    def __init__(
        self,
        documents: Sequence[Document],
        vocabulary: Vocabulary,
        max_sentences: int,
        max_words: int,
        device: torch.device,
    ) -> None:
        # Each piece is its first word's place, its length, and its sentence's place.
        titles, pieces, counts = [], [], []
        word = sentence = 0
        for document in documents:
            own = []
            for place, length in enumerate(document.lengths.tolist()):
                for cut in range(0, length, max_words) if place else [0]:
                    own.append((word + cut, min(length - cut, max_words), sentence))
                word, sentence = word + length, sentence + 1
            titles.append(own[0])
            pieces += own[1:max_sentences]
            counts.append(len(own[1:max_sentences]))

        starts, lengths, self.sentence_places = np.array(titles + pieces, np.int64).T
        offsets = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
        self.word_places = offsets + np.arange(len(offsets))
        ids = np.concatenate([document.ids for document in documents])[self.word_places]

        self.documents, self.size = documents, len(documents)
        self._rows = vocabulary.vector_rows(ids)
        self.rows = torch.as_tensor(self._rows, device=device).long()
        self.words = Ragged(lengths, device)  # words into sentences
        self.sentences = Ragged(np.array(counts, np.int64), device)  # sentences into abstracts
        self._papers = np.concatenate(
            [np.arange(self.size), np.repeat(np.arange(self.size), counts)]
        )

    @cached_property
    def distinct_words(self) -> tuple[Tensor, Tensor]:
        """The place of each different word, and which of those each word is."""
        _, places, which = np.unique(self._rows, return_index=True, return_inverse=True)
        return self.rows.new_tensor(places), self.rows.new_tensor(which)

    @cached_property
    def sentences_by_paper(self) -> tuple[Tensor, Ragged]:
        """The order that puts each title before its abstract's sentences, and the papers in it."""
        return self._by_paper(self._papers)

    @cached_property
    def words_by_paper(self) -> tuple[Tensor, Ragged]:
        return self._by_paper(np.repeat(self._papers, self.words.lengths))

    def _by_paper(self, papers: NDArray[np.int64]) -> tuple[Tensor, Ragged]:
        order = torch.as_tensor(np.argsort(papers, kind="stable"), device=self.rows.device)
        return order, Ragged(np.bincount(papers, minlength=self.size), self.rows.device)
