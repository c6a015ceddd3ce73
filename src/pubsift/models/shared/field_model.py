"""What subject terms, publication types and the journal add to a paper's log-odds.

Each field has a regression of its own, fitted only on the papers that have it, with the classes
weighed equally among those. So having a field says nothing of the label, and lacking it adds 0.
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from pubsift.models.shared.base import Arrays, Examples, Floats
from pubsift.text.fields import Fields
from pubsift.text.vocabulary import Document

# The setting that says how much each field counts.
WEIGHT_OF = {
    "mesh": "term_weight",
    "keywords": "term_weight",
    "types": "type_weight",
    "indexed_types": "type_weight",
    "journal": "journal_weight",
}
_FEWEST = 8  # papers of each class that have the field
_C = 2.0
_INTERCEPT = "\n"  # a key that no value has


@dataclass(frozen=True)
class FieldModel:
    # For each field, and each of its values: the idf, and the weight.
    tables: dict[str, dict[str, tuple[float, float]]] = field(default_factory=dict)

    @classmethod
    def fit(cls, examples: Examples, weights: Mapping[str, float]) -> list["FieldModel"]:
        """Give one for each topic."""
        models = [cls() for _ in examples.columns.T]
        for name, setting in WEIGHT_OF.items():
            having = examples.where(np.array([name in d.fields for d in examples.documents], bool))
            weight, enough = weights.get(setting, 0.0), having.rarer >= _FEWEST
            if weight and enough.any():
                values = [document.fields[name] for document in having.documents]
                tables = _tables(values, having.columns[:, enough], weight)
                for model, table in zip(compress(models, enough), tables, strict=False):
                    model.tables[name] = table
        return models

    def shares(self, fields: Fields) -> list[tuple[str, float]]:
        """Give each known value of a paper's fields, with what it adds."""
        shares = []
        for name, table in self.tables.items():
            known = [(value, *table[value]) for value in fields.get(name, ()) if value in table]
            length = sum(idf**2 for _, idf, _ in known) ** 0.5
            total = sum(idf for _, idf, _ in known)
            intercept = table[_INTERCEPT][1]
            shares += [(v, idf * (w / length + intercept / total)) for v, idf, w in known]
        return shares

    def plus(self, other: "FieldModel", trust: float) -> "FieldModel":
        """Take over, at `trust`, the fields that these labels had too few of."""
        theirs = {
            name: {value: (idf, trust * weight) for value, (idf, weight) in table.items()}
            for name, table in other.tables.items()
        }
        return FieldModel(theirs | self.tables)

    def arrays(self) -> Arrays:
        return {"fields": np.frombuffer(json.dumps(self.tables).encode(), np.uint8)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "FieldModel":
        return cls(json.loads(arrays["fields"].tobytes()) if "fields" in arrays else {})


class FieldScorer:
    """What the fields add in each of several topics, whose models were fitted together."""

    def __init__(self, models: Sequence[FieldModel]) -> None:
        self._topics, self._tables = len(models), {}
        for name in WEIGHT_OF:
            if table := next((m.tables[name] for m in models if name in m.tables), None):
                weights = np.zeros((len(table), len(models)))
                for topic, model in enumerate(models):
                    if own := model.tables.get(name):
                        weights[:, topic] = [own[value][1] for value in table]
                rows = {value: row for row, value in enumerate(table)}
                self._tables[name] = rows, np.array([idf for idf, _ in table.values()]), weights

    def logits(self, documents: Sequence[Document]) -> Floats:
        logits = np.zeros((len(documents), self._topics))
        for name, (rows, idf, weights) in self._tables.items():
            cells = [
                (paper, rows[value])
                for paper, document in enumerate(documents)
                for value in document.fields.get(name, ())
                if value in rows
            ]
            papers, found = np.array(cells, np.intp).reshape(-1, 2).T
            lengths = np.sqrt(np.bincount(papers, idf[found] ** 2))
            np.add.at(logits, papers, (idf[found] / lengths[papers])[:, None] * weights[found])
            logits[np.unique(papers)] += weights[rows[_INTERCEPT]]
        return logits


def _tables(
    values: Sequence[Sequence[str]], targets: Floats, weight: float
) -> list[dict[str, tuple[float, float]]]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    from pubsift.models.shared.regression import Block, regression

    papers = Counter(value for own in values for value in own)
    if not (common := sorted(value for value, number in papers.items() if number > 1)):
        return []
    finder = TfidfVectorizer(analyzer=list, vocabulary=common)
    (weights,), intercepts = regression([Block(finder.fit_transform(values))], targets, _C)
    keys, idf = [*common, _INTERCEPT], [*finder.idf_.round(3).tolist(), 0.0]
    columns = (weight * np.vstack([weights, intercepts])).round(4).T.tolist()
    return [dict(zip(keys, zip(idf, own, strict=True), strict=True)) for own in columns]
