"""Chooses among screening recipes by cross-validation over reviews.

    python benchmarks/screening_recipe.py ASREVIEW_PYTHON

Each review is left out in turn. The recipe with the least mean loss on the others is then replayed
on it, from starting pairs that had no part in the choice.
"""

import sys
from collections import Counter
from dataclasses import replace

import numpy as np
from runs import print_table
from screening import asreview_orders
from screening_reviews import PATHS, SEEDS, Review

from pubsift.review.order.scorers import Recipe

SHIPPED = Recipe()
CHOOSING_SEEDS, CHOOSING_PACE = range(20, 23), 8


def without(*blocks: str) -> Recipe:
    return replace(SHIPPED, shares={**SHIPPED.shares, **dict.fromkeys(blocks, 0.0)})


RECIPES = {
    "as shipped": SHIPPED,
    "no naive Bayes": replace(SHIPPED, bayes=0),
    "twice the naive Bayes": replace(SHIPPED, bayes=2 * SHIPPED.bayes),
    "no themes": without("themes"),
    "no word vectors": without("vectors"),
    "no weight on the title": without("title", "letters"),
    "no word pairs": without("pairs"),
    "ASReview's C and class weights": replace(SHIPPED, cost=0.11, ratio=9.8),
}


def main(python: str) -> None:
    reviews = list(map(Review, PATHS))
    figures = np.array(
        [
            [
                review.figures(
                    review.order(seed, pace=CHOOSING_PACE, recipe=recipe) for seed in CHOOSING_SEEDS
                )
                for recipe in RECIPES.values()
            ]
            for review in reviews
        ]
    )
    rows = [[name, *row] for name, row in zip(RECIPES, figures.mean(axis=0).round(4), strict=True)]
    print_table(["recipe, on all reviews", "loss", "WSS@95"], rows)

    chosen, ours, theirs = Counter(), [], []
    for place, review in enumerate(reviews):
        name = list(RECIPES)[np.delete(figures, place, axis=0).mean(axis=0)[:, 0].argmin()]
        chosen[name] += 1
        ours.append(review.figures(review.order(seed, recipe=RECIPES[name]) for seed in SEEDS))
        theirs.append(review.figures(asreview_orders(review, python)))
    rows = [["pubsift", *np.mean(ours, 0).round(4)], ["ASReview", *np.mean(theirs, 0).round(4)]]
    print_table(["held out", "loss", "WSS@95"], rows)
    print("Chosen:", dict(chosen))


if __name__ == "__main__":
    main(sys.argv[1])
