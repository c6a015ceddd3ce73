from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import invented
from torch import nn

import pubsift
from pubsift.models.hrnn import HRNN
from pubsift.models.shared.base import Examples
from pubsift.models.shared.layers import BiGRU, Ragged
from pubsift.progress import Progress
from pubsift.text.vectors import read_vectors


def trained(vocabulary, preset="default", **changes):
    papers = invented(10, 10)
    documents = vocabulary.read(papers)
    model = HRNN(replace(HRNN.presets[preset], epochs=1, **changes), vocabulary)
    model.fit(Examples(documents, np.array([p.label == 1 for p in papers])), None, 0, Progress())
    return model, documents


def encode_as_in_the_paper(weights, prefix, x):
    """Equations 1 to 4 for one sequence, on PyTorch's own GRU."""
    W, U, b_W, b_U = (weights[f"{prefix}.gru.{name}"] for name in ("W", "U", "b_W", "b_U"))
    gru = nn.GRU(W.shape[1], U.shape[1], bidirectional=True)
    state = {}
    for side, suffix in enumerate(["l0", "l0_reverse"]):
        state |= {f"weight_ih_{suffix}": W[side].T, f"weight_hh_{suffix}": U[side].T}
        state |= {f"bias_ih_{suffix}": b_W[side, 0], f"bias_hh_{suffix}": b_U[side, 0]}
    gru.load_state_dict(state)
    h = gru(x)[0]
    w, b = weights[f"{prefix}.attention.w.weight"], weights[f"{prefix}.attention.w.bias"]
    return (torch.tanh(h @ w.T + b).softmax(dim=0) * h).sum(dim=0)


def test_scores_follow_the_papers_equations(tiny_vectors):
    vocabulary = read_vectors(tiny_vectors)
    model, documents = trained(vocabulary)
    weights = {name: torch.tensor(array).float() for name, array in model.arrays().items()}

    expected = []
    for document in documents[:5]:
        title, *others = (
            encode_as_in_the_paper(
                weights, "reader.sentence_encoder", torch.tensor(vocabulary.vectors[ids])
            )
            for ids in document.by_sentence(document.ids)
        )
        abstract = encode_as_in_the_paper(weights, "reader.document_encoder", torch.stack(others))
        both = torch.cat([title, abstract])
        expected.append(
            (weights["reader.output.weight"] @ both + weights["reader.output.bias"]).item()
        )

    np.testing.assert_allclose(model.score(documents)[:5], expected, atol=1e-5)


def test_raising_the_limits_on_length_changes_no_score(tiny_vectors):
    model, documents = trained(read_vectors(tiny_vectors))
    roomier = HRNN(replace(model.settings, max_sentences=99, max_words=500), model.vocabulary)
    roomier.restore(model.arrays())
    np.testing.assert_array_equal(roomier.score(documents), model.score(documents))


def test_the_end_of_a_very_long_sentence_is_read(tiny_vectors):
    model, _ = trained(read_vectors(tiny_vectors))
    one, other = model.vocabulary.encode([("A", "cells " * 100 + e) for e in ("diet", "mutant")])
    assert abs(np.diff(model.score([one, other]))[0]) > 1e-5


def test_only_the_paper_preset_trains_the_word_vectors(tiny_vectors):
    vocabulary = read_vectors(tiny_vectors)
    before = vocabulary.vectors.copy()
    assert "vectors.table" not in trained(vocabulary)[0].arrays()
    assert np.abs(trained(vocabulary, "paper")[0].arrays()["vectors.table"] - before).max() > 0.002
    np.testing.assert_array_equal(vocabulary.vectors, before)


def test_training_leaves_the_callers_random_state_alone(tiny_vectors):
    before = torch.get_rng_state()
    trained(read_vectors(tiny_vectors))
    assert torch.equal(torch.get_rng_state(), before)


def test_a_device_that_is_not_there_is_named(tiny_vectors, monkeypatch):
    monkeypatch.setenv("PUBSIFT_DEVICE", "abacus")
    with pytest.raises(pubsift.PubsiftError, match="PUBSIFT_DEVICE is 'abacus'"):
        trained(read_vectors(tiny_vectors))


def test_the_grus_written_out_gradient_is_the_numerical_one():
    torch.manual_seed(0)
    gru, layout = BiGRU(3, 2).double(), Ragged(np.array([2, 0, 4, 1]), torch.device("cpu"))
    names, weights = zip(*gru.named_parameters(), strict=True)

    def states(x, *weights):
        return torch.func.functional_call(gru, dict(zip(names, weights, strict=True)), (x, layout))

    x = torch.randn(7, 3, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(states, (x, *weights))
