"""The passages of a paper's body that speak most for each topic."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pubsift.models.shared.base import Floats
from pubsift.text.passages import Body, Passage
from pubsift.text.vocabulary import Document
from pubsift.triage.body import BodyModel
from pubsift.triage.topics import TopicModels
from pubsift.wording import count, some

MOST = 3  # for a topic
_IN_WHY = 2
_NEAR_BEST = 0.5  # the share of the best passage's lead over the median one that another needs
_FEWEST_WORDS = 6  # a shorter passage is all extremes to a model of abstracts


@dataclass(frozen=True)
class Found:
    passage: Passage
    logit: float
    sentence: int  # the one that counted most

    def __str__(self) -> str:
        return f"[{self.passage.section.label}] {self.passage.sentences[self.sentence]}"

    def as_field(self, topic: str) -> dict[str, Any]:
        section = self.passage.section
        values = {"section": section.kind, "heading": section.heading, "text": self.passage.text}
        return ({"topic": topic} if topic else {}) | values | {"score": self.logit}


def with_passages(
    models: TopicModels, document: Document, whys: list[str]
) -> tuple[list[str], list[dict[str, Any]]]:
    """Add each topic's best passages to its reason, and give all of them, with their log-odds."""
    if not document.body:
        return whys, []
    found: dict[int, list[Found]] = {}
    if by_body := {topic: m.body for topic, m in enumerate(models.triages) if m.body}:
        logits = models.logits([replace(document, body=None)])[0]
        found |= {t: _by_weight(own, document.body, logits[t]) for t, own in by_body.items()}
    if others := [topic for topic in range(len(whys)) if topic not in by_body]:
        found |= _as_abstracts(models, document.body, others)
    return (
        [_reason(why, found[topic], topic in by_body) for topic, why in enumerate(whys)],
        [one.as_field(name) for topic, name in enumerate(models.by_name) for one in found[topic]],
    )


def as_scores(
    passages: Sequence[dict[str, Any]], models: TopicModels, prevalence: float | None
) -> list[dict[str, Any]]:
    """Turn the passages' log-odds into probabilities."""
    scores = (models.probabilities(np.array(one["score"]), prevalence) for one in passages)
    return [one | {"score": float(f"{s:.4g}")} for one, s in zip(passages, scores, strict=True)]


def describe_bodies(models: TopicModels, with_body: int, papers: int) -> str:
    """Say what the scores make of the full texts."""
    readers = [name for name, model in models.by_name.items() if model.body]
    have = f"{with_body:,} of {count(papers, 'paper')} came with a full text."
    if not with_body:
        lack = "This model reads full texts, but no paper came with one; --full-text fetches some."
        return lack if readers else ""
    if not readers:
        return (
            f"{have} This model was not trained on full texts: it points out their best passages, "
            "but its scores and its promise rest on the title and the abstract alone."
        )
    topics = f" for {some(readers, 10)}" if len(readers) < len(models.by_name) else ""
    return f"{have} The scores use it{topics}; what that gains on real papers is unmeasured."


def _reason(why: str, found: Sequence[Found], body_counts: bool) -> str:
    passages = list(map(str, found[:_IN_WHY]))
    if body_counts and why:
        return " ".join([*passages, f"[Title or abstract] {why}"])
    return " ".join(filter(None, [why, *passages]))


def _by_weight(model: BodyModel, body: Body, abstract: float) -> list[Found]:
    """A passage's log-odds are those of the paper, if that passage were its whole body."""
    weights = np.array([model.weigh(passage.keys) for passage in body.passages])
    found = []
    for place in _best(weights):
        passage = body.passages[place]
        sentence = np.argmax([model.weigh(np.unique(keys)) for keys in passage.sentence_keys()])
        logit = model.slope * abstract + model.shift + weights[place]
        found.append(Found(passage, float(logit), int(sentence)))
    return found


def _as_abstracts(models: TopicModels, body: Body, topics: Sequence[int]) -> dict[int, list[Found]]:
    """A passage's log-odds are those of a paper that has it as its abstract."""
    passages = [p for p in body.passages if p.text.count(" ") + 1 >= _FEWEST_WORDS] or body.passages
    documents = models.vocabulary.encode([("", passage.text) for passage in passages])
    logits = models.logits(documents)
    best = {topic: _best(logits[:, topic]) for topic in topics}
    places = sorted({place for own in best.values() for place in own})
    evidence = dict(
        zip(places, models.weigh_sentences([documents[p] for p in places]), strict=True)
    )

    def found(place: int, topic: int) -> Found:
        sentences = [text[start:end] for text, (start, end) in documents[place].sentences[1:]]
        sentence = int(np.argmax(evidence[place].weights[1:, topic]))
        passage = Passage(passages[place].section, sentences)
        return Found(passage, float(logits[place, topic]), sentence)

    return {topic: [found(place, topic) for place in own] for topic, own in best.items()}


def _best(merits: Floats) -> list[int]:
    order = np.argsort(-merits, kind="stable")[:MOST]
    lead = merits[order] - np.median(merits)
    return [int(order[0]), *order[1:][lead[1:] > _NEAR_BEST * lead[0]].tolist()]
