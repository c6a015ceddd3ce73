"""Any of the models as a scikit-learn estimator."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from pubsift.api.papers import Input, PathLike
from pubsift.api.training import train
from pubsift.errors import UsageError
from pubsift.record import Record
from pubsift.text.sentences import sentence_spans
from pubsift.triage.ranking import bare_titles


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Takes Records, dictionaries, (title, abstract) pairs, or texts that start with the title.

    The greater of the two classes is the relevant one. `predict` cuts at `recall`, or else at the
    best held-out F1. After `fit`, `model_` is the model that `pubsift.train` would have given.
    """

    def __init__(
        self,
        model: str = "auto",
        *,
        effort: str = "standard",
        preset: str = "default",
        settings: Mapping[str, Any] | None = None,
        vectors: PathLike | None = None,
        recall: float | None = None,
        seed: int = 0,
    ) -> None:
        self.model = model
        self.effort = effort
        self.preset = preset
        self.settings = settings
        self.vectors = vectors
        self.recall = recall
        self.seed = seed

    def fit(self, X: Iterable[Any], y: Iterable[Any]) -> Self:
        records = _records(X)
        classes, labels = np.unique(np.asarray(list(y)), return_inverse=True)
        if len(classes) != 2 or len(labels) != len(records):
            raise UsageError(
                f"Give one label for each paper, of two classes; got {len(labels)} labels of "
                f"{len(classes)} classes for {len(records)} papers."
            )
        self.model_ = train(
            [
                replace(record, label=int(label))
                for record, label in zip(records, labels, strict=True)
            ],
            model=self.model,
            effort=self.effort,
            preset=self.preset,
            settings=self.settings,
            vectors=self.vectors,
            seed=self.seed,
        )
        self.classes_: NDArray[Any] = classes
        return self

    def predict_proba(self, X: Iterable[Any]) -> NDArray[np.float64]:
        check_is_fitted(self)
        scores = self.model_.score(_records(X))
        return np.column_stack([1 - scores, scores])

    def predict(self, X: Iterable[Any]) -> NDArray[Any]:
        records = _records(X)
        scores = self.predict_proba(records)[:, 1]
        usual, bare = (self.model_.threshold(self.recall, bare_title=b) for b in (False, True))
        kept = scores >= np.where(bare_titles(records), bare, usual)
        return self.classes_[kept.astype(np.intp)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_class = False
        return tags


def _records(papers: Iterable[Any]) -> list[Record]:
    if isinstance(papers, str):
        raise UsageError("Give a list of papers, not one text.")
    return list(Input([_paper(item) for item in Input.of(papers).items]).records("unused"))


def _paper(item: Any) -> Any:
    if isinstance(item, str):
        first_line = len(item.partition("\n")[0])
        end = first_line if "\n" in item.strip() else next(iter(sentence_spans(item)), (0, 0))[1]
        return {"title": item[:end], "abstract": item[end:]}
    if isinstance(item, tuple | list | np.ndarray) and len(item) == 2:
        return {"title": item[0], "abstract": item[1]}
    return item
