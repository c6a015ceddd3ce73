import os
import shutil
import socket

import numpy as np
import pytest
from chatting import ChatServer
from helpers import FILLER, TELLING, invented
from hypothesis import settings
from server import Server

import pubsift

# PyTorch's threads otherwise spin while they wait, which on a busy machine slows it thirtyfold.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

SERVICES = ("BULK", "EUTILS", "EUROPEPMC", "GITHUB", "OPENALEX", "PUBTATOR", "UNPAYWALL")

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def no_real_services(monkeypatch, tmp_path_factory):
    """Points every client at a port of our own on loopback, where nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        for name in SERVICES:
            monkeypatch.setenv(
                f"PUBSIFT_{name}_URL", f"http://127.0.0.1:{reserved.getsockname()[1]}"
            )
        for name in ("NCBI_API_KEY", "NCBI_EMAIL", "PUBSIFT_EMAIL", "OPENALEX_API_KEY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("PUBSIFT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def server(monkeypatch):
    """A stand-in for the services, and clients that don't wait as long as the real ones need."""
    monkeypatch.setattr("pubsift.sources.service.FIRST_WAIT", 0.01)
    monkeypatch.setattr("pubsift.sources.pubmed.INTERVALS", (0, 0))
    monkeypatch.setattr("pubsift.sources.europepmc.INTERVAL", 0)
    monkeypatch.setattr("pubsift.sources.pubtator.INTERVAL", 0)
    monkeypatch.setattr("pubsift.sources.bulk.INTERVAL", 0)
    monkeypatch.setattr("pubsift.sources.openalex.INTERVAL", 0)
    monkeypatch.setattr("pubsift.sources.unpaywall.INTERVAL", 0)
    with Server() as running:
        for name in SERVICES:
            monkeypatch.setenv(f"PUBSIFT_{name}_URL", running.address)
        yield running


@pytest.fixture
def chat(monkeypatch):
    monkeypatch.setattr("pubsift.sources.service.FIRST_WAIT", 0.01)
    for name in ("PUBSIFT_LLM_URL", "PUBSIFT_LLM_KEY"):
        monkeypatch.delenv(name, raising=False)
    with ChatServer() as running:
        yield running


@pytest.fixture
def read(tmp_path):
    def from_content(content, name="in.dat", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return pubsift.read(tmp_path / name, **options)

    return from_content


@pytest.fixture(scope="session")
def tiny_vectors(tmp_path_factory):
    """Random vectors, in which words of one topic lie near each other, as they do in real ones."""
    words = sorted({*FILLER, *TELLING[0], *TELLING[1]})
    rows = np.random.default_rng(0).normal(size=(len(words), 16))
    for label, topic in TELLING.items():
        rows[[words.index(word) for word in topic], 8 * label : 8 * label + 8] += 2
    lines = [f"{word} {' '.join(map(str, row))}" for word, row in zip(words, rows, strict=True)]
    path = tmp_path_factory.mktemp("vectors") / "tiny.txt"
    path.write_text("\n".join([f"{len(words)} 16", *lines]))
    return path


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a very small BERT whose only knowledge is that of `tiny_vectors`."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = sorted({*FILLER, *TELLING[0], *TELLING[1]})
    entries = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *words]
    folder = tmp_path_factory.mktemp("encoder")
    BertTokenizer({entry: place for place, entry in enumerate(entries)}).save_pretrained(folder)
    shape = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 32}
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(entries), num_hidden_layers=1, max_position_embeddings=64, **shape
    )
    bert = BertModel(config)
    vectors = bert.get_input_embeddings().weight.data.normal_()
    for label, topic in TELLING.items():
        vectors[[entries.index(word) for word in topic], 8 * label : 8 * label + 8] += 2
    bert.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def model(tiny_vectors):
    return pubsift.train(invented(120, 180, noise=0.2), model="linear", vectors=tiny_vectors)


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "my.model"
    model.save(path)
    return path


@pytest.fixture
def new_file(tmp_path):
    pubsift.write(invented(20, 30, seed=1, noise=0.2), tmp_path / "new.jsonl")
    return tmp_path / "new.jsonl"


@pytest.fixture
def project(tmp_path):
    with pubsift.Project(tmp_path / "r.pubsift") as opened:
        yield opened


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("no Chromium on the PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def open_page(browser):
    """Opens a file, and fails the test if the page asks for anything else or logs an error."""
    page, faults = browser.new_page(), []
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))

    def go(path):
        page.goto(path.as_uri())
        return page

    yield go
    page.close()
    assert faults == []
