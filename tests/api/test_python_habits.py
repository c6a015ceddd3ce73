"""What users of pandas and scikit-learn expect."""

import io
import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from helpers import invented, run
from sklearn.model_selection import cross_val_score
from sorting import WORDS, in_topics

import pubsift
from pubsift import Classifier, PubsiftError

PAPERS, SORTED = invented(20, 20), in_topics(72)
TEXTS = [f"{paper.title}\n{paper.abstract}" for paper in SORTED]
KINDS = [paper.extra["kinds"] for paper in SORTED]
TICKS = pd.DataFrame({topic: [int(topic in own) for own in KINDS] for topic in WORDS})


@pytest.mark.parametrize("index", [None, [f"p{i}" for i in range(40)], range(80, 0, -2)])
def test_to_pandas_keeps_the_callers_index(model, index):
    frame = pd.DataFrame([{"title": p.title, "abstract": p.abstract} for p in PAPERS], index)
    ranked = model.rank(frame).to_pandas()
    assert list(ranked["rank"]) == list(range(1, 41))
    assert ranked["title"].reindex(frame.index).equals(frame["title"])
    np.testing.assert_allclose(ranked["score"].reindex(frame.index), model.score(frame), atol=1e-6)


def test_an_empty_ranking_is_an_empty_frame(model):
    assert {"title", "score", "keep"} <= set(model.rank([]).to_pandas().columns)


def test_train_and_evaluate_take_the_column_options(tiny_vectors):
    frame = pd.DataFrame([{"a": p.title, "b": p.abstract, "c": p.label} for p in PAPERS])
    columns = {"title_column": "a", "abstract_column": "b", "label_column": "c"}
    trained = pubsift.train(frame, vectors=tiny_vectors, **columns)
    assert pubsift.evaluate(trained, frame, **columns).average_precision > 0.95


@pytest.mark.parametrize(
    "pmids", [[11, 12], np.array([11, 12]), pd.Series([11.0, 12.0]), [{"pmid": 11}, {"PMID": 12.0}]]
)
def test_pmids_may_be_numbers(pmids):
    assert [paper.pmid for paper in pubsift.read(pmids, fetch=False)] == ["11", "12"]


def test_a_records_pmid_may_be_a_number():
    assert pubsift.Record(pmid=11) == pubsift.Record(pmid="11")


def test_messages_name_arguments_in_python_and_flags_in_a_shell(tmp_path, model):
    with pytest.raises(PubsiftError, match="or `relevant` and `irrelevant`"):
        pubsift.train()
    assert "`prevalence` rescales" in model.rank(PAPERS).summary
    assert "or --relevant and --irrelevant" in run("train", "-o", tmp_path / "m").stderr


@pytest.mark.parametrize("y", [TICKS["diet"], TICKS])
def test_a_fitted_classifier_survives_pickle_and_joblib(tiny_vectors, y):
    fitted = Classifier("linear", vectors=tiny_vectors).fit(TEXTS, y)
    joblib.dump(fitted, file := io.BytesIO())
    for copy in (pickle.loads(pickle.dumps(fitted)), joblib.load(io.BytesIO(file.getvalue()))):
        np.testing.assert_array_equal(copy.predict_proba(TEXTS), fitted.predict_proba(TEXTS))


def test_a_classifier_takes_topics_as_columns_or_as_lists(tiny_vectors):
    classifier = Classifier("linear", vectors=tiny_vectors)
    partly = TICKS.assign(never=0).astype("Int64")
    partly.loc[::5, "sleep"] = pd.NA
    assert list(classifier.fit(TEXTS, partly).classes_) == [*WORDS, "never"]
    np.testing.assert_array_equal(classifier.predict(TEXTS), TICKS.assign(never=0))
    assert list(classifier.fit(TEXTS, KINDS).classes_) == sorted(WORDS)
    np.testing.assert_array_equal(classifier.predict(TEXTS), TICKS[sorted(WORDS)])
    assert min(cross_val_score(classifier, TEXTS, TICKS.to_numpy(), cv=2, scoring="roc_auc")) > 0.9
    with pytest.raises(PubsiftError, match="a 1 or a 0 for each topic"):
        classifier.fit(TEXTS, TICKS * 2)
