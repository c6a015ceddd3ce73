"""Training on 10 relevant papers, or on 1% relevant. Test sets are not touched."""

import numpy as np
from corpora import TRAIN
from runs import print_table, spread

import pubsift

DRAWS = 10
SIZES = [(10, 40), (10, 990), (60, 240)]


def draw(papers: list, relevant: int, irrelevant: int, seed: int) -> list[float]:
    shuffled = [papers[i] for i in np.random.default_rng(seed).permutation(len(papers))]
    pool, rest = shuffled[:2000], shuffled[2000:]
    chosen = [paper for paper in pool if paper.label][:relevant]
    chosen += [paper for paper in pool if not paper.label][:irrelevant]
    result = pubsift.evaluate(pubsift.train(chosen, seed=seed), rest, recall=0.95)
    return [result.roc_auc, result.recall, 1 - result.kept / result.papers]


if __name__ == "__main__":
    papers, rows = pubsift.read(TRAIN["ACT"][1]), []
    for size in SIZES:
        auc, recall, skipped = np.array([draw(papers, *size, seed) for seed in range(DRAWS)]).T
        rows.append(
            [
                *size,
                *(spread(v, 2) for v in (auc, recall)),
                f"{recall.min():.2f}",
                spread(skipped, 2),
            ]
        )
    print_table(["relevant", "irrelevant", "ROC AUC", "recall at 0.95", "lowest", "skipped"], rows)
