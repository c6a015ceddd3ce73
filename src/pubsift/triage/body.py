"""What a paper's body adds to its log-odds: a weight for each telling word and pair that it has.

A word counts once, however long the text, so one sentence is not drowned by the rest.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pubsift.models.shared.base import Arrays, Floats, Mask
from pubsift.text.passages import Keys


@dataclass(frozen=True)
class BodyModel:
    """With a body, log-odds = slope * the abstract's log-odds + shift + its keys' weights."""

    keys: Keys  # sorted
    weights: NDArray[np.float32]
    slope: float
    shift: float
    held_out: Floats  # each training paper's sum of weights; NaN for one with no body

    def __post_init__(self) -> None:
        if not len(self.keys) or self.keys.shape != self.weights.shape:
            raise ValueError("the body's weights don't fit its keys")

    @property
    def trained_on(self) -> Mask:
        """The training papers that had a body."""
        return np.isfinite(self.held_out)

    def weights_of(self, keys: Keys) -> Floats:
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.weights[places], 0).astype(np.float64)

    def weigh(self, keys: Keys) -> float:
        """Add up the weights of some distinct keys."""
        return float(self.weights_of(keys).sum())

    def added_to_held_out(self, logits: Floats) -> Floats:
        return np.where(self.trained_on, self.slope * logits + self.shift + self.held_out, logits)

    def arrays(self) -> Arrays:
        line = np.array([self.slope, self.shift])
        return {"keys": self.keys, "weights": self.weights, "line": line, "held_out": self.held_out}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "BodyModel":
        slope, shift = arrays["line"].tolist()
        return cls(arrays["keys"], arrays["weights"], slope, shift, arrays["held_out"])
