"""Layers that the networks share. They take sequences laid end to end, so there is no padding.

B sequences, N elements in all of them, D features in, H hidden units a direction.
"""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from functools import cached_property
from typing import ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from pubsift.models.shared.gru_gradient import GRUSteps, tanh_

# Where noise and dropout draw from. Networks that train side by side each have their own.
randomness: ContextVar[torch.Generator | None] = ContextVar("randomness", default=None)


class Ragged:
    """Where each sequence lies among N elements, and the order in which an RNN steps through them.

    Step t takes element t of each sequence that has one, longest sequence first. The backward
    direction takes the t-th from the end, so that both directions have steps of the same sizes.
    """

    def __init__(self, lengths: NDArray[np.int64], device: torch.device) -> None:
        self.count, self.lengths = len(lengths), lengths
        self.starts = np.cumsum(lengths) - lengths
        self.owner = torch.as_tensor(np.repeat(np.arange(self.count), lengths), device=device)
        # Where many elements are known to be equal: one of each kind, and each element's kind.
        self.kinds: tuple[Tensor, Tensor] | None = None

    @cached_property
    def steps(self) -> tuple[list[int], Tensor, Tensor]:
        """Each step's size, the elements in the order of the steps, and the way back from it."""
        lengths, starts, device = self.lengths, self.starts, self.owner.device
        longest_first = np.argsort(-lengths, kind="stable")
        step, rank = np.nonzero(np.arange(lengths.max(initial=0))[:, None] < lengths[longest_first])
        sequence = longest_first[rank]
        order = starts[sequence] + np.stack([step, lengths[sequence] - 1 - step])  # [2, N]
        # Element n's forward and backward states, as rows of the two directions stacked.
        states = (np.argsort(order, axis=1) + np.array([[0], [len(step)]])).T  # [N, 2]
        there, back = (torch.as_tensor(part.ravel(), device=device) for part in (order, states))
        return np.bincount(step).tolist(), there, back

    def sum(self, x: Tensor) -> Tensor:  # [N, D] -> [B, D]
        return x.new_zeros(self.count, x.shape[1]).index_add(0, self.owner, x)

    def mean(self, x: Tensor) -> Tensor:  # [N, D] -> [B, D]; of an empty sequence, zero
        return self.sum(x) / torch.as_tensor(self.lengths.clip(1)[:, None], device=x.device)


class BiRNN(nn.Module):
    """A bidirectional RNN, whose cell has `gates` blocks of weights and carries `parts` vectors.

    Both directions go through one batched product a step, which trains twice as fast on a CPU as
    PyTorch's own layers do on packed sequences.
    """

    gates: ClassVar[int]
    parts: ClassVar[int]

    def __init__(self, dim: int, hidden: int) -> None:
        super().__init__()
        self.hidden = hidden
        self.W = nn.Parameter(torch.empty(2, dim, self.gates * hidden))
        self.U = nn.Parameter(torch.empty(2, hidden, self.gates * hidden))
        self.b_W = nn.Parameter(torch.empty(2, 1, self.gates * hidden))
        self.b_U = nn.Parameter(torch.empty(2, 1, self.gates * hidden))
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -(hidden**-0.5), hidden**-0.5)

    def forward(self, x: Tensor, layout: Ragged) -> Tensor:  # [N, D] -> [N, 2H]
        N, H = len(x), self.hidden
        if N == 0:
            return x.new_zeros(0, 2 * H)
        sizes, there, back = layout.steps
        if x.requires_grad or self.training:
            states = self.states(x.index_select(0, there).view(2, N, -1), sizes)
            return states.view(2 * N, H).index_select(0, back).view(N, -1)

        # With no gradient to keep, a word is projected once, and states go straight to their place.
        there, sides = there.view(2, N), torch.arange(2, device=x.device)[:, None]
        x, kinds = (x[layout.kinds[0]], layout.kinds[1][there]) if layout.kinds else (x, there)
        table = torch.matmul(x, self.W).add_(self.b_W).flatten(0, 1)
        steps = torch.split(kinds + len(x) * sides, sizes, 1)
        outputs = self._run(nn.functional.embedding(rows, table) for rows in steps)
        h = x.new_empty(2 * N, H)
        for places, h_t in zip(torch.split(2 * there + sides, sizes, 1), outputs, strict=True):
            h.index_copy_(0, places.flatten(), h_t.flatten(0, 1))
        return h.view(N, -1)

    def states(self, x: Tensor, sizes: list[int]) -> Tensor:  # [2, N, D] -> [2, N, H]
        """Run all steps, and keep what the gradient needs."""
        inputs = (torch.baddbmm(self.b_W, x_t, self.W) for x_t in torch.split(x, sizes, 1))
        return torch.cat(list(self._run(inputs)), dim=1)

    def _run(self, inputs: Iterable[Tensor]) -> Iterator[Tensor]:
        """Take each step's W x, [2, sequences still going, gates * H], and give its states."""
        state: list[Tensor] = []
        for Wx in inputs:
            state = state or [Wx.new_zeros(2, Wx.shape[1], self.hidden)] * self.parts
            state = [part[:, : Wx.shape[1]] for part in state]
            state = self.cell(Wx, torch.baddbmm(self.b_U, state[0], self.U), state)
            yield state[0]

    @abstractmethod
    def cell(self, Wx: Tensor, Uh: Tensor, state: list[Tensor]) -> list[Tensor]: ...


class BiGRU(BiRNN):
    """With the equations of `nn.GRU`."""

    gates, parts = 3, 1

    def states(self, x: Tensor, sizes: list[int]) -> Tensor:
        weights = self.W, self.U, self.b_W, self.b_U
        h: Tensor = GRUSteps.apply(x, *weights, sizes)  # type: ignore[no-untyped-call]
        return h

    def cell(self, Wx: Tensor, Uh: Tensor, state: list[Tensor]) -> list[Tensor]:
        x_gates, x_new = torch.split(Wx, [2 * self.hidden, self.hidden], -1)
        h_gates, h_new = torch.split(Uh, [2 * self.hidden, self.hidden], -1)
        reset, update = torch.sigmoid(x_gates + h_gates).chunk(2, dim=-1)
        return [torch.lerp(tanh_(torch.addcmul(x_new, reset, h_new)), state[0], update)]


class BiLSTM(BiRNN):
    """With the equations of `nn.LSTM`."""

    gates, parts = 4, 2

    def cell(self, Wx: Tensor, Uh: Tensor, state: list[Tensor]) -> list[Tensor]:
        admit, forget, new, emit = (Wx + Uh).chunk(4, dim=-1)
        c = forget.sigmoid() * state[1] + admit.sigmoid() * new.tanh()
        return [emit.sigmoid() * c.tanh(), c]


class AttentionPool(nn.Module):
    """e = tanh(w . h + b);  a = softmax of e within a sequence;  v = sum of a h.

    An empty sequence pools to zero.
    """

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.w = nn.Linear(dim, 1)

    def forward(self, h: Tensor, layout: Ragged) -> Tensor:  # [N, D] -> [B, D]
        weight = torch.tanh(self.w(h)).exp()  # within [1/e, e], so no maximum is subtracted
        a = weight / layout.sum(weight).index_select(0, layout.owner)
        if h.requires_grad:
            return layout.sum(a * h)
        rows, starts = torch.arange(len(h), device=h.device), torch.as_tensor(layout.starts)
        return nn.functional.embedding_bag(  # the same sum, with no copy of h
            rows, h, starts.to(h.device), mode="sum", per_sample_weights=a.squeeze(1)
        )


class Dropout(nn.Module):
    """`nn.Dropout` at half its cost on a CPU, where uniform draws are faster than Bernoulli's."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = share

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or not self.share:
            return x
        draws = torch.rand(x.shape, generator=randomness.get(), device=x.device)
        return x * draws.ge_(self.share).div_(1 - self.share)


class WordVectors(nn.Module):
    """Looks words up, and adds Gaussian noise and dropout while training. Row 0 is 'unknown'."""

    def __init__(
        self, vectors: NDArray[np.float32], tuned: bool, noise: float, dropout: float
    ) -> None:
        super().__init__()
        self.table: Tensor
        self.unknown: Tensor
        unknown = torch.empty(vectors.shape[1]).uniform_(-0.05, 0.05)
        self.unknown = nn.Parameter(unknown, requires_grad=tuned)
        if tuned:
            self.table = nn.Parameter(torch.tensor(vectors))
        else:  # shared with the vocabulary, and so no part of this network's state
            self.register_buffer("table", torch.from_numpy(vectors), persistent=False)
        self.noise = noise
        self.dropout = Dropout(dropout)

    def forward(self, rows: Tensor) -> Tensor:  # [N] -> [N, D]
        x = self.table.index_select(0, rows)
        x[rows == 0] = self.unknown
        if self.training and self.noise:
            noise = torch.randn(x.shape, generator=randomness.get(), device=x.device)
            x = x.add(noise, alpha=self.noise)
        dropped: Tensor = self.dropout(x)
        return dropped
