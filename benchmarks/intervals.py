"""How often the intervals of `audit` and `evaluate` hold the true value."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
from corpora import TEST, TRAIN
from runs import print_table
from scipy.stats import hypergeom

import pubsift
from pubsift.api.model import Model
from pubsift.triage.audit.bounds import Stratum, assured_recall, recall_interval
from pubsift.triage.audit.findings import Audit
from pubsift.triage.audit.sample import Pile, Plan
from pubsift.triage.outcome import MEASURES, Outcome

# The kept papers and their sample; the skipped ones and theirs.
DESIGNS = [(1000, 1000, 4000, 300), (1000, 100, 4000, 300), (60, 15, 200, 40), (200, 20, 100, 100)]
PILES, TEST_SETS = np.random.default_rng(0), np.random.default_rng(0)


def on_the_pile(kept: int, kept_size: int, skipped: int, size: int) -> float:
    """The least coverage over a grid of piles, from the chance of every sample."""

    @cache
    def interval(found: int, missed: int) -> tuple[float, float]:
        return recall_interval(Stratum(kept, kept_size, found), Stratum(skipped, size, missed))

    def coverage(found: int, missed: int) -> float:
        above = hypergeom.pmf(np.arange(kept_size + 1), kept, found, kept_size)
        below = hypergeom.pmf(np.arange(size + 1), skipped, missed, size)
        samples = product(np.flatnonzero(above > 1e-6), np.flatnonzero(below > 1e-6))
        recall = round(found / (found + missed), 10)
        return sum(
            above[a] * below[b]
            for a, b in samples
            if interval(a, b)[0] <= recall <= interval(a, b)[1]
        )

    found = [1, kept // 20, kept // 5, kept // 2, kept]
    missed = [0, 1, 3, skipped // 100, skipped // 40, skipped // 20, skipped // 8]
    return min(coverage(*pile) for pile in product(found, missed))


def on_new_papers(kept: int, kept_size: int, skipped: int, size: int) -> float:
    """The least share of 4,000 random piles in which the assured recall is true."""

    def share(precision: float, recall: float) -> float:
        rates = np.array([precision, kept * precision * (1 / recall - 1) / skipped])
        holds = []
        for above in PILES.binomial(kept + skipped, kept / (kept + skipped), 4000):
            papers = np.array([above, kept + skipped - above])
            sizes = np.where([kept_size == kept, size == skipped], papers, [kept_size, size])
            parts = map(Stratum, papers, sizes, PILES.binomial(sizes, rates))
            holds.append(assured_recall(*parts) <= recall)
        return float(np.mean(holds))

    return min(share(*truth) for truth in product([0.1, 0.5, 0.9], [0.7, 0.9, 0.97]))


def real_audits(recall: float) -> list[str]:
    """Train on the top of a weak model's ranking of ACT's development set; audit its test set."""
    model, papers = ranked_model(), pubsift.read(TEST["ACT"])
    pile = Pile.of(papers, model.triage, "")
    cut, labels = (
        model.cut_offs(recall, None)[0],
        np.array([p.label for p in pile.records], np.int8),
    )
    kept = model.score(pile.records) >= model.threshold(recall)
    truth, audits = kept[labels == 1].mean(), []
    for seed in range(300):
        drawn = pile.draw(Plan(recall, 300, 100, seed, 0, False), kept[:, None])[:, 0]
        audits.append(Audit.of(pile.records, np.where(drawn, labels, -1), kept, drawn, cut))
    lows, highs = np.array([audit.interval for audit in audits]).T
    assured = np.array([audit.assured for audit in audits])
    return [
        str(recall),
        f"{1 - kept.mean():.0%}",
        f"{truth:.3f}",
        f"{np.median(lows):.3f} to {np.median(highs):.3f}",
        f"{np.mean((lows <= truth) & (truth <= highs)):.1%}",
        f"{np.median(assured):.3f}",
        f"{np.mean(assured <= truth):.1%}",
    ]


@cache
def ranked_model() -> Model:
    papers = pubsift.read(TRAIN["ACT"][1])
    top = pubsift.train(papers[::25], model="linear").rank(papers)[:900]
    return pubsift.train(top, model="linear", ranked_order=True)


def of_evaluate(papers: int, gap: float) -> list[list[str]]:
    """Scores are normal, `gap` apart; a fifth are relevant. The other model's are noisier."""

    def two_models(number: int) -> list[Outcome]:
        labels = TEST_SETS.random(number) < 0.2
        scores = TEST_SETS.normal(gap * labels)
        ours = Outcome.of_ranking(labels, scores, scores > gap / 3)
        noisier = TEST_SETS.normal(scores, 0.5)
        return [ours, replace(ours, merit=noisier, kept=noisier > gap / 3)]

    first, second = (outcome.values for outcome in two_models(1_000_000))
    holds = []
    for _ in range(400):
        ours, theirs = two_models(papers)
        own, paired = ours.intervals, ours.differences(theirs)[1]
        holds.append(
            [
                [own[n][0] <= first[n] <= own[n][1] for n in MEASURES],
                [paired[n][0] <= first[n] - second[n] <= paired[n][1] for n in MEASURES],
            ]
        )
    kinds = zip(("one model", "difference"), np.mean(holds, axis=0), strict=True)
    return [
        [str(papers), f"{first['roc_auc']:.3f}", kind, *(f"{share:.0%}" for share in shares)]
        for kind, shares in kinds
    ]


if __name__ == "__main__":
    print_table(
        ["kept", "judged", "skipped", "judged", "interval holds", "assured recall holds"],
        [[*d, f"{on_the_pile(*d):.1%}", f"{on_new_papers(*d):.1%}"] for d in DESIGNS],
    )
    print_table(
        ["aim", "skips", "true recall", "median interval", "holds", "median assured", "holds"],
        [real_audits(recall) for recall in (0.95, 0.99)],
    )
    print_table(
        ["papers", "ROC AUC", "of", *MEASURES.values()],
        [row for case in [(100, 1.5), (100, 4.0), (500, 1.5)] for row in of_evaluate(*case)],
    )
