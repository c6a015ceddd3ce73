"""Does a scan's tasks on a Dask cluster. Its machines must share the files and the work folder."""

import logging
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib.metadata import version
from uuid import uuid4

from pubsift.errors import PubsiftError, ServiceError
from pubsift.scan.score_file import Task
from pubsift.scan.workers import GO_ON, Report, Run, SerializedModel

try:
    from distributed import Client, KilledWorker, WorkerPlugin, get_worker
    from distributed.comm.addressing import resolve_address
except ImportError:
    raise PubsiftError("--scheduler needs Dask: pip install 'pubsift[cluster]'") from None

log = logging.getLogger(__name__)

CONNECTING = 10  # seconds


class _Delivery(WorkerPlugin):
    """The scheduler gives a plugin once to each worker, also to those that join later."""

    def __init__(self, serialized: SerializedModel) -> None:
        self.serialized, self.version = serialized, version("pubsift")


def _do(task: Task, name: str) -> Report:
    delivery = get_worker().plugins[name]
    assert isinstance(delivery, _Delivery)
    if (theirs := version("pubsift")) != delivery.version:
        raise ServiceError(f"A worker has pubsift {theirs}. Install {delivery.version} on all.")
    if not task.part.path.parent.is_dir():
        raise ServiceError(
            f"{task.part.path.parent}: a worker can't see this folder. Give --work one that all "
            "machines share."
        )
    return delivery.serialized.do(task)


@contextmanager
def cluster(serialized: SerializedModel, address: str) -> Iterator[Run]:
    try:
        resolve_address(address)  # a client that fails on this takes long to end, and noisily
        client = Client(address, timeout=CONNECTING, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise ServiceError(
            f"{address}: no Dask scheduler answers there ({error}). Give the address that it "
            "printed, such as tcp://10.0.0.1:8786."
        ) from None
    name = f"pubsift-{uuid4().hex}"

    def run(tasks: Sequence[Task]) -> Iterator[tuple[Task, Report] | None]:
        going = {
            client.submit(_do, task, name, key=f"{name}-{task.part.path.stem}"): task
            for task in tasks
        }
        while going:
            time.sleep(0.2)
            for future in [future for future in going if future.done()]:
                task = going.pop(future)
                try:
                    report = future.result()
                except KilledWorker:
                    report = Report(f"{task.file.name}: several workers died on it. {GO_ON}")
                yield task, report
            if client.status != "running":
                raise ConnectionError
            yield None

    try:
        with client:
            try:
                client.register_plugin(_Delivery(serialized), name)
                if not client.nthreads():
                    log.warning("%s has no workers yet, so the scan waits for some.", address)
                yield run
            finally:
                with suppress(Exception):  # the scheduler may be gone
                    client.unregister_worker_plugin(name)
    except ImportError as error:
        raise ServiceError(
            f"{address}: {error}. Install pubsift[cluster] on each machine."
        ) from None
    except (ConnectionError, CancelledError):
        raise ServiceError(f"{address}: the scheduler has gone. {GO_ON}") from None
