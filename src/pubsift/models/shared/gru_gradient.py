"""A GRU's steps with their gradient written out, for training.

Autograd would keep a dozen tensors a step, and add up the weights' gradient step by step. Here that
gradient is one large product, and the steps work in place.
"""

from typing import Any

import torch
from torch import Tensor


class GRUSteps(torch.autograd.Function):
    """r, z = sigmoid(W x + U h);  n = tanh(W_n x + r * U_n h);  h' = (1 - z) n + z h.

    Each tensor is [2 directions, N elements in the order of the steps, features]. Step t has
    `sizes[t]` elements, which carry on the first so many of the step before.
    """

    @staticmethod
    def forward(
        ctx: Any, x: Tensor, W: Tensor, U: Tensor, b_W: Tensor, b_U: Tensor, sizes: list[int]
    ) -> Tensor:
        H = U.shape[1]
        h, states, ctx.steps = x.new_zeros(2, sizes[0], H), [], []
        # W x too goes step by step, so that it stays in the cache.
        for x_t in torch.split(x, sizes, 1):
            h = h[:, : x_t.shape[1]]
            Wx, Uh = torch.baddbmm(b_W, x_t, W), torch.baddbmm(b_U, h, U)
            r, z = torch.add(Wx[..., : 2 * H], Uh[..., : 2 * H]).sigmoid_().chunk(2, -1)
            reset = r * Uh[..., 2 * H :]
            n = tanh_(Wx[..., 2 * H :] + reset)
            ctx.steps.append((h, r, z, n, reset))
            h = torch.lerp(n, h, z)
            states.append(h)
        ctx.save_for_backward(x, W, U)
        ctx.sizes = sizes
        return torch.cat(states, dim=1)

    @staticmethod
    def backward(ctx: Any, d_after: Tensor) -> tuple[Tensor | None, ...]:
        (x, W, U), (_, N, H) = ctx.saved_tensors, d_after.shape
        d_Uh, d_n = U.new_empty(2, N, 3 * H), U.new_empty(2, N, H)
        carried, U_T = U.new_zeros(2, 0, H), U.mT.contiguous()
        parts = (whole.split(ctx.sizes, 1) for whole in (d_after, d_Uh, d_n))
        for (h, r, z, n, reset), d_after_t, d_Uh_t, d_n_t in reversed(
            list(zip(ctx.steps, *parts, strict=True))
        ):
            d_h = d_after_t.clone()
            d_h[:, : carried.shape[1]] += carried
            kept = d_h * z
            renewed = d_h.sub_(kept)  # d_h (1 - z)
            d_r, d_z, d_Uh_n = d_Uh_t.split(H, -1)
            torch.addcmul(renewed, renewed * n, n, value=-1, out=d_n_t)
            torch.mul(d_n_t, r, out=d_Uh_n)
            torch.mul(d_n_t - d_Uh_n, reset, out=d_r)
            torch.mul((h - n).mul_(z), renewed, out=d_z)
            carried = kept.baddbmm_(d_Uh_t, U_T)

        d_U = d_b_U = d_W = d_b_W = d_x = None
        if is_learning := any(ctx.needs_input_grad[1:]):  # an explanation needs only d_x
            before = torch.cat([h for h, *_ in ctx.steps], dim=1)
            d_U, d_b_U = before.mT @ d_Uh, d_Uh.sum(dim=1, keepdim=True)
        d_Wx = d_Uh  # but for the new state's part, which the reset gate does not scale
        d_Wx[..., 2 * H :] = d_n
        if is_learning:
            d_W, d_b_W = x.mT @ d_Wx, d_Wx.sum(dim=1, keepdim=True)
        if ctx.needs_input_grad[0]:
            d_x = d_Wx @ W.mT
        return d_x, d_W, d_U, d_b_W, d_b_U, None


def tanh_(x: Tensor) -> Tensor:
    """In place. On a CPU, PyTorch's sigmoid is five times as fast as its tanh."""
    return x.mul_(2).sigmoid_().mul_(2).sub_(1)
