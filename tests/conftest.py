import shutil

import numpy as np
import pytest
from helpers import FILLER, TELLING, invented
from hypothesis import settings

import pubsift

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def tiny_vectors(tmp_path_factory):
    """Random vectors, so that a model can only pass by learning from its labels."""
    words = sorted({*FILLER, *TELLING[0], *TELLING[1]})
    rows = np.random.default_rng(0).normal(size=(len(words), 16))
    lines = [f"{word} {' '.join(map(str, row))}" for word, row in zip(words, rows, strict=True)]
    path = tmp_path_factory.mktemp("vectors") / "tiny.txt"
    path.write_text("\n".join([f"{len(words)} 16", *lines]))
    return path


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
