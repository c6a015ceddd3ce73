"""Multi-head self-attention within sequences that are laid end to end."""

import numpy as np
import torch
from torch import Tensor, nn

from pubsift.models.shared.layers import Ragged

_STEP = 8  # sequences are padded to a multiple of this, and attended to with those of their size


class SelfAttention(nn.Module):
    """head_i = softmax(Q_i K_i^T / sqrt(d)) V_i;  out = concat(head_1, ..., head_h) W_o.

    With `residual`, it gives LayerNorm(x + out). N elements, D features, h heads of size d.
    """

    def __init__(self, dim: int, heads: int, head_size: int, residual: bool) -> None:
        super().__init__()
        self.heads, self.head_size = heads, head_size
        self.W_qkv = nn.Linear(dim, 3 * heads * head_size, bias=False)
        self.W_o = nn.Linear(heads * head_size, dim)
        self.norm = nn.LayerNorm(dim) if residual else None

    def forward(self, x: Tensor, layout: Ragged) -> Tensor:  # [N, D] -> [N, D]
        if not len(x):
            return x
        places, masks = _buckets(layout, x.device)
        padded = self.W_qkv(x).index_select(0, places)
        outputs = []
        for qkv, real in zip(torch.split(padded, [m.numel() for m in masks]), masks, strict=True):
            q, k, v = qkv.view(*real.shape, 3, self.heads, -1).permute(
                2, 0, 3, 1, 4
            )  # [b, h, T, d]
            heads = nn.functional.scaled_dot_product_attention(q, k, v, real[:, None, None, :])
            outputs.append(heads.transpose(1, 2).reshape(real.numel(), -1))
        is_real = torch.cat([real.ravel() for real in masks]).nonzero().squeeze(1)
        in_order = is_real[places[is_real].argsort()]
        out: Tensor = self.W_o(torch.cat(outputs).index_select(0, in_order))
        return out if self.norm is None else torch.as_tensor(self.norm(x + out))

    def weights(self, x: Tensor) -> Tensor:  # one sequence, [T, D] -> [h, T, T]
        """Give how much each element (row) attends to each other (column), in each head."""
        q, k, _ = self.W_qkv(x).view(len(x), 3, self.heads, self.head_size).permute(1, 2, 0, 3)
        return torch.softmax(q @ k.mT / self.head_size**0.5, dim=-1)


def _buckets(layout: Ragged, device: torch.device) -> tuple[Tensor, list[Tensor]]:
    """Give the element at each padded position, and for each bucket which positions are real."""
    sizes = -(-layout.lengths // _STEP) * _STEP
    places, masks = [], []
    for size in np.unique(sizes[sizes > 0]):
        chosen = sizes == size
        real = np.arange(size) < layout.lengths[chosen, None]
        places.append(np.where(real, layout.starts[chosen, None] + np.arange(size), 0).ravel())
        masks.append(torch.as_tensor(real, device=device))
    return torch.as_tensor(np.concatenate(places), device=device), masks
