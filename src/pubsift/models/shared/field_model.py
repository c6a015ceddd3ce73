"""What subject terms, publication types and the journal add to a paper's log-odds.

Each field has a regression of its own, fitted only on the papers that have it, with the classes
weighed equally among those. So having a field says nothing of the label, and lacking it adds 0.
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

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
    def fit(cls, examples: Examples, weights: Mapping[str, float]) -> "FieldModel":
        tables = {}
        for name, setting in WEIGHT_OF.items():
            having = examples.where(np.array([name in d.fields for d in examples.documents], bool))
            weight = weights.get(setting, 0.0)
            if weight and np.bincount(having.labels, minlength=2).min() >= _FEWEST:
                values = [document.fields[name] for document in having.documents]
                tables[name] = _table(values, having.targets, weight)
        return cls({name: table for name, table in tables.items() if table})

    def logits(self, documents: Sequence[Document]) -> Floats:
        if not self.tables:
            return np.zeros(len(documents))
        return np.array([sum(share for _, share in self.shares(d.fields)) for d in documents], "f8")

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


def _table(
    values: Sequence[Sequence[str]], targets: Floats, weight: float
) -> dict[str, tuple[float, float]]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    from pubsift.models.shared.regression import Block, regression

    papers = Counter(value for own in values for value in own)
    if not (common := sorted(value for value, number in papers.items() if number > 1)):
        return {}
    finder = TfidfVectorizer(analyzer=list, vocabulary=common)
    (weights,), intercept = regression([Block(finder.fit_transform(values))], targets, _C)
    rows = zip(finder.idf_.round(3).tolist(), (weight * weights).round(4).tolist(), strict=True)
    return dict(zip(common, rows, strict=True)) | {_INTERCEPT: (0.0, weight * intercept)}
