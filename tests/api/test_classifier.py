import numpy as np
import pytest
from helpers import invented
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

from pubsift import Classifier, PubsiftError, Record

PAPERS = invented(30, 30)
TEXTS = [f"{paper.title} {paper.abstract}" for paper in PAPERS]
LABELS = [paper.label for paper in PAPERS]


def test_it_works_in_scikit_learns_cross_validation(tiny_vectors):
    classifier = Classifier("linear", vectors=tiny_vectors)
    assert cross_val_score(classifier, TEXTS, LABELS, cv=3, scoring="roc_auc").min() > 0.9


def test_every_form_of_a_paper_gets_the_same_score(tiny_vectors):
    classifier = Classifier(vectors=tiny_vectors).fit(PAPERS, LABELS)
    pairs = [(paper.title, paper.abstract) for paper in PAPERS]
    named = [{"Title": title, "Abstract": abstract} for title, abstract in pairs]
    for form in (TEXTS, np.array(TEXTS), pairs, named):
        np.testing.assert_allclose(classifier.predict_proba(form), classifier.predict_proba(PAPERS))


def test_it_predicts_the_callers_own_classes(tiny_vectors):
    names = np.array(["no", "yes"])[LABELS]
    assert Classifier(vectors=tiny_vectors).fit(TEXTS, names).score(TEXTS, names) > 0.9


def test_a_clone_is_not_fitted(tiny_vectors):
    copy = clone(Classifier(vectors=tiny_vectors, seed=3).fit(TEXTS, LABELS))
    assert copy.seed == 3
    with pytest.raises(NotFittedError):
        copy.predict(TEXTS)


def test_wrong_labels_are_refused():
    with pytest.raises(PubsiftError, match="two classes"):
        Classifier().fit(TEXTS, [1] * 60)
    with pytest.raises(PubsiftError, match="'yes' is not a label"):
        Record(title="A title", label="yes")
