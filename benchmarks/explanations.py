"""Does removing what `explain` shades most move the score more than removing text at random?"""

from dataclasses import replace

import numpy as np
from corpora import TEST
from runs import Run, print_table

import pubsift
from pubsift.text.vocabulary import Document

PAPERS = 500
WORDS = 10


def without(document: Document, gone: np.ndarray) -> Document:
    shorter = replace(document, ids=document.ids[~gone])
    vars(shorter)["lengths"] = np.array([part.sum() for part in document.by_sentence(~gone)])
    return shorter


def top_words(document: Document, weights: np.ndarray) -> np.ndarray:
    return np.isin(np.arange(len(weights)), np.argsort(-weights)[:WORDS])


def top_sentence(document: Document, weights: np.ndarray) -> np.ndarray:
    return np.repeat(np.arange(len(weights)) == weights.argmax(), document.lengths)


def rows_for(name: str, model) -> list[list[str]]:
    random = np.random.default_rng(0)
    papers = pubsift.read(TEST["PM"])
    documents = model.encode([papers[i] for i in random.permutation(len(papers))[:PAPERS]])
    before = model.logits(documents)

    def change(choose, weights) -> np.ndarray:
        cut = [without(d, choose(d, w)) for d, w in zip(documents, weights, strict=True)]
        return model.logits(cut) - before

    words = [evidence.weights for evidence in model.weigh_words(documents)]
    sentences = [evidence.weights for evidence in model.weigh_sentences(documents)]
    rows = []
    for what, choose, weights in [
        (f"the {WORDS} words that raise it most", top_words, words),
        (f"the {WORDS} words that lower it most", top_words, [-w for w in words]),
        ("the sentence that counted most", top_sentence, sentences),
    ]:
        shaded = change(choose, weights)
        chance = change(choose, [random.random(len(w)) for w in weights])
        wins = np.mean(np.abs(shaded) > np.abs(chance))
        rows.append(
            [f"`{name}`", what, f"{shaded.mean():+.2f}", f"{chance.mean():+.2f}", f"{wins:.0%}"]
        )
    return rows


if __name__ == "__main__":
    linear = Run("PM", "linear")
    linear.figures()
    models = {"ppi-mutation": pubsift.load("ppi-mutation"), "linear": pubsift.load(linear.path)}
    print_table(
        ["model", "removed", "change in log-odds", "at random", "papers moved more"],
        [row for name, model in models.items() for row in rows_for(name, model.triage)],
    )
