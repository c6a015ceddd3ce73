"""Learns, in milliseconds, which unread paper is likeliest to be relevant.

It blends scorers that err differently. A linear SVM tells the relevant papers from the irrelevant
ones that were read, which are near misses. Naive Bayes tells them from the whole pile. A topic
sentence and a saved model lead at first, and give way as the judgements come in.
"""

import copy
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pubsift.review.order.features import Blocks, Features, Float32s, centre, centred
from pubsift.review.order.svm import fit_svm
from pubsift.review.order.trust import weighted_answers

Mask = NDArray[np.bool_]

_TEXT = ("stems", "pairs", "title", "letters", "vectors", "themes")
_TERMS = ("terms", "term_words")
# A review's title calls it one, and the papers that do so too are seldom those that it wants.
_GENRE = re.compile(r"\b((systematic|scoping|literature) )?review\b|\bmeta.?analysis\b", re.I)


@dataclass(frozen=True)
class Recipe:
    """`benchmarks/screening_recipe.py` tests each of these on reviews that had no say in it."""

    # Each block's part in the SVM's kernel.
    shares: Mapping[str, float] = field(
        default_factory=lambda: {
            "stems": 1.0,
            "pairs": 0.8,
            "title": 0.2,
            "letters": 0.3,
            "vectors": 0.15,
            "themes": 0.3,
            "terms": 0.2,
            "term_words": 0.5,
            "encoder": 0.35,
            "model": 0.1,
        }
    )
    cost: float = 0.3  # the SVM's C
    ratio: float = 30.0  # of the relevant papers' total weight to the irrelevant ones'
    # The weights of standardised scores, beside the SVM's 1.
    bayes: float = 0.3
    lead: float = 1.5  # at first
    half_life: float = 20.0  # the judgements after which a lead has half its weight
    numbers: float = 0.8  # beside the likeness to the topic


@dataclass(frozen=True)
class Embeddings:
    """A sentence encoder's vectors. A paper that it has yet to read has zeros."""

    papers: Float32s
    topic: Float32s | None = None


@dataclass(frozen=True)
class Fit:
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
        embeddings: Embeddings | None = None,
        recipe: Recipe | None = None,
    ) -> None:
        """`prior` has a saved model's log-odds, with NaN for papers that it has yet to score."""
        self.features, self._recipe = features, recipe or Recipe()
        self.random_scores = random_scores(len(features), seed)
        self._own_blocks, vectors = dict(features.blocks), {}
        if embeddings:
            mean = centre(embeddings.papers)
            self._own_blocks["encoder"] = centred(embeddings.papers.copy(), mean)
            if embeddings.topic is not None:
                vectors["encoder"] = centred(embeddings.topic[None].copy(), mean)
        self._start_from(topic, vectors, prior)

    def starting_from(self, topic: str, prior: Float32s | None) -> "Learner":
        """Give a learner with another lead, which shares this one's memory."""
        other = copy.copy(self)
        other._start_from(topic, {}, prior)
        return other

    def _start_from(self, topic: str, vectors: Blocks, prior: Float32s | None) -> None:
        features, blocks = self.features, dict(self._own_blocks)
        described = features.of_topic(_GENRE.sub(" ", topic)) | vectors
        rarity = -np.log(features.scales["stems"].frequency).astype(np.float32)
        self._topic = _dense(described["stems"].sign())[0] * rarity  # each stem's weight
        self._lead = self._likeness(blocks, described)
        if (model := _model_scores(prior, features.lacks_abstract)) is not None:
            blocks["model"] = model[:, None]
            self._lead = model if self._lead is None else model + self._lead
        shares = self._recipe.shares
        self._blocks = {name: b for name, b in blocks.items() if shares[name] and b.size}
        text = sum(shares[name] for name in (*_TEXT, "encoder") if name in blocks)
        self._lengths = {name: (shares[name] / text) ** 0.5 for name in self._blocks}

    def learn(self, labels: Mapping[int, int], answers: Float32s | None = None) -> Fit:
        """Score all papers, from the labels of some of their rows.

        `answers` has a language model's scores, with NaN for papers that it has not answered.
        """
        rows = np.array(sorted(labels), np.intp)
        is_relevant = np.array([labels[row] for row in rows.tolist()], bool)
        fading = 1 / (1 + len(rows) / self._recipe.half_life)
        fit = self._fit(rows, is_relevant, fading)
        if answers is None or fit.is_random:
            return fit
        added = weighted_answers(answers, rows[is_relevant], rows[~is_relevant], fading)
        return replace(fit, scores=fit.scores + added)

    def order(self, fit: Fit) -> NDArray[np.intp]:
        """Give the rows, best first. Chance breaks ties, since files are often sorted by label."""
        return np.lexsort((self.random_scores, -fit.scores))

    def _fit(self, rows: NDArray[np.intp], is_relevant: Mask, fading: float) -> Fit:
        recipe, lead = self._recipe, self._lead
        # Irrelevant papers alone teach nothing: those that a topic brings up are near misses.
        if not self._blocks or not is_relevant.any():
            if lead is None:
                return Fit(self.random_scores, {}, True)
            return Fit(lead, {"stems": self._topic} if self._topic.any() else {}, False)

        unread = np.ones(len(self.features), bool)
        unread[rows] = len(rows) == len(unread)
        weights = self._svm(rows, is_relevant)
        scores = self._scores(weights, unread)
        spread = _spread(scores[unread])
        weights = {name: values / spread for name, values in weights.items()}
        scores /= spread
        if "stems" in weights:
            log_odds = self._naive_bayes(rows[is_relevant])
            bayes = self._blocks["stems"] @ log_odds
            weight = recipe.bayes / _spread(bayes[unread])
            weights["stems"] += weight * log_odds
            scores += weight * bayes
        # Relevant papers that had no abstract must not lift all others that have none.
        bare = self.features.lacks_abstract
        scores[bare] -= bare[rows[is_relevant]].mean() * self._lift_of_bare_titles(scores, unread)
        if lead is not None:
            scores += recipe.lead * fading * lead
        return Fit(scores, weights, False)

    def _likeness(self, blocks: Blocks, topic: Blocks) -> Float32s | None:
        """Score papers by the topic alone. Of those like it, a study that reports data leads."""
        if not topic["stems"].nnz and "encoder" not in topic:
            return None
        names = [name for name in ("letters", "themes", "encoder") if name in topic]
        scores = [blocks[name] @ _dense(topic[name])[0] for name in names]
        scores.append(blocks["stems"].sign() @ self._topic)
        likeness = _standardised(np.sum(list(map(_standardised, scores)), axis=0))
        numbers = _standardised(np.log1p(self.features.numbers))
        return _standardised(likeness + self._recipe.numbers * numbers)

    def _svm(self, rows: NDArray[np.intp], is_relevant: Mask) -> dict[str, Float32s]:
        judged = {name: block[rows] for name, block in self._blocks.items()}
        for name, block in judged.items():
            values = block.data if sparse.issparse(block) else block
            values *= self._lengths[name]
        if is_relevant.all():  # so what is most like them comes first
            found = {name: np.ones(len(rows), np.float32) @ b for name, b in judged.items()}
        else:
            share = is_relevant.sum() / (~is_relevant).sum() / self._recipe.ratio
            costs = np.where(is_relevant, 1, share).astype(np.float32)
            costs *= self._recipe.cost / costs.mean()
            weights = fit_svm(list(judged.values()), is_relevant, costs)
            found = dict(zip(judged, weights, strict=True))
        return {name: self._lengths[name] * values for name, values in found.items()}

    def _naive_bayes(self, relevant: NDArray[np.intp]) -> Float32s:
        """Weigh each stem by how much commoner it is in the relevant papers than in all."""
        scale = self.features.scales["stems"]
        found = np.bincount(self._blocks["stems"][relevant].indices, minlength=len(scale.idf))
        smoothing = 5  # papers like the whole pile
        ratios = (found / scale.frequency + smoothing) / (len(relevant) + smoothing)
        return np.asarray(np.log(ratios) / scale.idf, np.float32)

    def _scores(self, weights: dict[str, Float32s], unread: Mask) -> Float32s:
        """Terms that a paper lacks count as those of a middling unread paper."""
        parts = {name: self._blocks[name] @ values for name, values in weights.items()}
        unindexed = self.features.lacks_terms
        for name in _TERMS:
            if name in parts and len(usual := parts[name][unread & ~unindexed]):
                parts[name][unindexed] = np.median(usual)
        scores: Float32s = np.sum(list(parts.values()), axis=0)
        return scores

    def _lift_of_bare_titles(self, scores: Float32s, unread: Mask) -> float:
        """How far a middling paper without an abstract stands above a middling one with it."""
        bare = self.features.lacks_abstract
        if not (unread & bare).any() or not (unread & ~bare).any():
            return 0.0
        return max(0.0, float(np.median(scores[unread & bare]) - np.median(scores[unread & ~bare])))


def _model_scores(logits: Float32s | None, lacks_abstract: Mask) -> Float32s | None:
    if logits is None or np.isnan(logits).all():
        return None
    logits = np.maximum(logits, -10)  # a record with no text gets -20, which would swamp the spread
    known = logits[~np.isnan(logits)]
    values = (np.nan_to_num(logits, nan=known.min()) - np.median(known)) / _spread(known)
    # A model is too sure of a bare title, so there it counts half in favour and fully against.
    values[lacks_abstract & (values > 0)] /= 2
    return np.asarray(values, np.float32)


def _spread(scores: Float32s) -> float:
    """The standard deviation, or 1 where only rounding tells the scores apart."""
    spread = float(scores.std())
    return spread if spread > 1e-5 * float(np.abs(scores).max()) else 1.0


def _standardised(scores: Float32s) -> Float32s:
    return np.asarray((scores - scores.mean()) / _spread(scores), np.float32)


def _dense(block: Any) -> Float32s:
    return np.asarray(block.toarray() if sparse.issparse(block) else block)
