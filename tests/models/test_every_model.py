"""What holds for each row of the table of models, under each of its presets."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import TELLING, invented

from pubsift.models import MODELS, model_class
from pubsift.models.shared.base import Examples
from pubsift.models.shared.settings import changed
from pubsift.progress import Progress
from pubsift.text.vectors import read_vectors
from pubsift.triage.metrics import roc_auc

KINDS = [(name, preset) for name in MODELS for preset in model_class(name).presets]
KINDS += [
    ("hrnn", "default", change) for change in ("title_shortcut=no", "attention=no", "cell=lstm")
]
KINDS += [(name, "default", "entities=yes") for name in ("linear", "hrnn")]
KINDS += [(name, "default", "characters=yes") for name in ("hrnn", "capsule")]
ODD = [
    ("", ""),
    ("A title alone", ""),
    ("", "An abstract alone."),
    ("...", "?! ..."),
    ("Zzz qqq", "突变 🙂."),
    ("mutant " * 300, "binding " * 5000),
    ("Many sentences", "Cells were grown. " * 200),
]


@pytest.fixture(scope="module")
def vocabulary(tiny_vectors):
    return read_vectors(tiny_vectors)


def examples(vocabulary, size, seed):
    papers = invented(size, size, seed)
    documents = vocabulary.read(papers)
    return Examples(documents, np.array([paper.label == 1 for paper in papers]))


def fit(kind, vocabulary, encoder, seed=0, size=50, epochs=6):
    architecture = model_class(kind[0])
    settings = changed(architecture.presets[kind[1]], dict(c.split("=") for c in kind[2:]), "")
    if architecture.is_network:
        settings = replace(settings, epochs=epochs, abstract_dropout=0)  # these titles say nothing
    if hasattr(settings, "encoder"):
        settings = replace(settings, encoder=str(encoder))
    if kind[0] == "transformer":  # the tiny one has everything to learn
        settings = replace(settings, learning_rate=0.005)
    model = architecture(settings, vocabulary)
    model.fit(examples(vocabulary, size, 0), examples(vocabulary, 15, 1), seed, Progress())
    return model


@pytest.fixture(scope="module", params=KINDS, ids="-".join)
def fitted(request, vocabulary, tiny_encoder):
    return fit(request.param, vocabulary, tiny_encoder)


@pytest.fixture(scope="module")
def documents(vocabulary):
    return [*examples(vocabulary, 40, 2).documents, *vocabulary.encode(ODD)]


def test_it_learns_what_tells_the_classes_apart(fitted, vocabulary):
    unseen = examples(vocabulary, 40, 2)
    assert roc_auc(unseen.labels, fitted.score(unseen.documents)) > 0.9


def test_a_score_does_not_depend_on_its_batch(fitted, documents):
    together = fitted.score(documents)
    assert np.isfinite(together).all()
    np.testing.assert_allclose([fitted.score([d])[0] for d in documents], together, atol=2e-5)
    np.testing.assert_allclose(fitted.score(documents[::-1])[::-1], together, atol=2e-5)
    assert len(fitted.score([])) == 0


def test_its_arrays_restore_its_scores_exactly(fitted, documents):
    copy = type(fitted)(fitted.settings, fitted.vocabulary)
    copy.restore(fitted.arrays())
    np.testing.assert_array_equal(copy.score(documents), fitted.score(documents))


def test_a_model_that_starts_from_it_keeps_what_it_knew(fitted, vocabulary):
    settings = fitted.settings
    if fitted.is_network:
        settings = replace(settings, epochs=1, learning_rate=1e-4)
    model, unseen = type(fitted)(settings, vocabulary), examples(vocabulary, 40, 2)
    model.source, before = fitted, fitted.score(unseen.documents)
    model.fit(examples(vocabulary, 1, 3), None, 0, Progress())
    assert roc_auc(unseen.labels, model.score(unseen.documents)) > 0.9
    np.testing.assert_array_equal(fitted.score(unseen.documents), before)


def test_evidence_has_the_score_and_a_weight_for_each_word_and_sentence(fitted, documents):
    for batch in (documents, *([document] for document in documents[-len(ODD) :])):
        words, sentences = fitted.weigh_words(batch), fitted.weigh_sentences(batch)
        assert [len(e.weights) for e in words] == [len(d.ids) for d in batch]
        assert [len(e.weights) for e in sentences] == [len(d.lengths) for d in batch]
        np.testing.assert_allclose([e.logit for e in words], fitted.score(batch), atol=2e-5)
        np.testing.assert_allclose([e.logit for e in sentences], fitted.score(batch), atol=2e-5)


def test_evidence_points_at_the_telling_words(fitted, vocabulary):
    relevant = examples(vocabulary, 40, 2).documents[:40]
    telling = vocabulary.ids(TELLING[1])
    words, sentences = fitted.weigh_words(relevant), fitted.weigh_sentences(relevant)
    best_words = [d.ids[e.weights.argmax()] for d, e in zip(relevant, words, strict=True)]
    best_sentences = [
        d.by_sentence(d.ids)[e.weights.argmax()] for d, e in zip(relevant, sentences, strict=True)
    ]
    assert np.isin(best_words, telling).mean() > 0.6  # chance is 0.07
    assert np.mean([np.isin(ids, telling).any() for ids in best_sentences]) > 0.6  # and here 0.25


@pytest.mark.parametrize("kind", KINDS, ids="-".join)
def test_the_seed_decides_the_model(kind, vocabulary, tiny_encoder, documents):
    models = (fit(kind, vocabulary, tiny_encoder, seed, 8, 1) for seed in (3, 3, 4))
    first, again, other = (model.score(documents) for model in models)
    np.testing.assert_array_equal(first, again)
    assert (first != other).any() == model_class(kind[0]).is_network
