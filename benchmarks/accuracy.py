"""Accuracy on the test sets. Delete benchmarks/work to train afresh."""

import argparse

from corpora import GENERAL_PUBMED, TEST, with_abstracts
from rebuild import MODELS as READY_MADE
from runs import Run, on_test_set, print_table, spread

import pubsift

SEEDS = {"linear": [0], "auto": [0]}
MEASURES = {"ap": "AP", "f1": "F1", "recall": "recall at 0.95", "skipped": "skipped at 0.95"}


def trained(corpora: list[str], models: list[str]) -> None:
    rows = []
    for corpus in corpora:
        for model in models:
            runs = [Run(corpus, model, seed).figures() for seed in SEEDS[model]]
            cells = [spread([run[measure] for run in runs]) for measure in MEASURES]
            cost = "{seconds:.0f} s on {threads}, {megabytes:.0f} MB".format(**runs[0])
            rows.append([corpus, f"`{model}`", *cells, cost])
    print_table(["corpus", "model", *MEASURES.values(), "training, on cores"], rows)


def ready_made(corpora: list[str]) -> None:
    general, rows = with_abstracts(GENERAL_PUBMED), []
    for name, corpus in READY_MADE.items():
        if corpus in corpora:
            model = pubsift.load(name)
            figures = on_test_set(model, model.score(TEST[corpus]), corpus)
            kept = (model.score(general) >= model.threshold(0.95)).mean()
            rows.append(
                [corpus, f"`{name}`", *(f"{figures[m]:.3f}" for m in MEASURES), f"{kept:.3f}"]
            )
    print_table(["corpus", "model", *MEASURES.values(), "general PubMed kept"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", nargs="+", choices=TEST, default=list(TEST))
    models = [*SEEDS, "ready"]
    parser.add_argument("--model", nargs="+", choices=models, default=models)
    arguments = parser.parse_args()
    trained(arguments.corpus, [model for model in arguments.model if model in SEEDS])
    if "ready" in arguments.model:
        ready_made(arguments.corpus)
