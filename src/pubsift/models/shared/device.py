"""Which processor runs the networks, and how many at once."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import Event, RLock
from typing import TypeVar

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from pubsift.errors import PubsiftError
from pubsift.models.shared.base import spare_the_gpu
from pubsift.progress import Progress

log = logging.getLogger(__name__)

T = TypeVar("T")

_GLOBAL_RANDOM_STATE = RLock()
_CPU = torch.device("cpu")
# The first versions whose kernels do all that our layers ask: on CUDA, in deterministic mode.
_LEAST_VERSION = {"cuda": "2.8", "mps": "2.10"}


def choose_device() -> torch.device:
    """Take the device that `PUBSIFT_DEVICE` names, or else a GPU where there is one."""
    named = os.environ.get("PUBSIFT_DEVICE")
    name = named or _best_kind()
    try:
        kind = torch.device(name).type
        if kind in _LEAST_VERSION and torch.__version__ < _LEAST_VERSION[kind]:
            _explain_cpu(kind, torch.__version__)
            return torch.device("cpu")
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError):  # a build without CUDA raises the latter
        raise PubsiftError(
            f"{'PUBSIFT_DEVICE' if named else 'The GPU'} is {name!r}, which PyTorch can't use on "
            "this machine. Set PUBSIFT_DEVICE to cpu, or to a GPU that it can use: cuda or mps."
        ) from None


def _best_kind() -> str:
    if spare_the_gpu.get():
        return "cpu"
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


@cache  # so that it is said once
def _explain_cpu(kind: str, version: str) -> None:
    log.warning(
        "The networks run on the CPU, since on %s their layers need PyTorch %s or later, and this "
        "is %s. Upgrade PyTorch to use the GPU.",
        kind.upper(),
        _LEAST_VERSION[kind],
        version,
    )


def half_precision(device: torch.device) -> torch.dtype | None:
    """Give the 16-bit type in which this processor multiplies faster, if it has one."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(False) else torch.float16
    abilities: Mapping[str, object] = (
        getattr(torch.cpu, "get_capabilities", dict)() if device.type == "cpu" else {}
    )
    return torch.bfloat16 if abilities.get("avx512_bf16") or abilities.get("amx_bf16") else None


@contextmanager
def seeded(seed: int, device: torch.device = _CPU) -> Iterator[None]:
    """Seed PyTorch's global random state, and afterwards leave the caller's as it was.

    Only the CPU's is touched, and that of `device`. Asking another GPU for its state would open a
    context there, and crashes where the driver is outdated.
    """
    gpus = [] if device.type == "cpu" else [device]
    kind = device.type if gpus else "cuda"
    with _GLOBAL_RANDOM_STATE, torch.random.fork_rng(gpus, device_type=kind):
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        elif device.type == "mps":
            torch.mps.manual_seed(seed)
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
    """Make CUDA add in a fixed order, as a CPU does, so that a seed decides the model.

    Where it only warns, PyTorch's fused attention goes on adding its gradient in any order. The
    plain form does not.
    """
    if device.type != "cuda":
        yield
        return
    was_enabled = torch.are_deterministic_algorithms_enabled()
    if not was_enabled:
        torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        with sdpa_kernel(SDPBackend.MATH):
            yield
    finally:
        if not was_enabled:
            torch.use_deterministic_algorithms(False)
