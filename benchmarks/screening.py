"""Screening beside ASReview's default, and how well the stopping test keeps its word.

python benchmarks/screening.py order ASREVIEW_PYTHON    # a Python that has asreview 3
python benchmarks/screening.py encoders ASREVIEW_PYTHON small multilingual
python benchmarks/screening.py topic
python benchmarks/screening.py stopping
"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from runs import print_table
from scipy.stats import sem
from screening_reviews import DESCRIPTIONS, FOLDER, PACE, PATHS, SEEDS, SMALL, TITLES, Review, kept
from sklearn.feature_extraction.text import TfidfVectorizer

from pubsift.review.order.scorers import Learner
from pubsift.review.order.simulation import starting_pair
from pubsift.review.stopping import Aim


def asreview_orders(review: Review, python: str) -> list[list[int]]:
    def compute():
        pairs = [starting_pair(review.labels, seed) for seed in SEEDS]
        job = json.dumps([str(review.path), pairs, PACE])
        script = Path(__file__).with_name("asreview_replay.py")
        return json.loads(subprocess.check_output([python, script], input=job, text=True))

    return kept(FOLDER / "asreview" / f"{review.name}.json", compute)


def order(python: str) -> None:
    rows = {}
    for path in PATHS:
        review = Review(path)
        row = rows[review.name] = _baselines(review, python)
        if review.has_terms:
            row["with terms"] = review.figures(map(Review(path, with_terms=True).order, SEEDS))
    _compare(rows, ["ASReview", "pubsift", "with terms"])


def encoders(python: str, *names: str) -> None:
    """Also apart on the large reviews, which had no say in an encoder's weight."""
    rows, large = {}, {}
    for review in map(Review, PATHS):
        row = rows[review.name] = _baselines(review, python)
        for name in names:
            row[name] = review.figures(review.order(seed, encoder=name) for seed in SEEDS)
        if len(review.papers) >= SMALL:
            large[review.name] = row
    for some in (rows, large):
        _compare(some, ["ASReview", "pubsift", *names])


def _baselines(review: Review, python: str) -> dict[str, np.ndarray]:
    return {
        "ASReview": review.figures(asreview_orders(review, python)),
        "pubsift": review.figures(review.order(seed, whole=True) for seed in SEEDS),
    }


def _compare(rows: dict[str, dict[str, np.ndarray]], tools: list[str]) -> None:
    print_table(
        ["loss / WSS@95", *tools],
        [[name, *(_shown(row.get(tool)) for tool in tools)] for name, row in rows.items()],
    )
    means = []
    for tool in tools[1:]:
        some = [row for row in rows.values() if tool in row]
        ours, plain, theirs = (np.array([r[t] for r in some]) for t in (tool, *tools[1::-1]))
        shown = [_shown(figures.mean(axis=0)) for figures in (ours, plain, theirs)]
        means.append([tool, len(some), *shown, *lead(ours[:, 0], theirs[:, 0])])
    print_table(["", "reviews", "mean", "pubsift's", "ASReview's", "less loss", "wins"], means)


def lead(ours: np.ndarray, theirs: np.ndarray) -> tuple[str, int]:
    """Give how much lower the mean loss is, with its standard error, and the reviews won."""
    gains = (theirs - ours) / theirs.mean()
    return f"{gains.mean():.1%} ± {sem(gains):.1%}", (gains > 0).sum()


def topic() -> None:
    rows = {}
    for review in map(Review, PATHS):
        text, labels = (TITLES | DESCRIPTIONS)[review.name], np.array(review.labels)
        learner = Learner(review.features, 0, text)
        tf_idf = TfidfVectorizer(sublinear_tf=True, stop_words="english")
        papers = tf_idf.fit_transform(f"{paper.title} {paper.abstract}" for paper in review.papers)
        cosines = papers @ tf_idf.transform([text]).toarray()[0]
        rows[review.name] = [
            (len(labels) - labels.sum()) / (labels.sum() + 1),
            labels[np.argsort(-cosines)].argmax(),
            labels[learner.order(learner.learn({}))].argmax(),
            review.figures(review.order(seed, whole=True) for seed in SEEDS)[0],
            review.figures(review.order(seed, topic=text) for seed in SEEDS)[0],
        ]
    for name, texts in {"mean, titles": TITLES, "mean, descriptions": DESCRIPTIONS}.items():
        rows[name] = np.mean([rows[review] for review in texts], axis=0)
    before = ["read before the first relevant: at random", "by TF-IDF cosine", "by pubsift"]
    print_table(
        ["review", *before, "loss from a pair", "and the topic"],
        [[name, *(f"{value:.3g}" for value in row)] for name, row in rows.items()],
    )


def stopping() -> None:
    """Also in random order, which is the worst that the test allows."""
    runs = defaultdict(dict)  # by row and review
    for path in PATHS:
        review, thinned = Review(path), [Review(path, thinned=seed) for seed in SEEDS]
        whole = [(review, review.order(seed, whole=True)) for seed in SEEDS]
        thin = [(one, one.order(s, whole=True)) for s, one in zip(SEEDS, thinned, strict=True)]
        shuffled = [np.random.default_rng(seed).permutation(whole[0][1]).tolist() for seed in SEEDS]
        for aim in (Aim(), Aim(missed=2)):
            for name, replays in {"as they are": whole, "a third removed": thin}.items():
                runs[aim, name][review.name] = [one.result(read, aim) for one, read in replays]
        runs[Aim(), "random order"][review.name] = [review.result(o, known=0) for o in shuffled]
    rows = []
    for names, by_review in runs.items():
        met = np.array([list(map(_met, results)) for results in by_review.values()])
        results = [run for results in by_review.values() for run in results]
        few = [run for run in results if run.relevant < 30]
        saved = [f"{np.mean([r.work_saved_at_stop for r in some]):.1%}" for some in (results, few)]
        worst = f"{met.sum(axis=1).min()} of {len(SEEDS)}"
        least = f"{min(run.recall_at_stop for run in results):.3f}"
        rows.append([*names, f"{met.sum()} of {met.size}", worst, least, *saved])
    outcomes = ["runs that met it", "in the worst review", "least recall"]
    print_table(["aim", "abstracts", *outcomes, "left unread", "with under 30 relevant"], rows)


def _met(run) -> bool:
    if run.missed is None:
        return run.recall_at_stop >= run.target_recall
    return sum(run.labels[run.stopped_at :]) <= run.missed


def _shown(figures) -> str:
    return "" if figures is None else "{:.3f} / {:.3f}".format(*figures)


if __name__ == "__main__":
    jobs = {"order": order, "encoders": encoders, "topic": topic, "stopping": stopping}
    jobs[sys.argv[1]](*sys.argv[2:])
