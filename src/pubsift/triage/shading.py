"""How deeply a word or a sentence is shaded, from its weight."""

import numpy as np
from numpy.typing import NDArray

from pubsift.models.shared.base import Floats

# The shares of a paper's greatest weight at which each deeper shade starts.
_SHADES = np.array([0.2, 0.35, 0.55, 0.8])


def shades(weights: Floats) -> NDArray[np.int64]:
    """Give each weight a shade from -4 (lowers the score most) through 0 (none) to 4."""
    depth = np.searchsorted(_SHADES, np.abs(weights) / (np.abs(weights).max(initial=0) or 1.0))
    signed: NDArray[np.int64] = np.where(weights < 0, -depth, depth)
    return signed
