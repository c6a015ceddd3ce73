"""Both papers' tables: ours beside the published figures, and a test of each claimed gain.

It resumes after a kill, and `--rows` trains only some, so that several copies can share the work.
"""

import argparse

import numpy as np
from corpora import CORPORA
from runs import Run, print_table, spread, test_labels

import pubsift
from pubsift.text.vectors import FIRST_VECTORS
from pubsift.triage.metrics import decision_measures, interval
from pubsift.triage.training.blend import paired_gain

SEEDS = (0, 1, 2)
ABLATIONS = {
    "no-title-shortcut": "title_shortcut=false",
    "no-attention": "attention=false",
    "lstm": "cell=lstm",
    "no-noise": "noise=0",
}
# Wang and others' tables 2 to 7, and Fergadis and others' table II, as (AP, F1).
PUBLISHED = {
    "PM cnn": (None, 0.664),
    "PM cnn-capsule": (None, 0.686),
    "PM attention-cnn": (None, 0.707),
    "PM hierarchical-cnn": (None, 0.715),
    "PM capsule": (None, 0.723),
    "PM hrnn": (0.720, 0.695),
    "ACT capsule": (None, 0.618),
    "IAS capsule": (None, 0.782),
}
QUOTED = {
    "PM, BioCreative VI baseline": (None, 0.622),
    "PM, team 421": (0.728, 0.691),
    "PM, team 374": (0.665, 0.692),
    "PM, an ensemble of five networks": (None, 0.710),
    "ACT, team 73, the best": (None, 0.614),
    "ACT, team 89": (None, 0.608),
    "IAS, team 57, the best": (None, 0.780),
    "IAS, team 28": (None, 0.779),
}
# The better model, the other, and the gain in F1 that was published.
CLAIMS = [
    ("cnn-capsule", "cnn", 0.022),
    ("attention-cnn", "cnn", 0.043),
    ("hierarchical-cnn", "cnn", 0.051),
    ("hierarchical-cnn", "attention-cnn", 0.008),
    ("capsule", "hierarchical-cnn", 0.008),
    ("capsule", "cnn", 0.059),
    ("capsule", "hrnn", 0.028),
    *(("hrnn", name, None) for name in ABLATIONS),
]


def plan(preset: str) -> dict[str, list[Run]]:
    """Neither paper left abstracts out, and both had vectors of molecular biology."""
    options = ("--set", "abstract_dropout=0") if preset == "default" else ("--preset", preset)
    options += ("--vectors", str(FIRST_VECTORS))
    rows = {}
    for name in [name for name in PUBLISHED if not name.startswith("IAS")]:
        seeds = SEEDS if name in ("PM hrnn", "PM capsule") else SEEDS[:1]
        rows[name] = [Run(*name.split(), seed, options) for seed in seeds]
    for name, change in ABLATIONS.items():
        rows[f"PM {name}"] = [Run("PM", "hrnn", 0, (*options, "--set", change))]
    return rows


def on_ias(run: Run) -> dict:
    """IAS's relevant training texts are not to be had, so its row is the network trained on ACT."""
    result = pubsift.evaluate(run.path, CORPORA / "bc2ias/test.jsonl.gz")
    return {"ap": result.average_precision, "f1": result.f1}


def claim(better: dict, other: dict) -> list[str]:
    """Compare two networks of one seed, and so of one fold, on the same samples of test papers."""
    labels = test_labels("PM")

    def f1_gain(papers: np.ndarray) -> float:
        after, before = (
            decision_measures(labels[papers], r["kept"][papers]) for r in (better, other)
        )
        return after["f1"] - before["f1"]

    scores = [np.array(run["scores"]) for run in (other, better)]
    gains = [
        (f1_gain(np.arange(len(labels))), *interval(labels, f1_gain)),
        paired_gain(labels, *scores),
    ]
    return ["{:+.3f} ({:+.3f} to {:+.3f})".format(*gain) for gain in gains]


def report(rows: dict[str, list[Run]]) -> None:
    results = {name: [run.figures() for run in runs] for name, runs in rows.items()}
    results["IAS capsule"] = [on_ias(run) for run in rows["ACT capsule"]]

    def published(name: str) -> list[str]:
        return [f"{value:.3f}" if value else "" for value in (PUBLISHED | QUOTED).get(name, (0, 0))]

    table = [
        [
            name,
            len(runs),
            *(spread([run[key] for run in runs]) for key in ("ap", "f1")),
            *published(name),
        ]
        for name, runs in results.items()
    ]
    table += [[f"{name} (quoted)", "", "", "", *published(name)] for name in QUOTED]
    print_table(["row", "seeds", "AP", "F1", "published AP", "published F1"], table)
    print_table(
        ["on PM", "published gain in F1", "our gain in F1", "our gain in AP"],
        [
            [
                f"{a} over {b}",
                f"{gain:+.3f}" if gain else "",
                *claim(results[f"PM {a}"][0], results[f"PM {b}"][0]),
            ]
            for a, b, gain in CLAIMS
        ],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", choices=["default", "paper"], default="default")
    parser.add_argument("--rows", nargs="+", choices=plan("default"), metavar="ROW")
    arguments = parser.parse_args()
    rows = plan(arguments.preset)
    if not arguments.rows:
        report(rows)
    for name in arguments.rows or []:
        for run in rows[name]:
            print(name, "seed {}: AP {ap:.3f}, F1 {f1:.3f}".format(run.seed, **run.figures()))
