"""Any of the models as a scikit-learn estimator."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from pubsift.api.papers import Input, PathLike
from pubsift.api.training import train
from pubsift.errors import UsageError
from pubsift.progress import SILENT
from pubsift.record import Record
from pubsift.text.sentences import sentence_spans
from pubsift.triage.ranking import bare_titles, score_all
from pubsift.triage.topics import cuts_for
from pubsift.triage.training.topic_set import NOT_JUDGED

_TOPICS = "classifier_topics"  # the field in which `fit` hands them to `train`


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Takes Records, dictionaries, (title, abstract) pairs, or texts that start with the title.

    The greater of the two classes is the relevant one. `predict` cuts at `recall`, or else at the
    best held-out F1. After `fit`, `model_` is the model that `pubsift.train` would have given.

    For several topics, `y` has a 0/1 column for each, with NaN or -1 where a paper is not judged,
    or lists each paper's topics. Both predictions then have a column for each of `classes_`.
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
        records, rows = _records(X), _rows(y)
        if len(rows) != len(records):
            raise UsageError(f"Give a label for each paper; got {len(rows)} for {len(records)}.")
        if has_topics := any(np.ndim(row) or isinstance(row, Set) for row in rows):
            classes, stated = _topics(rows, getattr(y, "columns", None))
            pairs = zip(records, stated, strict=True)
            judged = [replace(paper, extra=paper.extra | {_TOPICS: own}) for paper, own in pairs]
        else:
            classes, labels = np.unique(np.asarray(rows), return_inverse=True)
            if len(classes) != 2:
                raise UsageError(
                    f"Give labels of two classes, not {len(classes)}. For topics, give a 0/1 "
                    "column for each, or each paper's list of names."
                )
            judged = [replace(r, label=int(own)) for r, own in zip(records, labels, strict=True)]
        self.model_ = train(
            judged,
            topics=_TOPICS if has_topics else None,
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
        if self.model_.topics:
            return self._by_class(scores)
        return np.column_stack([1 - scores, scores])

    def predict(self, X: Iterable[Any]) -> NDArray[Any]:
        check_is_fitted(self)
        records, model = _records(X), self.model_
        cuts = cuts_for(model.cut_offs(self.recall, None), bare_titles(records))
        kept = (score_all(model.models, records, SILENT) >= cuts).astype(np.intp)
        return self._by_class(kept) if model.topics else self.classes_[kept[:, 0]]

    def _by_class(self, values: NDArray[Any]) -> NDArray[Any]:
        """Put the topics' columns in the order of `classes_`. One that has no model gets 0."""
        places = {topic.casefold(): place for place, topic in enumerate(self.model_.topics)}
        columns = [places.get(str(name).casefold(), -1) for name in self.classes_]
        return np.pad(values, ((0, 0), (0, 1)))[:, columns]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.multi_label = True
        return tags


def _rows(y: Any) -> list[Any]:
    if hasattr(y, "toarray"):  # as MultiLabelBinarizer can give it
        y = y.toarray()
    if hasattr(y, "columns"):
        y = y.to_numpy(na_value=np.nan, dtype=object)
    return list(y[:, 0] if getattr(y, "shape", ())[1:] == (1,) else y)


def _topics(rows: list[Any], columns: Any) -> tuple[NDArray[Any], list[dict[str, int | None]]]:
    """Give the topics, and each paper's label for each."""
    if columns is None and all(isinstance(value, str) for row in rows for value in row):
        names = sorted({name for row in rows for name in row})
        return np.array(names), [{name: int(name in row) for name in names} for row in rows]
    try:
        values = np.nan_to_num(np.array(rows, np.float64), nan=NOT_JUDGED)
    except (TypeError, ValueError):
        values = np.zeros(0)
    if values.ndim != 2 or not np.isin(values, (0, 1, NOT_JUDGED)).all():
        raise UsageError("Give each paper a 1 or a 0 for each topic, or NaN if it is not judged.")
    classes = np.arange(values.shape[1]) if columns is None else np.asarray(columns)
    labels = ([None if own == NOT_JUDGED else int(own) for own in row] for row in values)
    return classes, [dict(zip(map(str, classes), row, strict=True)) for row in labels]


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
