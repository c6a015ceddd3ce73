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
from pubsift.triage.figures import Figures
from pubsift.triage.metrics import Labels

_MODEL, _OTHER, _CUT, _GUIDE = "#1f6fb2", "#b45fb0", "#c2570c", "#777777"


def precision_recall(result: Evaluation) -> str:
    axes = _axes("Recall", "Precision")
    _precision_curve(axes, result.labels, _MODEL, f"model, AP {result.average_precision:.3f}")
    if result.against and result.other_labels is not None:
        label = f"other model, AP {result.against.average_precision:.3f}"
        _precision_curve(axes, result.other_labels, _OTHER, label)
    axes.axhline(
        result.baseline["precision"], ls="--", color=_GUIDE, label="everything is relevant"
    )
    axes.plot(result.recall, result.precision, "o", color=_CUT, label="cut-off")
    return _image(axes, "lower left" if result.baseline["precision"] > 0.3 else "best")


def _precision_curve(axes: Axes, labels: Labels, colour: str, label: str) -> None:
    found = np.cumsum(labels)
    recall, steps = found[labels] / found[-1], (found / np.arange(1, len(found) + 1))[labels]
    axes.step([0, *recall], [steps[0], *steps], where="pre", color=colour, label=label)


def recall_by_effort(result: Evaluation) -> str:
    axes = _recall_curve(result.labels.tolist())
    if result.other_labels is not None:
        found = np.cumsum([0, *result.other_labels]) / result.relevant
        axes.plot(np.linspace(0, 1, len(found)), found, color=_OTHER, label="other model")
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


def with_intervals(rows: Mapping[str, Figures], measure: str) -> str:
    """Plot one measure of each topic or group, and the other model's if there is one."""
    axes = _axes("", "", size=(5.2, 0.8 + 0.27 * len(rows)))
    others = [figures.against for figures in rows.values()]
    gap = 0.16 if any(others) else 0.0
    sides: list[tuple[str, str, str, float, Sequence[Figures | None]]] = [
        ("model", _MODEL, "o", -gap, list(rows.values())),
        ("other model", _OTHER, "s", gap, others),
    ]
    for label, colour, marker, shift, each in sides:
        points = [
            (place + shift, getattr(figures, measure), *figures.intervals[measure])
            for place, figures in enumerate(each)
            if figures and measure in figures.intervals
        ]
        if points:
            places, values, lows, highs = zip(*points, strict=True)
            axes.hlines(places, lows, highs, color=colour, alpha=0.5)
            axes.plot(values, places, marker, color=colour, markersize=4, label=label)
    names = [name if len(name) <= 36 else f"{name[:33]}..." for name in rows]
    axes.set_yticks(range(len(rows)), names, fontsize=9, parse_math=False)
    axes.set(ylim=(len(rows) - 0.5, -0.5), axisbelow=True)
    if gap:
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, fontsize=9)
    return _image(axes, None)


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


def _axes(x: str, y: str, size: tuple[float, float] = (4.2, 3.9)) -> Axes:
    axes = Figure(figsize=size, layout="constrained").add_subplot()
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
