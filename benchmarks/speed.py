"""Speed and memory on one core, each beside a peer in the same run. Run it on an idle machine.

python benchmarks/speed.py [reading] [linear] [hrnn] [training] [start_up]
"""

import os
import sys
import tempfile
from collections import deque
from functools import partial
from pathlib import Path
from timeit import timeit

import numpy as np
import peers
import pubmed_like
import torch
from corpora import CORPORA, TEST, TRAIN
from runs import BESIDE_PEER, measured, print_table, row
from threadpoolctl import threadpool_limits
from torch import nn

import pubsift
from pubsift import Record
from pubsift.formats.cleaning.columns import ReadOptions
from pubsift.scan.inputs import changes, list_files

SKLEARN = """
import sys, pubsift
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
papers = pubsift.read(sys.argv[1])
texts, labels = [f"{p.title} {p.abstract}" for p in papers], [p.label for p in papers]
model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), min_df=2), LogisticRegression())
cross_val_predict(model, texts, labels, cv=5, method="decision_function")
model.fit(texts, labels)
"""


def encode_padded(encoder, x: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
    """Run one of the HRNN's encoders over [sequences, maximum length, D], on `nn.GRU`."""
    steps = torch.arange(x.shape[1])
    real = steps < lengths[:, None]
    backwards = torch.where(real, lengths[:, None] - 1 - steps, steps)  # the padding stays last
    rows, ours, halves = torch.arange(len(x))[:, None], encoder.gru, []
    for side, order in enumerate([steps.expand_as(real), backwards]):
        gru = nn.GRU(x.shape[2], ours.hidden, batch_first=True)
        state = ours.W[side].T, ours.U[side].T, ours.b_W[side, 0], ours.b_U[side, 0]
        gru.load_state_dict(dict(zip(gru.state_dict(), state, strict=True)))
        halves.append(gru(x[rows, order])[0][rows, order])
    h = torch.cat(halves, dim=2)
    weight = torch.tanh(encoder.attention.w(h)).exp() * real[:, :, None]
    return (weight * h).sum(dim=1) / weight.sum(dim=1).clamp(min=1e-9)


@torch.no_grad()
def score_padded(network, documents) -> np.ndarray:
    """Score as the paper does, with every document filled out to the maximum."""
    M, N, reader = network.settings.max_sentences, network.settings.max_words, network.stack.reader
    rows = torch.zeros(len(documents), M, N, dtype=torch.long)
    lengths = torch.zeros(len(documents), M, dtype=torch.long)
    for i, document in enumerate(documents):
        for j, ids in enumerate(document.by_sentence(network.vocabulary.vector_rows(document.ids))):
            rows[i, j, : len(ids)], lengths[i, j] = torch.tensor(ids), len(ids)
    x = network.stack.vectors(rows.ravel()).view(len(documents) * M, N, -1)
    sentences = encode_padded(reader.sentence_encoder, x, lengths.ravel()).view(
        len(documents), M, -1
    )
    abstract = encode_padded(reader.document_encoder, sentences[:, 1:], (lengths[:, 1:] > 0).sum(1))
    return reader.output(torch.cat([sentences[:, 0], abstract], dim=1)).squeeze(1).numpy()


def rates(count: int, *jobs, turns: int = 3) -> list[float]:
    """Take turns, since a machine's pace drifts, and give each job's median rate."""
    seconds = [[timeit(job, "gc.enable()", number=1) for job in jobs] for _ in range(turns)]
    return (count / np.median(seconds, axis=0)).tolist()


def reading() -> list[list[str]]:
    path = pubmed_like.files()[0]
    [file], options = list_files([path], []), ReadOptions()
    whole, texts, peer = rates(
        pubmed_like.RECORDS,
        lambda: deque(pubsift.read(path, stream=True), 0),
        lambda: deque(changes(file, options, lambda _: None), 0),
        lambda: deque(peers.parse_xml(path), 0),
    )
    return [
        row("PubMed XML to whole records", whole, "pubmed_parser", peer),
        row("to PMID, title and abstract, as `scan` reads it", texts, "pubmed_parser", peer),
    ]


def linear() -> list[list[str]]:
    """Each run opens the model anew, and so starts with nothing remembered."""
    judged, rows = pubsift.read(TRAIN["PM"]), []
    others = {"scikit-learn": peers.scikit_learn(judged), "fastText": peers.fast_text(judged)}
    inputs = {
        "PubMed-like records": pubmed_like.files()[0],
        "distinct abstracts, rich in gene names": CORPORA / "unlabelled/abstracts.jsonl.gz",
    }
    with tempfile.TemporaryDirectory() as folder:
        pubsift.train(judged, model="linear").save(path := Path(folder) / "pm.model")
        for name, file in inputs.items():
            papers = [Record(title=p.title, abstract=p.abstract) for p in pubsift.read(file)]
            texts, models = peers.texts_of(papers), [pubsift.load(path) for _ in range(3)]
            ours, *theirs = rates(
                len(papers),
                lambda papers=papers, models=models: models.pop().score(papers),
                *(partial(score, texts) for score in others.values()),
            )
            what = f"`linear`, text to score: {len(papers):,} {name}"
            rows += [row(what, ours, *peer) for peer in zip(others, theirs, strict=True)]
    return rows


def hrnn() -> list[list[str]]:
    model = pubsift.load("ppi-mutation").triage
    network = next(member for member in model.members if member.name == "hrnn").models[0]
    M, N = network.settings.max_sentences, network.settings.max_words
    documents = model.encode(pubsift.read(TEST["PM"]))
    documents = [
        d for d in documents if len(d.lengths) <= M and d.lengths.min() > 0 and d.lengths.max() <= N
    ][:128]

    def padded() -> np.ndarray:
        starts = range(0, len(documents), 16)
        return np.concatenate([score_padded(network, documents[at : at + 16]) for at in starts])

    if (difference := np.abs(network.score(documents) - padded()).max()) > 1e-4:
        sys.exit(f"padding changed a score by {difference}")
    # As many multiplications as the network's equations need, in products of the best shape.
    reader, square = network.stack.reader, np.ones((1024, 1024), np.float32)
    word, sentence = (
        encoder.gru.W.numel() + encoder.gru.U.numel()
        for encoder in (reader.sentence_encoder, reader.document_encoder)
    )
    needed = sum(word * len(d.ids) + sentence * (len(d.lengths) - 1) for d in documents)
    products = round(needed / 1024**3)
    ours, theirs, limit = rates(
        len(documents),
        lambda: network.score(documents),
        padded,
        lambda: deque((square @ square for _ in range(products)), 0),
        turns=25,
    )
    limit *= products * 1024**3 / needed
    return [
        row("`hrnn` scoring, one network", ours, f"padded to {M} × {N}", theirs),
        row("`hrnn` scoring, one network", ours, "the matrix-multiply limit", limit),
    ]


def training() -> list[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--model", "linear", "-o", Path(folder) / "pm.model"]
        ours = measured("-m", "pubsift", "train", *TRAIN["PM"], *options)
    theirs, peer = measured("-c", SKLEARN, *TRAIN["PM"]), "scikit-learn TF-IDF, the same six fits"
    return [
        row("`linear` training on PM", ours[0], peer, theirs[0], "s"),
        row("its peak memory", ours[1], peer, theirs[1], "MB"),
    ]


def start_up() -> list[list[str]]:
    ours, theirs = (
        np.median([measured(*arguments)[0] for _ in range(9)])
        for arguments in (["-m", "pubsift", "--help"], ["-m", "pip", "--help"])
    )
    return [row("`pubsift --help`", ours, "`pip --help`", theirs, "s")]


if __name__ == "__main__":
    os.environ |= {"PUBSIFT_DEVICE": "cpu", "OMP_NUM_THREADS": "1"}
    torch.set_num_threads(1)
    parts = {part.__name__: part for part in (reading, linear, hrnn, training, start_up)}
    with threadpool_limits(1):
        rows = [line for name in sys.argv[1:] or parts for line in parts[name]()]
    print_table(BESIDE_PEER, rows)
