"""Learns, in milliseconds, which unread paper is likeliest to be relevant.

It is a ridge regression. Its penalty is fixed while the judgements' weight grows with their
number, so it starts as "what is most like the relevant ones" and turns discriminative.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, cg

from pubsift.review.order.features import Features, Float32s

_TEXT, _TERMS = ("words", "pairs", "vectors"), ("terms", "term_words")
# A saved model's standardised scores start with this weight, and are a feature of this size, so
# that the judgements soon show how far to trust it.
_TRUST, _TRUST_SCALE = 0.15, 0.3


@dataclass(frozen=True)
class Learning:
    weight: float = 1.01  # of the mean judgement, against the penalty
    ratio: float = 7.98  # of the relevant papers' total weight to the irrelevant ones'
    pool: float = 5.36  # the average paper counts as this many irrelevant judgements
    against: float = 0.69  # words against a paper count this much, and those for it in full


@dataclass(frozen=True)
class Lesson:
    scores: Float32s
    weights: dict[str, Float32s]  # by block; empty where there was nothing to learn from
    is_random: bool


def random_scores(papers: int, seed: int) -> Float32s:
    """The scores of a random order."""
    return np.random.default_rng(seed).random(papers, np.float32)


class Learner:
    def __init__(
        self,
        features: Features,
        seed: int,
        topic: str = "",
        prior: Float32s | None = None,
        how: Learning | None = None,
    ) -> None:
        """`prior` has a saved model's log-odds, with NaN for papers that it has yet to score."""
        self.features, self._how = features, how or Learning()
        self._luck = random_scores(len(features), seed)
        self._blocks = dict(features.blocks)
        # Two rows that are no papers: the average one, and the topic as a relevant one.
        others = [features.means]
        if (described := features.of_topic(topic))["words"].any():
            others.append(described)
        self._others = {name: np.stack([row[name] for row in others]) for name in self._blocks}
        self._prior = None if prior is None else _standardised(prior, features.lacks_abstract)
        if self._prior is not None:
            self._blocks["prior"] = _TRUST_SCALE * self._prior[:, None]
            self._others["prior"] = np.zeros((len(others), 1), np.float32)

    def learn(self, labels: Mapping[int, int]) -> Lesson:
        """Score all papers, from the labels of some of their rows."""
        rows = np.fromiter(labels, np.intp, len(labels))
        others = [0, 1][: len(self._others["words"])]
        targets = np.array([*labels.values(), *others], np.float32)
        if not targets.any():
            prior = self._prior
            return Lesson(self._luck if prior is None else prior, {}, prior is None)

        importance = self._importance(targets, len(rows))
        if self._prior is not None:
            targets[: len(rows)] -= _TRUST * self._prior[rows]
        judged = {name: block[rows] for name, block in self._blocks.items()}
        weights = self._fit(judged, targets, importance)
        for name in weights.keys() - {"vectors", "prior"}:
            weights[name][weights[name] < 0] *= self._how.against
        unread = np.ones(len(self.features), bool)
        unread[rows] = False
        return Lesson(self._scores(weights, unread), weights, False)

    def order(self, lesson: Lesson) -> NDArray[np.intp]:
        """Give the rows, best first. Chance breaks ties, since files are often sorted by label."""
        return np.lexsort((self._luck, -lesson.scores))

    def _importance(self, targets: Float32s, pool: int) -> Float32s:
        how, relevant = self._how, float(targets.sum())
        judged = len(targets) - 1
        each = np.where(targets > 0, 1, relevant / max(judged - relevant, 1) / how.ratio)
        each[pool] = 0
        each *= judged / each.sum()
        each[pool] = how.pool
        return (how.weight * each).astype(np.float32)

    def _fit(
        self, judged: dict[str, Any], targets: Float32s, importance: Float32s
    ) -> dict[str, Float32s]:
        """Solve in the dual, whose size is the number of judgements, with a free intercept."""
        root, size = np.sqrt(importance), judged["words"].shape[0]
        level = root / np.linalg.norm(root)
        turned = {name: block.T for name, block in judged.items()}

        def centred(values: Float32s) -> Float32s:
            result: Float32s = values - level * (level @ values)
            return result

        def weights(dual: Float32s) -> dict[str, Float32s]:
            own, other = np.split(root * centred(dual), [size])
            return {name: turned[name] @ own + other @ self._others[name] for name in judged}

        def product(dual: Float32s) -> Float32s:
            fitted = np.zeros(len(targets), np.float32)
            for name, block in weights(dual).items():
                fitted[:size] += judged[name] @ block
                fitted[size:] += self._others[name] @ block
            return dual + centred(root * fitted)

        system = LinearOperator((len(targets),) * 2, product, dtype=np.float32)
        return weights(cg(system, centred(root * targets), rtol=0.02, maxiter=50)[0])

    def _scores(self, weights: dict[str, Float32s], unread: NDArray[np.bool_]) -> Float32s:
        """What a paper lacks counts as a middling unread paper's, and never as more for text."""
        parts = {name: self._blocks[name] @ block for name, block in weights.items()}
        text, terms = (np.sum([parts.pop(n) for n in names], axis=0) for names in (_TEXT, _TERMS))
        bare, unindexed = self.features.lacks_abstract, self.features.lacks_terms
        if len(usual := text[unread & ~bare]):
            text[bare] = np.minimum(text[bare], np.median(usual))
        if len(usual := terms[unread & ~unindexed]):
            terms[unindexed] = np.median(usual)
        scores: Float32s = text + terms + np.sum(list(parts.values()), axis=0)
        return scores if self._prior is None else scores + _TRUST * self._prior


def _standardised(logits: Float32s, lacks_abstract: NDArray[np.bool_]) -> Float32s | None:
    if not len(known := logits[np.isfinite(logits)]):
        return None
    values = (np.nan_to_num(logits, nan=known.min()) - np.median(known)) / (known.std() or 1.0)
    # A model is too sure of a bare title, so there it counts half in favour and fully against.
    values[lacks_abstract & (values > 0)] /= 2
    return np.asarray(values, np.float32)
