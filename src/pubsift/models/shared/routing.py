"""Capsules, and routing by agreement (Sabour, Frosst and Hinton, 2017)."""

import torch
from torch import Tensor, nn

from pubsift.models.shared.layers import Ragged


def squash(s: Tensor) -> Tensor:
    """|s|^2 / (1 + |s|^2) * s / |s|, along the last axis. Zero stays zero."""
    square = s.square().sum(dim=-1, keepdim=True)
    return s * (square + 1e-12).sqrt() / (1 + square)


def route(u_hat: Tensor, layout: Ragged, rounds: int) -> Tensor:  # [N, P, J, d] -> [B, J, d]
    """Route the P capsules at each of N positions to the J capsules of their own sequence.

    c = softmax over J of b;  v_j = squash(sum_i c_ij u_hat_ij);  b_ij += u_hat_ij . v_j.
    """
    _, _, J, d = u_hat.shape
    b = u_hat.new_zeros(*u_hat.shape[:3], 1)
    for finished in range(1, rounds + 1):
        votes = (b.softmax(dim=2) * u_hat).sum(dim=1).flatten(1)
        v = squash(layout.sum(votes).view(-1, J, d))
        if finished < rounds:
            b = b + (u_hat * v.index_select(0, layout.owner)[:, None]).sum(dim=-1, keepdim=True)
    return v


class Capsules(nn.Module):
    """Primary capsules at each position, then one layer of capsules for the whole sequence.

    All positions share their transformation matrices, so a sequence may have any length.
    """

    def __init__(self, dim: int, primary: int, capsules: int, size: int, rounds: int) -> None:
        super().__init__()
        self.rounds = rounds
        self.primary = nn.Linear(dim, primary * size)
        self.W = nn.Parameter(torch.randn(primary, capsules, size, size) * size**-0.5)

    def forward(self, x: Tensor, layout: Ragged) -> Tensor:  # [N, D] -> [B, J * d]
        P, _, d, _ = self.W.shape
        u = squash(self.primary(x).view(len(x), P, d))
        # Without this, the sum over a long text would push every capsule's length to 1.
        u = u * layout.sum(x.new_ones(len(x), 1)).index_select(0, layout.owner).rsqrt()[:, None]
        return route(torch.einsum("npd,pjde->npje", u, self.W), layout, self.rounds).flatten(1)
