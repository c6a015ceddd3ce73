"""Which processor runs the networks."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from pubsift.errors import PubsiftError


def choose_device() -> torch.device:
    """Take the device that `PUBSIFT_DEVICE` names, or else a GPU where there is one."""
    if name := os.environ.get("PUBSIFT_DEVICE"):
        try:
            return torch.zeros(1, device=name).device
        except (RuntimeError, AssertionError):  # a build without CUDA raises the latter
            raise PubsiftError(
                f"PUBSIFT_DEVICE is {name!r}, which PyTorch can't use on this machine. "
                "Set it to cpu, cuda or mps, or unset it."
            ) from None
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


@contextmanager
def repeatable(device: torch.device) -> Iterator[None]:
    """Make CUDA add in a fixed order, as a CPU does, so that a seed decides the model."""
    if device.type != "cuda" or torch.are_deterministic_algorithms_enabled():
        yield
        return
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)
