"""Learning curves on PM, from nothing and from `ppi`. It resumes, and draws docs/transfer.png."""

import argparse
import json

import numpy as np
from corpora import ROOT, TEST, TRAIN, WORK
from matplotlib.figure import Figure
from runs import print_table, spread

import pubsift
from pubsift.triage.metrics import average_precision

DRAWS = 5
PAPERS, TEST_PAPERS = pubsift.read(TRAIN["PM"]), pubsift.read(TEST["PM"])
CURVE = (20, 50, 100, 300, 1000, len(PAPERS))
SIZES = {"linear": CURVE, "auto": (100,)}
PPI = pubsift.load("ppi")


def measure(model: str, start: str, size: int, draw: int) -> dict[str, float]:
    path = WORK / "transfer" / f"{model}_{start}_{size}_{draw}.json"
    if not path.exists():
        shuffled = [PAPERS[i] for i in np.random.default_rng(draw).permutation(len(PAPERS))]
        trained = pubsift.train(
            shuffled[:size],
            model=model,
            start_from=PPI if start == "ppi" else None,
            seed=draw,
        )
        others = [paper for paper in shuffled[size:] if not PPI.triage.has_seen(paper)][:600]
        figures = {
            name: average_precision(np.array([p.label == 1 for p in own]), trained.score(own))
            for name, own in {"test": TEST_PAPERS, "held out": others}.items()
            if own
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(figures))
    return json.loads(path.read_text())


def runs(model: str, start: str, size: int, where: str = "test") -> list[float]:
    """All papers can be drawn in only one way."""
    draws = [measure(model, start, size, d) for d in range(DRAWS if size < len(PAPERS) else 1)]
    return [figures[where] for figures in draws if where in figures]


def draw_curves() -> None:
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    for axes, where in zip(figure.subplots(1, 2), ("test", "held out"), strict=True):
        sizes = CURVE if where == "test" else CURVE[:-1]
        for start, colour in (("nothing", "#777777"), ("ppi", "#1f6fb2")):
            values = [runs("linear", start, size, where) for size in sizes]
            mean, deviation = (np.array(list(map(f, values))) for f in (np.mean, np.std))
            axes.plot(sizes, mean, "-o", color=colour, ms=4, label=f"linear, from {start}")
            axes.fill_between(sizes, mean - deviation, mean + deviation, fc=colour, alpha=0.15)
        axes.set(xscale="log", xlabel="labels", ylabel="average precision")
        axes.set_title("PM's test set" if where == "test" else "Other papers of PM's training set")
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.minorticks_off()
        axes.legend(frameon=False)
    figure.savefig(ROOT / "docs" / "transfer.png", dpi=100)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", nargs="+", choices=SIZES, default=list(SIZES))
    models, rows = parser.parse_args().model, []
    for model in models:
        for size in SIZES[model]:
            rows.append([f"`{model}`", f"{size:,}"])
            for where in ("test", "held out"):
                before, after = (runs(model, start, size, where) for start in ("nothing", "ppi"))
                gain = spread(np.subtract(after, before)) if after else ""
                rows[-1] += [f"{np.mean(before):.3f}" if before else "", gain]
    print_table(["model", "labels", "test AP", "gain from `ppi`", "held-out AP", "gain"], rows)
    if "linear" in models:
        draw_curves()
