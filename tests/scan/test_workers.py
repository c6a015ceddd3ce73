import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import replace

import psutil
import pytest
from helpers import assert_refused, bulk_file, command, invented

import pubsift

FILES, TOP = 20, 50


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def holds_a_file(process):
    return any(file.path.endswith(".xml.gz") for file in process.open_files())


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A folder whose scan lasts long enough to be killed in."""
    folder, papers = tmp_path_factory.mktemp("large"), invented(20, 3000)
    for number in range(FILES):
        own = [replace(paper, pmid=1 + 5000 * number + i) for i, paper in enumerate(papers)]
        (folder / f"pubmed26n{number + 1:04}.xml.gz").write_bytes(bulk_file(own, [1 + number]))
    return folder


@pytest.fixture(scope="module")
def expected(large, model, tmp_path_factory):
    out = tmp_path_factory.mktemp("alone") / "out.csv"
    pubsift.scan_files(model, large, out, top=TOP, workers=1)
    return out.read_bytes()


@pytest.fixture
def start():
    """Starts processes, and ends them with the test."""
    with ExitStack() as stack:

        def popen(arguments, **options):
            process = stack.enter_context(psutil.Popen(arguments, text=True, **options))
            stack.callback(lambda: process.poll() is None and process.kill())
            return process

        yield popen


@pytest.fixture
def dask(start, tmp_path):
    """Starts a scheduler or a worker on loopback, with its log in a file of that name."""

    def launch(kind, name, *options):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        arguments = [kind, *loopback, "--scheduler-file", tmp_path / "scheduler.json", *options]
        with (tmp_path / f"{name}.log").open("w") as log:
            return start([sys.executable, "-m", "dask", *arguments], stderr=log, cwd=tmp_path)

    return launch


def address_in(folder):
    with suppress(OSError, ValueError):
        return json.loads((folder / "scheduler.json").read_text())["address"]


def test_a_killed_scan_takes_its_workers_along_and_resumes(
    expected, large, model_file, start, tmp_path
):
    out = tmp_path / "out.csv"
    process = start(command("scan", model_file, large, "-o", out, "--top", TOP, "--workers", 2))
    until(lambda: list(tmp_path.glob("out.csv.scan/*.found")))
    children = process.children(recursive=True)
    process.kill()
    until(lambda: all(map(has_ended, children)))
    finished = {path: path.stat().st_mtime_ns for path in tmp_path.glob("out.csv.scan/*.found")}
    assert len(children) >= 2
    assert len(finished) < FILES
    assert not out.exists()

    result = pubsift.scan_files(model_file, large, out, top=TOP, workers=2)
    assert result.reused == len(finished)
    assert all(path.stat().st_mtime_ns == time for path, time in finished.items())
    assert len(list(out.with_name("out.csv.scan").iterdir())) == FILES
    assert out.read_bytes() == expected


def test_a_killed_local_worker_gets_one_message(large, model_file, start, tmp_path):
    arguments = command("scan", model_file, large, "-o", tmp_path / "o.csv", "--workers", 2)
    process = start(arguments, stderr=subprocess.PIPE)
    until(lambda: next(filter(holds_a_file, process.children()), None)).kill()
    stderr = process.communicate(timeout=120)[1]
    assert_refused(subprocess.CompletedProcess([], process.returncode, "", stderr), "was killed")


def test_a_network_gives_the_same_bytes_on_two_workers(scan, papers, network, tmp_path):
    for workers in (1, 2):
        scan(network, f"{workers}.jsonl", top=120, workers=workers)
    assert (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "2.jsonl").read_bytes()


def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(
    expected, large, model_file, tmp_path, start, dask
):
    scheduler, out = dask("scheduler", "scheduler", "--port", "0"), tmp_path / "out.csv"
    address = until(lambda: address_in(tmp_path))
    workers = [dask("worker", name, "--no-nanny", "--nthreads", "1") for name in "ab"]
    until(lambda: all("Registered to" in (tmp_path / f"{n}.log").read_text() for n in "ab"))
    arguments = command("scan", model_file, large, "-o", out, "--scheduler", address)
    process = start([*arguments, "--top", str(TOP)])
    until(lambda: holds_a_file(workers[0]))
    workers[0].kill()
    assert process.wait(120) == 0
    assert out.read_bytes() == expected
    assert (tmp_path / "b.log").read_text().count("Starting Worker plugin pubsift") == 1

    process = start(arguments, stderr=subprocess.PIPE)
    until(lambda: holds_a_file(workers[1]))
    scheduler.kill()
    stderr = process.communicate(timeout=120)[1]
    assert_refused(subprocess.CompletedProcess([], process.returncode, "", stderr), "has gone")
    assert out.read_bytes() == expected


@pytest.mark.parametrize("scheme", ["tcp", "http"])
def test_an_address_with_no_scheduler_is_named(papers, folder, scan, monkeypatch, scheme):
    monkeypatch.setattr("pubsift.scan.cluster.CONNECTING", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"{scheme}://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(pubsift.PubsiftError, match=f"{address}: no Dask scheduler answers"):
            scan(scheduler=address)
    assert list(folder.parent.iterdir()) == [folder]
