"""A model's card: what it is for, what it learnt from, and what to expect of it."""

import textwrap
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from pubsift.api.model import Model
from pubsift.triage.cutoff import CONFIDENCE, probabilities
from pubsift.triage.model import Triage
from pubsift.triage.promise import AuditRecord, Promise
from pubsift.triage.summary import (
    USUAL_RECALL,
    describe_cut,
    describe_cuts,
    describe_prevalence,
    describe_voters,
    expected_figures,
)
from pubsift.triage.topics import Card
from pubsift.wording import count, for_caller

_LIMITS = (
    "It has seen English titles and abstracts, and no full text. The labels are from {}, by the "
    "criteria of {}. Most piles have far fewer relevant papers than its training set, so give a "
    "prevalence before you read a score as a probability."
)
# These two files hold no card.
_READY_MADE = {
    "ppi-mutation": Card(
        "ppi-mutation",
        "Finds papers that report a protein-protein interaction that a mutation affects. It learnt "
        "from the training set of BioCreative VI's Precision Medicine track, which the organisers "
        "and curators of NCBI and BioGRID labelled.",
        "2026-12-26",
        _LIMITS.format(2017, "that track"),
    ),
    "ppi": Card(
        "ppi",
        "Finds papers that report protein-protein interactions worth curating. It learnt from the "
        "training and development sets of BioCreative III's Article Classification task, which "
        "domain experts and curators of interaction databases labelled.",
        "2026-12-26",
        _LIMITS.format(2010, "those databases"),
    ),
}


@dataclass(frozen=True)
class ModelCard:
    model: Model

    def to_dict(self) -> dict[str, Any]:
        models = self.model.models
        each = {topic: _facts(triage) for topic, triage in models.by_name.items()}
        about = self._about | {
            "pubsift": models.triages[0].provenance.pubsift,
            "topics": models.names,
            "left_out": models.left_out,
        }
        if not models.names:
            return about | next(iter(each.values()))
        data = max((own["data"] for own in each.values()), key=lambda data: data["papers"])
        expected = [own["expected"] for own in each.values()]
        return about | {
            "data": {n: value for n, value in data.items() if n not in ("relevant", "irrelevant")},
            "reads_full_text": models.reads_bodies,
            "expected": {
                name: float(np.mean([own[name] for own in expected]))
                for name in ("average_precision", "f1", "skipped")
            },
            "by_topic": each,
        }

    def __str__(self) -> str:
        model, about = self.model, self._about
        origin = model.models.triages[0].provenance
        rows = {
            "Name": about["name"],
            "Description": about["description"],
            "Date": f"{about['date'] or 'not recorded'}; made by pubsift {origin.pubsift}",
            "Data": self._data,
            "Topics": "; ".join(model.topics),
            "Limits": about["limits"],
        }
        heading = [
            textwrap.fill(text, 100, initial_indent=f"{title + ':':13}", subsequent_indent=" " * 13)
            for title, text in rows.items()
            if text
        ]
        promise = describe_cuts(model.models, model.cut_offs(USUAL_RECALL, None))
        closing = [*promise.splitlines(), describe_prevalence(model.models, None)]
        wrapped = (textwrap.fill(line, 100, break_on_hyphens=False) for line in closing)
        return for_caller("\n".join([*heading, "", model.summary, "", *wrapped]))

    @property
    def _data(self) -> str:
        largest = max(self.model.models.triages, key=lambda model: len(model.labels))
        papers, sources = count(len(largest.labels), "paper"), largest.provenance.sources
        return f"{papers}, from {', '.join(sources)}" if sources else papers

    @property
    def _about(self) -> dict[str, Any]:
        card = makers_card(self.model)
        question = "has each of its topics" if self.model.topics else "is relevant"
        return {
            "name": card.name or self.model.name or "unnamed",
            "description": card.description
            or f"Scores how likely it is that a paper {question}, as its training data was judged.",
            "date": card.date or None,
            "limits": card.limits,
        }


def card_of(model: Model) -> ModelCard:
    return ModelCard(model)


def makers_card(model: Model) -> Card:
    is_shipped = not model.files and model.name in _READY_MADE
    return _READY_MADE[model.name] if is_shipped else model.models.card


def _facts(model: Triage) -> dict[str, Any]:
    origin, cut, audit = model.provenance, model.cut_off(USUAL_RECALL), AuditRecord.of(model)
    relevant, background = int(model.labels.sum()), int(model.background.sum())
    promise = Promise.of(model, cut)
    return {
        "model": describe_voters(model),
        "data": {
            "sources": origin.sources,
            "papers": len(model.labels),
            "relevant": relevant,
            "irrelevant": len(model.labels) - relevant - background,
            "background": background,
            "unlabelled": origin.unlabelled,
            "full_texts": origin.bodies,
            "ranked_order": origin.ranked_order,
            "labelled_by": origin.labelled_by or None,
        },
        "reads_full_text": model.body is not None,
        "expected": asdict(expected_figures(model)),
        "promise": {
            "aim": USUAL_RECALL,
            "threshold": float(probabilities(np.array(cut.logit), model.prevalence, None)),
            "recall": promise.recall,
            "confidence": CONFIDENCE,
            "basis": promise.basis,
            "text": describe_cut(model, cut),
        },
        "audit": audit and asdict(audit),
    }
