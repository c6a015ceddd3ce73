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
from screening import asreview_orders, lead
from screening_reviews import PATHS, SEEDS, SHIPPED, SMALL, Review

from pubsift.review.order.scorers import Recipe

CHOOSING_SEEDS, CHOOSING_PACE = range(20, 22), 8


def with_shares(**shares: float) -> Recipe:
    return replace(SHIPPED, shares={**SHIPPED.shares, **shares})


RECIPES = {
    "as shipped": SHIPPED,
    "no weight on the title": with_shares(title=0, letters=0),
    "no naive Bayes": replace(SHIPPED, bayes=0),
    "no themes": with_shares(themes=0),
    "no word vectors": with_shares(vectors=0),
    "no word pairs": with_shares(pairs=0),
    "ASReview's C and class weights": replace(SHIPPED, cost=0.11, ratio=9.8),
}
WITH_ENCODER = {f"the encoder at {share}": with_shares(encoder=share) for share in (0.35, 0.7, 1.4)}


def choose(reviews: list[Review], recipes: dict[str, Recipe], python: str, encoder: str) -> None:
    def figures(review: Review, name: str, seeds: range, **options: int) -> np.ndarray:
        options |= {"encoder": encoder, "recipe": recipes[name]}
        return review.figures(review.order(seed, **options) for seed in seeds)

    tried = np.array(
        [
            [figures(review, name, CHOOSING_SEEDS, pace=CHOOSING_PACE) for name in recipes]
            for review in reviews
        ]
    )
    rows = [[name, *row] for name, row in zip(recipes, tried.mean(axis=0).round(4), strict=True)]
    print_table([f"recipe, on all {len(reviews)} reviews", "loss", "WSS@95"], rows)

    others = (np.delete(tried, place, axis=0) for place in range(len(reviews)))
    chosen = [list(recipes)[some.mean(axis=0)[:, 0].argmin()] for some in others]
    held_out = zip(reviews, chosen, strict=True)
    # Whole replays where `screening.py` has them too, so that the kept ones serve.
    ours = np.array([figures(one, name, SEEDS, whole=not encoder) for one, name in held_out])
    theirs = np.array([review.figures(asreview_orders(review, python)) for review in reviews])
    rows = [
        ["pubsift", *ours.mean(axis=0).round(4), *lead(ours[:, 0], theirs[:, 0])],
        ["ASReview", *theirs.mean(axis=0).round(4), "", ""],
    ]
    print_table(["held out", "loss", "WSS@95", "less loss", "wins"], rows)
    print("Chosen:", dict(Counter(chosen)), end="\n\n")


def main(python: str) -> None:
    reviews = list(map(Review, PATHS))
    small = [one for one in reviews if len(one.papers) < SMALL]
    choose(small, WITH_ENCODER, python, encoder="small")
    choose(reviews, RECIPES, python, encoder="")


if __name__ == "__main__":
    main(sys.argv[1])
