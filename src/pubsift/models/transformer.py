"""A pretrained encoder, fine-tuned under attention pooling."""

import copy
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from pubsift.models.shared.base import Arrays, Evidence, Examples, Floats
from pubsift.models.shared.device import choose_device, half_precision, seeded
from pubsift.models.shared.encoder import (
    BIOMEDICAL,
    DESIGN,
    SMALL,
    Encoder,
    Tokens,
    by_length,
    by_word,
    pretrained,
)
from pubsift.models.shared.settings import Range, Space, setting
from pubsift.models.shared.torch_model import TorchModel
from pubsift.models.shared.training_loop import TrainingSettings, draw_batches
from pubsift.progress import Progress
from pubsift.text.vocabulary import Document

_HASTE = 4  # how much faster than the pretrained weights the new ones learn
_SAMPLE = 400


@dataclass(frozen=True)
class TransformerSettings(TrainingSettings):
    encoder: str = BIOMEDICAL
    max_tokens: int = setting(512, 16, 8192)
    frozen_layers: int = setting(0, 0, 100)  # the lowest, which then cost no backward pass
    learning_rate: float = setting(3e-5, 1e-7, 1)
    batch_size: int = setting(16, 1, 4096)
    clip: float = setting(1.0, 1e-3, 1e6)
    epochs: int = setting(3, 1, 1000)
    averaging: float = setting(0.0, 0, 100)


class Classifier(nn.Module):
    """log-odds = b + the sum over tokens of a (w . h), so that each token has an exact share."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.heads = nn.Parameter(torch.zeros(encoder.width, 2))  # for attention, and the vote
        self.bias = nn.Parameter(torch.zeros(1))

    def forward(self, tokens: Tokens) -> Tensor:  # -> [B]
        return self.shares(tokens).sum(dim=1) + self.bias

    def shares(self, tokens: Tokens) -> Tensor:  # -> [B, T]
        states = self.encoder(tokens)
        with torch.autocast(states.device.type, enabled=False):  # 16 bits would blur the votes
            attention, vote = (states @ (_HASTE * self.heads)).unbind(-1)
        shares: Tensor = attention.masked_fill(~tokens.real, -torch.inf).softmax(dim=1) * vote
        return shares


class Transformer(TorchModel[TransformerSettings, Classifier]):
    name = "transformer"
    presets: ClassVar = {
        "default": TransformerSettings(),
        "small": TransformerSettings(
            encoder=SMALL, max_tokens=256, frozen_layers=2, learning_rate=1e-4, epochs=2
        ),
    }
    cost = 600
    pretrained = trains_alone = True
    space: ClassVar[Space] = {
        "learning_rate": Range(1e-5, 2e-4, log=True),
        "batch_size": [8, 16, 32],
        "epochs": [2, 3, 4],
    }
    _encoder: Encoder  # what the next `layers` will take

    def prepare(self) -> None:
        if not self.source:
            pretrained(self.settings.encoder)

    def layers(self) -> Classifier:
        return Classifier(self._encoder)

    def fit(
        self, examples: Examples, held_out: Examples | None, seed: int, progress: Progress
    ) -> None:
        start = self.source.stack.encoder if self.source else pretrained(self.settings.encoder)
        self._encoder = copy.deepcopy(start).train().requires_grad_(True)
        body = self._encoder.body
        body.get_input_embeddings().requires_grad_(False)  # as with our own word vectors
        if frozen := self.settings.frozen_layers:
            for name, parameter in body.named_parameters():
                layer = re.search(r"\.(\d+)\.", name)
                if int(layer[1]) < frozen if layer else "embed" in name:
                    parameter.requires_grad_(False)
        device = choose_device()
        if device.type == "cpu" and half_precision(device):
            body.set_attn_implementation("eager")  # in 16 bits, a CPU trains faster with it
        with seeded(seed, device):  # the encoder's dropout
            super().fit(examples, held_out, seed, progress)

    def first_guess(self, examples: Examples, seed: int) -> None:
        """Fit the vote to the unchanged encoder, on a sample.

        Otherwise the first steps teach the encoder to give every paper the share of relevant ones,
        and it forgets what it knew.
        """
        from sklearn.linear_model import LogisticRegression

        drawn = np.concatenate(draw_batches(examples.labels, 1, np.random.default_rng(seed), None))
        documents, labels = [examples.documents[i] for i in drawn[:_SAMPLE]], []
        means, encoder = [], self.stack.encoder.eval()
        with torch.no_grad():
            for chosen in by_length(documents):
                tokens = self.batch([documents[i] for i in chosen])
                real = tokens.real[:, :, None]
                means.append(((encoder(tokens) * real).sum(dim=1) / real.sum(dim=1)).cpu().numpy())
                labels += examples.labels[drawn[chosen]].tolist()
            x = np.concatenate(means)
            centre, spread = x.mean(axis=0), max(np.sqrt(x.var(axis=0).sum()), 1e-3)
            fitted = LogisticRegression().fit((x - centre) / spread, labels)
            vote = fitted.coef_[0] / spread
            self.stack.heads[:, 1] = torch.as_tensor(vote / _HASTE, dtype=torch.float32)
            self.stack.bias.fill_(float(fitted.intercept_[0] - vote @ centre))
        encoder.train()

    def batch(self, documents: Sequence[Document]) -> Tokens:
        return self.stack.encoder.tokens(documents, self.settings.max_tokens)

    def score(self, documents: Sequence[Document]) -> Floats:
        return np.array([evidence.logit for evidence in self.weigh_words(documents)])

    def weigh_words(self, documents: Sequence[Document]) -> list[Evidence]:
        evidence = {}
        for chosen in by_length(documents):
            tokens = self.batch([documents[i] for i in chosen])
            for i, places, own in zip(
                chosen, tokens.places, self.stack.shares(tokens), strict=True
            ):
                logit = float(own.sum() + self.stack.bias)
                evidence[i] = Evidence(logit, by_word(documents[i], places, own))
        return [evidence[i] for i in range(len(documents))]

    def arrays(self) -> Arrays:
        return super().arrays() | self.stack.encoder.design_arrays()

    def restore(self, arrays: Arrays) -> None:
        self._encoder = Encoder.from_array(arrays[DESIGN])
        super().restore({key: value for key, value in arrays.items() if key != DESIGN})
