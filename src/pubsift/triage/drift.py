"""Notices when new papers are unlike those that a model was trained on."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from pubsift.models.shared.base import Arrays, Floats
from pubsift.text.vocabulary import Document, Vocabulary
from pubsift.wording import percent

SAMPLE = 1000  # new papers are enough to tell
FARTHEST = 0.1  # `distance` beyond which new papers count as unlike

_FEWEST = 10
_STEPS = 20  # of each class's share, in the mixtures that are tried
_FIELDS = ("title", "abstract", "PubTator annotations")


@dataclass(frozen=True)
class Profile:
    """Where the training papers lie, as averages of their word vectors."""

    centres: Floats  # of the relevant, the irrelevant and the background papers, as far as any
    errors: Floats  # each centre's expected squared error
    spread: Floats  # one value: the mean squared distance of a paper from its class's centre
    filled: Floats  # the share of papers that have each of `_FIELDS`

    @classmethod
    def of(
        cls, documents: Sequence[Document], kinds: NDArray[np.int64], vocabulary: Vocabulary
    ) -> "Profile":
        points = _points(documents, vocabulary)
        classes = [points[kinds == kind] for kind in np.unique(kinds)]
        spread = sum(len(part) * part.var(axis=0).sum() for part in classes) / len(points)
        return cls(
            np.array([part.mean(axis=0) for part in classes]),
            np.array([spread / len(part) for part in classes]),
            np.array([spread]),
            _filled(documents),
        )

    def arrays(self) -> Arrays:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def distance(self, documents: Sequence[Document], vocabulary: Vocabulary) -> float:
        """Give the squared distance from the papers' centre to the nearest mixture of the classes.

        It is in units of the spread, less twice what chance would give. So neither another share of
        relevant papers nor a small pile counts as a change.
        """
        points = _points(documents, vocabulary)
        shares = np.array(list(itertools.product(range(_STEPS + 1), repeat=len(self.centres))))
        shares = shares[shares.sum(axis=1) == _STEPS] / _STEPS
        squares = np.square(shares @ self.centres - points.mean(axis=0)).sum(axis=1)
        chance = np.square(shares) @ self.errors + points.var(axis=0, ddof=1).sum() / len(points)
        return float((squares - 2 * chance).min() / max(self.spread[0], 1e-9))

    def warnings(
        self, documents: Sequence[Document], vocabulary: Vocabulary, uses_entities: bool
    ) -> list[str]:
        if not documents:
            return []
        shares = list(zip(_FIELDS, self.filled, _filled(documents), strict=True))
        found = [
            f"{percent(1 - now)} of these papers have no {name}, which {percent(then)} of the "
            "training papers had. Their scores, and so the recall, are less sure."
            for name, then, now in (shares if uses_entities else shares[:-1])
            if now < 0.5 <= then
        ]
        # Titles alone lie elsewhere than whole abstracts, on any subject.
        alike = [d for d in documents if bool(d.abstract) == (self.filled[1] >= 0.5)]
        if len(alike) >= _FEWEST and (far := self.distance(alike, vocabulary)) > FARTHEST:
            found.append(
                f"These papers are unlike those that the model was trained on (distance {far:.2f}; "
                f"like papers stay under {FARTHEST}), so the recall may fall short. Judge a random "
                "sample of them, then evaluate on it, or train on it with --start-from."
            )
        return found


def _points(documents: Sequence[Document], vocabulary: Vocabulary) -> Floats:
    rows = (np.unique(vocabulary.vector_rows(document.ids)) for document in documents)
    sums = np.array([vocabulary.vectors[own].sum(axis=0) for own in rows], np.float64)
    points: Floats = sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9)
    return points


def _filled(documents: Sequence[Document]) -> Floats:
    has = [(bool(d.title), bool(d.abstract), bool(d.annotations)) for d in documents]
    shares: Floats = np.mean(has, axis=0)
    return shares
