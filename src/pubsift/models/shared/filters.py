"""Convolutions and pooling over sequences that are laid end to end."""

import numpy as np
import torch
from torch import Tensor, nn

from pubsift.models.shared.layers import Ragged


class Convolutions(nn.Module):
    """Parallel convolutions with ReLU, concatenated. Past a sequence's ends are zeros."""

    def __init__(self, dim: int, widths: tuple[int, ...], maps: int) -> None:
        super().__init__()
        self.widths = widths
        self.filters = nn.ModuleList(nn.Conv1d(dim, maps, width) for width in widths)

    def forward(self, x: Tensor, layout: Ragged) -> Tensor:  # [N, D] -> [N, widths * maps]
        gap = max(self.widths)
        places = torch.arange(len(x), device=x.device) + gap * (layout.owner + 1)
        # A round length lets PyTorch reuse its kernels, of which it keeps one for each shape.
        length = -(-(len(x) + gap * (layout.count + 1)) // 256) * 256
        spaced = x.new_zeros(length, x.shape[1]).index_copy(0, places, x).T[None].contiguous()
        outputs = [
            convolve(spaced)[0].T.index_select(0, places - (width - 1) // 2)
            for width, convolve in zip(self.widths, self.filters, strict=True)
        ]
        return torch.cat(outputs, dim=1).relu()


class Pooling(nn.Module):
    """Each map's maximum; or the mean of its maxima over pairs, which is pooling with stride 2."""

    def __init__(self, kind: str) -> None:
        super().__init__()
        self.kind = kind

    def forward(self, x: Tensor, layout: Ragged) -> Tensor:  # [N, D] -> [B, D]
        if self.kind == "max":
            return _maxima(x, layout.owner, layout.count)
        pairs = Ragged((layout.lengths + 1) // 2, x.device)
        steps = np.arange(len(x)) - np.repeat(layout.starts, layout.lengths)
        pair = torch.as_tensor(
            np.repeat(pairs.starts, layout.lengths) + steps // 2, device=x.device
        )
        return pairs.mean(_maxima(x, pair, len(pairs.owner)))


def _maxima(x: Tensor, owner: Tensor, count: int) -> Tensor:
    """The maxima of values that are not negative; of none, zero."""
    return x.new_zeros(count, x.shape[1]).scatter_reduce(0, owner[:, None].expand_as(x), x, "amax")
