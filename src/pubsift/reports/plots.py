"""Plots, as SVG images to embed in a page."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pubsift.triage.evaluation import Evaluation

_MODEL, _CUT, _GUIDE = "#1f6fb2", "#c2570c", "#777777"


def precision_recall(result: Evaluation) -> str:
    found = np.cumsum(result.labels)
    axes = _axes("Recall", "Precision")
    precision = found / np.arange(1, len(found) + 1)
    recall, steps = found[result.labels] / found[-1], precision[result.labels]
    label = f"model, AP {result.average_precision:.3f}"
    axes.step([0, *recall], [steps[0], *steps], where="pre", color=_MODEL, label=label)
    axes.axhline(
        result.baseline["precision"], ls="--", color=_GUIDE, label="everything is relevant"
    )
    axes.plot(result.recall, result.precision, "o", color=_CUT, label="cut-off")
    return _image(axes, "lower left" if result.baseline["precision"] > 0.3 else "best")


def recall_by_effort(result: Evaluation) -> str:
    axes = _recall_curve(result.labels.tolist())
    axes.plot(result.kept / result.papers, result.recall, "o", color=_CUT, label="cut-off")
    return _image(axes, "lower right")


def recall_in_replay(labels: Sequence[int], stop: int) -> str:
    axes, recall = _recall_curve(labels), sum(labels[:stop]) / sum(labels)
    axes.plot(stop / len(labels), recall, "o", color=_CUT, label="stopping test")
    return _image(axes, "lower right")


def _recall_curve(labels: Sequence[int]) -> Axes:
    axes = _axes("Share of the papers read", "Recall")
    read = np.linspace(0, 1, len(labels) + 1)
    axes.plot(read, np.cumsum([0, *labels]) / sum(labels), color=_MODEL, label="model")
    perfect = [0, sum(labels) / len(labels), 1]
    axes.plot(perfect, [0, 1, 1], ":", color=_GUIDE, label="perfect order")
    axes.plot([0, 1], [0, 1], "--", color=_GUIDE, label="random order")
    return axes


def calibration(result: Evaluation) -> str:
    axes = _axes("Mean score", "Share that is relevant")
    bins = np.array_split(np.arange(result.papers), min(10, max(2, result.papers // 10)))
    scores = [result.scores[papers].mean() for papers in bins]
    shares = np.array([result.labels[papers].mean() for papers in bins])
    sizes = np.array([len(papers) for papers in bins])
    # Wilson's 95% interval, which stays honest at shares of 0 and 1.
    centre = (shares * sizes + 1.92) / (sizes + 3.84)
    reach = 1.96 * np.sqrt(sizes * shares * (1 - shares) + 0.96) / (sizes + 3.84)
    axes.vlines(scores, centre - reach, centre + reach, color=_MODEL, alpha=0.45)
    axes.plot(scores, shares, "o-", color=_MODEL, markersize=4, label="model")
    axes.plot([0, 1], [0, 1], "--", color=_GUIDE, label="perfect calibration")
    return _image(axes, "upper left")


def history(values: Sequence[float], pruned: Sequence[bool]) -> str:
    axes = _axes("Trial", "Held-out average precision")
    numbers, ap, cut = np.arange(1, len(values) + 1), np.array(values), np.array(pruned)
    best = np.fmax.accumulate(np.where(cut, np.nan, ap))
    axes.step(numbers, best, where="post", color=_CUT, label="best so far")
    axes.plot(numbers[~cut], ap[~cut], "o", color=_MODEL, markersize=4, label="finished")
    if (shown := cut & (ap > 0)).any():
        axes.plot(numbers[shown], ap[shown], "x", color=_GUIDE, label="pruned")
    axes.autoscale()
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return _image(axes, "best")


def shares(by_name: Mapping[str, float]) -> str:
    axes = _axes("Share of the variation in average precision", "")
    axes.barh(list(by_name)[::-1], list(by_name.values())[::-1], color=_MODEL)
    axes.autoscale()
    axes.set_axisbelow(True)
    return _image(axes, None)


def _axes(x: str, y: str) -> Axes:
    axes = Figure(figsize=(4.2, 3.9), layout="constrained").add_subplot()
    axes.set(xlabel=x, ylabel=y, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#ececec")
    return axes


def _image(
    axes: Axes, legend: Literal["lower left", "lower right", "upper left", "best"] | None
) -> str:
    if legend:
        axes.legend(loc=legend, frameon=False, fontsize=9)
    svg, figure = io.BytesIO(), axes.figure
    assert isinstance(figure, Figure)
    with rc_context({"svg.hashsalt": "pubsift"}):  # the same figures give the same bytes
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
