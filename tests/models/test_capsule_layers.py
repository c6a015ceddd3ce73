import math

import numpy as np
import pytest
import torch
from torch import nn

from pubsift.models.shared.attention import SelfAttention
from pubsift.models.shared.filters import Convolutions, Pooling
from pubsift.models.shared.layers import BiLSTM, Ragged
from pubsift.models.shared.routing import route, squash

LENGTHS = [3, 0, 11, 1, 8]


def layout(lengths=LENGTHS):
    return Ragged(np.array(lengths), torch.device("cpu"))


@pytest.fixture
def x():
    torch.manual_seed(0)
    return torch.randn(sum(LENGTHS), 12)


def each_alone(x, compute):
    return torch.cat([compute(sequence) for sequence in x.split(LENGTHS) if len(sequence)])


def test_squash_keeps_the_direction_and_gives_the_length_of_its_formula():
    s = torch.tensor([[3.0, 4.0], [0.0, 0.1], [0.0, 0.0]], requires_grad=True)
    expected = [[25 / 26 * 0.6, 25 / 26 * 0.8], [0, 0.01 / 1.01], [0, 0]]
    np.testing.assert_allclose(squash(s).detach(), expected, atol=1e-6)
    assert torch.autograd.grad(squash(s).sum(), s)[0].isfinite().all()


def test_routing_moves_towards_the_capsule_on_which_votes_agree():
    # Two inputs both vote 2 for the first capsule, and cancel out on the second.
    u_hat = torch.tensor([[[[2.0], [1.0]]], [[[2.0], [-1.0]]]])
    # Round 1: c = 1/2, so s = 2 and v = 4/5. Round 2: b = 1.6 against 0, so s = 4 sigmoid(1.6).
    s = 4 / (1 + math.exp(-1.6))
    np.testing.assert_allclose(route(u_hat, layout([2]), 1).ravel(), [0.8, 0], atol=1e-6)
    np.testing.assert_allclose(
        route(u_hat, layout([2]), 2).ravel(), [s * s / (1 + s * s), 0], atol=1e-6
    )


def routed_in_loops(votes, rounds):
    """Procedure 1 of Sabour and others, on [inputs, capsules, size]."""
    inputs, capsules, size = votes.shape
    b, v = np.zeros((inputs, capsules)), np.zeros((capsules, size))
    for _ in range(rounds):
        c = np.exp(b) / np.exp(b).sum(axis=1, keepdims=True)
        for j in range(capsules):
            s = sum((c[i, j] * votes[i, j] for i in range(inputs)), np.zeros(size))
            length = np.linalg.norm(s)
            v[j] = length**2 / (1 + length**2) * s / (length or 1)
            b[:, j] += votes[:, j] @ v[j]
    return v


def test_each_sequence_is_routed_as_if_alone():
    u_hat = torch.randn(sum(LENGTHS), 2, 3, 4, generator=torch.Generator().manual_seed(0))
    expected = [routed_in_loops(part.reshape(-1, 3, 4).numpy(), 3) for part in u_hat.split(LENGTHS)]
    np.testing.assert_allclose(route(u_hat, layout(), 3), expected, atol=1e-5)


def test_self_attention_is_pytorchs_on_each_sequence_alone(x):
    ours, theirs = SelfAttention(12, 3, 4, residual=False), nn.MultiheadAttention(12, 3)
    theirs.in_proj_weight, theirs.out_proj = ours.W_qkv.weight, ours.W_o
    torch.testing.assert_close(ours(x, layout()), each_alone(x, lambda s: theirs(s, s, s)[0]))
    torch.testing.assert_close(ours.weights(x), theirs(x, x, x, average_attn_weights=False)[1])


def test_a_convolution_sees_nothing_of_the_next_sequence(x):
    ours = Convolutions(12, (3, 8), 5)

    def padded(sequence):
        sides = zip([(1, 1), (3, 4)], ours.filters, strict=True)
        return torch.cat([f(nn.functional.pad(sequence.T, pad)).T for pad, f in sides], 1).relu()

    torch.testing.assert_close(ours(x, layout()), each_alone(x, padded))


def test_pooling_stays_within_a_sequence():
    x, lengths = torch.tensor([[1.0], [5], [2], [9], [4]]), layout([3, 0, 2])
    assert Pooling("max")(x, lengths).ravel().tolist() == [5, 0, 9]
    assert Pooling("pairs")(x, lengths).ravel().tolist() == [3.5, 0, 9]


def test_the_lstm_is_pytorchs(x):
    ours, theirs = BiLSTM(12, 5), nn.LSTM(12, 5, bidirectional=True)
    weights = [
        w for d in (0, 1) for w in (ours.W[d].T, ours.U[d].T, ours.b_W[d, 0], ours.b_U[d, 0])
    ]
    theirs.load_state_dict(dict(zip(theirs.state_dict(), weights, strict=True)))
    torch.testing.assert_close(ours(x, layout()), each_alone(x, lambda s: theirs(s)[0]))
