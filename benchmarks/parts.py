"""Each optional part, with and without, on held-out papers of PM's training set. It resumes."""

import argparse
import json
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from corpora import BACKGROUND, CORPORA, TRAIN, WORK
from nltk.tokenize import TreebankWordTokenizer
from runs import print_table

import pubsift
from pubsift import Record
from pubsift.text.sentences import split_sentences
from pubsift.triage.metrics import average_precision
from pubsift.triage.training.blend import paired_gain

FOLDER = WORK / "parts"
_PAPERS = pubsift.read(TRAIN["PM"])
_PAPERS = [_PAPERS[i] for i in np.random.default_rng(0).permutation(len(_PAPERS))]
JUDGED, HELD_OUT = _PAPERS[:1000], _PAPERS[2500:]
PILE = [replace(paper, label=None) for paper in _PAPERS[1000:2500]]
FEW = JUDGED[:100]
ACCEPTED = [paper for paper in JUDGED if paper.label]
LABELS = np.array([paper.label == 1 for paper in HELD_OUT])
RULES = ["boost 0.5 entity mutation", "boost 0.5 phrase two-hybrid"]


def hrnn() -> Path:
    path = FOLDER / "hrnn.model"
    if not path.exists():
        pubsift.train(JUDGED, model="hrnn").save(path)
    return path


def scores(model, held_out: list[Record] = HELD_OUT, rules: list[str] | None = None) -> dict:
    ranked = {paper.id: paper for paper in model.rank(held_out, rules=rules)}
    return {key: [getattr(ranked[p.id], key) for p in held_out] for key in ("score", "keep")}


def plain(model: str, papers: list[Record] | None = JUDGED, **options) -> Callable[[], dict]:
    """An option may be a function, to be called only if this row is trained."""

    def run() -> dict:
        given = {name: value() if callable(value) else value for name, value in options.items()}
        return scores(pubsift.train(papers, model=model, **given))

    return run


def vectors(name: str, papers: Callable[[], list[Record]]) -> Path:
    path = FOLDER / f"{name}.safetensors"
    if not path.exists():
        pubsift.train_vectors(papers(), path)
    return path


def treebank(paper: Record) -> Record:
    """Spell each lower-cased Treebank token as one plain word, which our tokenizer leaves alone."""

    def spelt(sentence: str) -> str:
        tokens = TreebankWordTokenizer().tokenize(sentence.lower())
        words = (re.sub("[^a-y]", lambda c: f"z{ord(c[0]):x}z", token) for token in tokens)
        return " ".join(f"Www{word}" for word in words) + "."

    abstract = " ".join(map(spelt, split_sentences(paper.abstract)))
    return replace(paper, title=spelt(paper.title), abstract=abstract)


def tokenized(model: str, by_treebank: bool) -> dict:
    """Either tokenizer gets vectors of its own, from the same papers."""

    def spelt(papers: list[Record]) -> list[Record]:
        return list(map(treebank, papers)) if by_treebank else papers

    own = vectors("treebank" if by_treebank else "ours", lambda: spelt(JUDGED + PILE))
    return scores(pubsift.train(spelt(JUDGED), model=model, vectors=own), spelt(HELD_OUT))


def other_vectors() -> Path:
    """The built-in vectors know PM's words already, so new words need vectors that don't."""
    files = [BACKGROUND, CORPORA / "bc2ias/train_negatives.jsonl.gz"]
    return vectors("other", lambda: pubsift.read(files))


RUNS: dict[str, Callable[[], dict]] = {
    "linear": plain("linear"),
    "hrnn": lambda: scores(pubsift.load(hrnn())),
    "capsule": plain("capsule"),
    "linear-100": plain("linear", FEW),
    "embedding": plain("embedding"),
    "embedding-100": plain("embedding", FEW),
    "linear-entities": plain("linear", settings={"entities": True}),
    "hrnn-entities": plain("hrnn", settings={"entities": True}),
    "hrnn-characters": plain("hrnn", settings={"characters": True}),
    "capsule-characters": plain("capsule", settings={"characters": True}),
    "character": plain("character"),
    **{
        f"{model}-{name}": partial(tokenized, model, name == "treebank")
        for model in ("linear", "hrnn")
        for name in ("treebank", "ours")
    },
    "other-vectors": plain("hrnn", vectors=other_vectors),
    "new-words": plain("hrnn", vectors=other_vectors, unlabelled=PILE),
    "linear-self": plain("linear", unlabelled=PILE, self_train=True),
    "linear-100-self": plain("linear", FEW, unlabelled=PILE, self_train=True),
    "hrnn-self": plain("hrnn", unlabelled=PILE, self_train=True),
    "linear-taught": plain("linear", unlabelled=PILE, teacher=hrnn),
    "as-irrelevant": plain("linear", None, relevant=ACCEPTED, irrelevant=PILE),
    "as-background": plain("linear", None, relevant=ACCEPTED, background=PILE),
    "rules": lambda: scores(pubsift.train(JUDGED, model="linear"), rules=RULES),
}
ROWS = [
    ("`embedding`, against `linear`", "linear", "embedding"),
    ("the same, with 100 labels", "linear-100", "embedding-100"),
    ("entities in `linear`", "linear", "linear-entities"),
    ("entities in `hrnn`", "hrnn", "hrnn-entities"),
    ("characters in `hrnn`", "hrnn", "hrnn-characters"),
    ("characters in `capsule`", "capsule", "capsule-characters"),
    ("`character`, against `hrnn`", "hrnn", "character"),
    ("our tokenizer in `linear`, against Treebank's", "linear-treebank", "linear-ours"),
    ("our tokenizer in `hrnn`, against Treebank's", "hrnn-treebank", "hrnn-ours"),
    ("vectors for new words, in `hrnn`", "other-vectors", "new-words"),
    ("self-training `linear`", "linear", "linear-self"),
    ("the same, with 100 labels", "linear-100", "linear-100-self"),
    ("self-training `hrnn`", "hrnn", "hrnn-self"),
    ("`linear`, taught by `hrnn`", "linear", "linear-taught"),
    ("positive-unlabelled `linear`", "as-irrelevant", "as-background"),
    ("two boosting rules on `linear`", "linear", "rules"),
]


def result(name: str) -> dict:
    path = FOLDER / f"{name}.json"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(RUNS[name]()))
    return {key: np.array(values) for key, values in json.loads(path.read_text()).items()}


def row(part: str, *names: str) -> list[str]:
    before, after = map(result, names)
    return [
        part,
        *(f"{average_precision(LABELS, run['score']):.3f}" for run in (before, after)),
        "{:+.3f} ({:+.3f} to {:+.3f})".format(
            *paired_gain(LABELS, before["score"], after["score"])
        ),
        f"{after['keep'][LABELS].mean():.3f}",
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", nargs="+", choices=RUNS, metavar="RUN", help="train only these")
    if not (names := parser.parse_args().runs):
        headings = ["part", "AP without", "with", "gain (95% interval)", "recall at 0.95, with"]
        print_table(headings, [row(*part) for part in ROWS])
    for name in names or []:
        print(f"{name}: AP {average_precision(LABELS, result(name)['score']):.3f}", flush=True)
