"""Who does a scan's tasks: this process, or others on this machine."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from threadpoolctl import threadpool_limits

from pubsift import wording
from pubsift.errors import InputError, PubsiftError
from pubsift.models.shared.base import spare_the_gpu
from pubsift.progress import hearing_warnings
from pubsift.scan.score_file import Task, sift
from pubsift.triage import modelfile
from pubsift.triage.topics import TopicModels

GO_ON = "Run the same command again: finished files are kept."


@dataclass(frozen=True)
class Report:
    fault: str = ""  # of the file, which does not stop the others
    warnings: list[str] = field(default_factory=list)


# It gives each task with its report, and None at least once a second meanwhile.
Run = Callable[[Sequence[Task]], Iterator[tuple[Task, Report] | None]]


@dataclass
class SerializedModel:
    """A model on its way to a worker, which unpacks it once."""

    content: bytes
    on_command_line: bool = field(default_factory=lambda: wording.on_command_line)

    @cached_property
    def model(self) -> TopicModels:
        """On the CPU, since each worker would open a context of its own on a GPU."""
        before = spare_the_gpu.set(True)
        try:
            return modelfile.from_bytes(self.content, "the scan's model")
        finally:
            spare_the_gpu.reset(before)

    def do(self, task: Task) -> Report:
        wording.on_command_line = self.on_command_line
        with hearing_warnings() as warnings:
            return Report(attempt(self.model, task), warnings)


def attempt(model: TopicModels, task: Task) -> str:
    try:
        with _one_thread():
            sift(model, task)
    except InputError as error:
        return str(error)
    return ""


@contextmanager
def _one_thread() -> Iterator[None]:
    """Each worker has a core. It also makes sums come out the same, whatever the workers."""
    torch = sys.modules.get("torch")
    threads = torch.get_num_threads() if torch else 1
    try:
        with threadpool_limits(1):
            if torch:
                torch.set_num_threads(1)
            yield
    finally:
        if torch:
            torch.set_num_threads(threads)


@contextmanager
def alone(model: TopicModels, tick: Callable[[], None]) -> Iterator[Run]:
    """Work in this thread, while another shows the progress."""
    done = threading.Event()

    def clock() -> None:
        while not done.wait(1):
            tick()

    threading.Thread(target=clock, daemon=True).start()
    try:
        yield lambda tasks: ((task, Report(attempt(model, task))) for task in tasks)
    finally:
        done.set()


@contextmanager
def local(serialized: SerializedModel, workers: int) -> Iterator[Run]:
    """loky, unlike multiprocessing, needs no guard in the caller's script."""
    from loky import ProcessPoolExecutor

    one_core = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
    one_core["PUBSIFT_DEVICE"] = "cpu"  # whatever this process uses
    pool = ProcessPoolExecutor(
        workers, initializer=_start, initargs=(serialized, os.getpid()), env=one_core
    )

    def run(tasks: Sequence[Task]) -> Iterator[tuple[Task, Report] | None]:
        try:
            going: dict[Future[Report], Task] = {pool.submit(_do, task): task for task in tasks}
            while going:
                for future in wait(going, 1, FIRST_COMPLETED).done:
                    yield going.pop(future), future.result()
                yield None
        except BrokenExecutor:
            raise PubsiftError(
                f"A worker was killed, perhaps for lack of memory: try fewer --workers. {GO_ON}"
            ) from None

    try:
        yield run
    finally:
        pool.shutdown(kill_workers=True)


_serialized: SerializedModel  # in a local worker


def _start(serialized: SerializedModel, parent: int) -> None:
    global _serialized
    _serialized = serialized
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it, and ends the workers
    gc.set_threshold(50_000, 20, 50)

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=end_with_parent, daemon=True).start()


def _do(task: Task) -> Report:
    return _serialized.do(task)
