"""Our word2vec beside gensim's, with the same settings: python benchmarks/vectors.py [CORPUS...]"""

import sys
import time

import numpy as np
from corpora import TRAIN
from gensim.models import Word2Vec
from runs import print_table
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.preprocessing import normalize

import pubsift
from pubsift.progress import Progress
from pubsift.text.tokens import words
from pubsift.text.word2vec import Word2VecSettings, train_vectors

SETTINGS = Word2VecSettings(dimensions=200, window=5, min_count=4, epochs=10, seed=0)


def ours(papers):
    return train_vectors(papers, SETTINGS, "the corpus", Progress())


def gensims(papers):
    mixed = sorted(papers, key=lambda paper: paper.id[::-1])
    model = Word2Vec(
        [words(f"{paper.title} {paper.abstract}") for paper in mixed],
        vector_size=SETTINGS.dimensions,
        window=SETTINGS.window,
        min_count=SETTINGS.min_count,
        epochs=SETTINGS.epochs,
        seed=SETTINGS.seed,
        sg=1,
        sample=1e-4,
        workers=1,
    )
    vectors = model.wv.vectors + model.syn1neg
    return model.wv.index_to_key, normalize(vectors - vectors.mean(axis=0))


def inflections(row_of, vectors) -> float:
    """The mean reciprocal rank of "binds" or "binding" among the neighbours of "bind"."""
    ranks = []
    for word, row in row_of.items():
        for form in (word + ending for ending in ("s", "ed", "ing")):
            if len(word) > 3 and form in row_of:
                likeness = vectors @ vectors[row]
                ranks.append((likeness > likeness[row_of[form]]).sum())  # the word itself is one
    return float(np.mean(1 / np.maximum(ranks, 1)))


def triage(row_of, vectors, papers) -> float:
    """The cross-validated average precision of a regression on each paper's mean vector."""
    texts = (words(f"{paper.title} {paper.abstract}") for paper in papers)
    means = normalize([vectors[[row_of[w] for w in t if w in row_of]].sum(axis=0) for t in texts])
    labels, folds = [p.label for p in papers], StratifiedKFold(5, shuffle=True, random_state=0)
    regression = LogisticRegression(C=10, max_iter=1000)
    return cross_val_score(regression, means, labels, cv=folds, scoring="average_precision").mean()


if __name__ == "__main__":
    rows = []
    for corpus in sys.argv[1:] or TRAIN:
        papers = pubsift.read(TRAIN[corpus][0])
        for name, train in (("pubsift", ours), ("gensim", gensims)):
            start = time.process_time()
            entries, vectors = train(papers)
            seconds, row_of = time.process_time() - start, {w: i for i, w in enumerate(entries)}
            scores = inflections(row_of, vectors), triage(row_of, vectors, papers)
            rows.append([corpus, name, *(f"{score:.3f}" for score in scores), f"{seconds:.0f}"])
    print_table(["corpus", "trainer", "inflections", "triage", "CPU seconds"], rows)
