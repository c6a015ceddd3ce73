"""The finished model: how it is chosen, calibrated, cut, measured and stored."""
