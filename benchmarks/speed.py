"""Speed and memory, each beside a peer in the same run. Run it on an idle machine."""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from corpora import TEST, TRAIN
from runs import measured, print_table
from torch import nn

import pubsift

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


def timed(job) -> tuple[float, object]:
    start = time.perf_counter()
    result = job()
    return time.perf_counter() - start, result


def row(what: str, ours: float, peer: str, theirs: float, unit: str) -> list[str]:
    return [what, f"{ours:.3g} {unit}", peer, f"{theirs:.3g} {unit}", f"{ours / theirs:.2f}"]


def scoring() -> list[list[str]]:
    os.environ["PUBSIFT_DEVICE"] = "cpu"
    torch.set_num_threads(1)
    model = pubsift.load("ppi-mutation")._triage
    network = next(member for member in model.members if member.name == "hrnn").models[0]
    M, N = network.settings.max_sentences, network.settings.max_words
    documents = model.encode(pubsift.read(TEST["PM"]))
    documents = [
        d for d in documents if len(d.lengths) <= M and d.lengths.min() > 0 and d.lengths.max() <= N
    ][:512]
    network.score(documents[:64])
    ours, scores = timed(lambda: network.score(documents))
    batches = [documents[start : start + 16] for start in range(0, len(documents), 16)]
    theirs, padded = timed(lambda: np.concatenate([score_padded(network, b) for b in batches]))
    if (difference := np.abs(scores - padded).max()) > 1e-4:
        sys.exit(f"padding changed a score by {difference}")
    rates = len(documents) / ours, len(documents) / theirs
    return [
        row(
            "`hrnn` scoring, one network, one core",
            rates[0],
            f"padded to {M} × {N}",
            rates[1],
            "papers/s",
        )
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
    print_table(
        ["what", "pubsift", "peer", "its figure", "ratio"], training() + start_up() + scoring()
    )
