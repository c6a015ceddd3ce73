"""Which processor runs the networks, and how many at once."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event, RLock
from typing import TypeVar

import torch

from pubsift.errors import PubsiftError
from pubsift.progress import Progress

T = TypeVar("T")

_GLOBAL_RANDOM_STATE = RLock()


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


def half_precision(device: torch.device) -> torch.dtype | None:
    """Give the 16-bit type in which this processor multiplies faster, if it has one."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(False) else torch.float16
    abilities: Mapping[str, object] = (
        getattr(torch.cpu, "get_capabilities", dict)() if device.type == "cpu" else {}
    )
    return torch.bfloat16 if abilities.get("avx512_bf16") or abilities.get("amx_bf16") else None


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed PyTorch's global random state, and afterwards leave the caller's as it was."""
    with _GLOBAL_RANDOM_STATE, torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield


def side_by_side(jobs: Sequence[tuple[Callable[[Progress], T], Progress]]) -> list[T]:
    """Train networks at the same time on a CPU, whose cores one small network can't keep busy."""
    cores = torch.get_num_threads()
    workers = min(len(jobs), cores) if choose_device().type == "cpu" else 1
    if workers <= 1:
        return [job(progress) for job, progress in jobs]
    abandoned = Event()

    def run(job: Callable[[Progress], T], progress: Progress) -> T:
        def listen(detail: str, done: float) -> None:
            if abandoned.is_set():  # only the main thread hears Ctrl-C
                raise KeyboardInterrupt
            progress(done, detail)

        torch.set_num_threads(cores // workers)
        return job(Progress(listen))

    with ThreadPoolExecutor(workers) as pool:
        try:
            return list(pool.map(run, *zip(*jobs, strict=True)))
        finally:
            abandoned.set()
            torch.set_num_threads(cores)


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
