"""The training papers as the linear model's regression sees them: a block for each kind."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pubsift.models.shared.base import Floats, Mask
from pubsift.models.shared.regression import Block
from pubsift.models.shared.subwords import focus, parts_of_words, subword_basis
from pubsift.text.vocabulary import Vocabulary

_LEAST_SPREAD = 0.05  # so that the differences between alike papers are not blown up


@dataclass(frozen=True)
class LinearFeatures:
    vocabulary: Vocabulary
    idf: Floats  # of each word, by id
    ngrams: Any  # [papers, n-grams] TF-IDF; a word's column is its id
    common: NDArray[np.intp]  # the n-grams that get a weight of their own
    titles: Any  # [papers, words] TF-IDF
    dense: Mapping[str, Floats]  # [papers, dimensions], by the setting that weighs it

    def blocks(self, settings: Any, targets: Floats, learnt_from: Mask) -> dict[str, Block]:
        """Give the blocks that count, by their settings. Each has about the length that it says."""
        parts = {
            "subword_weight": (self._words, self._word_basis),
            "title_weight": (self.titles, self._title_basis),
            **{name: (values, None) for name, values in self._standardised.items()},
        }
        scales = {name: getattr(settings, name) for name in parts}
        if settings.focus_weight:  # two blocks of the same features act as one of this scale
            telling = focus(self._words[learnt_from], self._word_basis, targets[learnt_from])
            scale = np.hypot(settings.subword_weight, settings.focus_weight * telling)
            scales["subword_weight"] = scale.astype(np.float32)
        return {"ngrams": Block(self._common)} | {
            name: Block(*parts[name], scale) for name, scale in scales.items() if np.any(scale)
        }

    def spread(self, name: str) -> float:
        return max(float(np.sqrt(self.dense[name].var(axis=0).sum())), _LEAST_SPREAD)

    @cached_property
    def _standardised(self) -> dict[str, NDArray[np.float32]]:
        return {
            name: ((values - values.mean(axis=0)) / self.spread(name)).astype(np.float32)
            for name, values in self.dense.items()
        }

    @cached_property
    def _common(self) -> Any:
        return self.ngrams[:, self.common]

    @cached_property
    def _words(self) -> Any:
        return self.ngrams[:, : len(self.vocabulary)]

    @cached_property
    def _word_basis(self) -> Any:
        return subword_basis(self._words, self.idf, parts_of_words(self.vocabulary))

    @cached_property
    def _title_basis(self) -> Any:
        return subword_basis(self.titles, self.idf, parts_of_words(self.vocabulary))
