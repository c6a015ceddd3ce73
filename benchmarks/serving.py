"""Time for `serve` to score one paper, for one client and for 20 at once, beside a bare peer.

The peer is FastAPI around scikit-learn's TF-IDF and logistic regression, trained on the same
papers. It gives only a score. Each client sends its next paper as soon as it has its answer.
Give model files to time those in place of `linear`.
"""

import http.client
import json
import socket
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
from corpora import TEST, TRAIN
from runs import BESIDE_PEER, print_table, row

import pubsift

CLIENTS, ROUNDS, TRAINED_ON = 20, 3, 1000
LOADS = {"1 client": (1, 60), f"{CLIENTS} clients": (CLIENTS, 300)}  # clients, and requests
PEER = "FastAPI, scikit-learn"


def judged():
    papers = pubsift.read(TRAIN["PM"])
    return [papers[i] for i in np.random.default_rng(0).permutation(len(papers))[:TRAINED_ON]]


def serve_peer():
    import uvicorn
    from fastapi import FastAPI
    from peers import scikit_learn

    app, scores = FastAPI(), scikit_learn(judged())

    @app.post("/score")
    def score(body: dict[str, list[dict[str, str]]]):
        texts = [f"{paper['title']} {paper['abstract']}" for paper in body["papers"]]
        return {"papers": [{"score": value} for value in scores(texts).tolist()]}

    listening = socket.create_server(("127.0.0.1", 0))
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"http://127.0.0.1:{listening.getsockname()[1]}/", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listening])


@contextmanager
def started(*arguments):
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def one_after_another(host, requests):
    """Give each request's milliseconds."""
    connection, times = http.client.HTTPConnection(host), []
    for papers in requests:
        body, start = json.dumps({"papers": papers}), time.perf_counter()
        connection.request("POST", "/score", body.encode(), {"Content-Type": "application/json"})
        answers = json.load(connection.getresponse())["papers"]
        times.append(1000 * (time.perf_counter() - start))
        assert [type(answer["score"]) for answer in answers] == [float] * len(papers)
    connection.close()
    return times


def under_load(process, host, clients, papers):
    shares = [[[paper] for paper in papers[client::clients]] for client in range(clients)]
    server = psutil.Process(process.pid)
    start, busy = time.perf_counter(), sum(server.cpu_times()[:2])
    with ThreadPoolExecutor(clients) as pool:
        times = np.concatenate(list(pool.map(one_after_another, [host] * clients, shares)))
    return {
        ("median", "ms"): np.median(times),
        ("95th percentile", "ms"): np.percentile(times, 95),
        ("requests", "a second"): len(papers) / (time.perf_counter() - start),
        ("server's CPU a request", "ms"): 1000 * (sum(server.cpu_times()[:2]) - busy) / len(papers),
    }


def compare(ours, peer, papers):
    """The two take turns, and get no paper twice. Each figure is the median of the rounds."""
    hosts = {server: server.stdout.readline().split("/")[2] for server in (ours, peer)}
    figures = defaultdict(lambda: {ours: [], peer: []})
    for host in hosts.values():
        one_after_another(host, [papers[-1:]])
    unsent = papers
    for _ in range(ROUNDS):
        for load, (clients, number) in LOADS.items():
            sent, unsent = unsent[:number], unsent[number:]
            for server, host in hosts.items():
                for (name, unit), value in under_load(server, host, clients, sent).items():
                    figures[f"{load}, {name}", unit][server].append(value)
    for server, host in hosts.items():
        figures["1,000 papers in a request", "ms"][server] = one_after_another(
            host, [papers[:1000]]
        )
    return [
        row(what, np.median(values[ours]), PEER, np.median(values[peer]), unit)
        for (what, unit), values in figures.items()
    ]


def main(model):
    papers = [{"title": p.title, "abstract": p.abstract} for p in pubsift.read(TEST["PM"])]
    with tempfile.TemporaryDirectory() as folder, started(__file__, "--peer") as peer:
        if not model:
            pubsift.train(judged(), model="linear").save(model := Path(folder) / "linear.model")
        with started("-m", "pubsift", "serve", model, "--port", 0) as ours:
            print_table(BESIDE_PEER, compare(ours, peer, papers))


if __name__ == "__main__":
    if sys.argv[1:] == ["--peer"]:
        serve_peer()
    else:
        for name in sys.argv[1:] or [None]:
            main(name)
