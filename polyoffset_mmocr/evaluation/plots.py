"""Plots of scores."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .scorer import Score


def _axes(title: str, x: str, y: str) -> Axes:
    axes = Figure(figsize=(6.4, 5.2), layout='constrained').subplots()
    axes.set(title=title, xlabel=x, ylabel=y)
    axes.grid(alpha=0.2)
    return axes


def _png(axes: Axes) -> bytes:
    axes.figure.savefig(stream := io.BytesIO(), format='png', dpi=120)
    return stream.getvalue()


def plot_precision_recall(sweep: Sequence[Score], reported: Score, title: str) -> bytes:
    """Return a PNG of a sweep of thresholds over lines of equal F, with the reported score."""
    axes = _axes(title, 'Recall', 'Precision')
    recall, precision = np.meshgrid(*[np.linspace(0.01, 1.02, 200)] * 2)
    hmean = 2 * precision * recall / (precision + recall)
    lines = axes.contour(
        recall, precision, hmean, np.arange(2, 10) / 10, colors='0.8', linewidths=0.7
    )
    axes.clabel(lines, fmt='F %.1f', fontsize=8, colors='0.5')
    sweep = [score for score in sweep if score.recall > 0]
    axes.plot([score.recall for score in sweep], [score.precision for score in sweep])
    kept = 'every detection' if reported.score_thr is None else f'threshold {reported.score_thr:g}'
    axes.plot(reported.recall, reported.precision, 'o', label=f'F {reported.hmean:.3f}, {kept}')
    axes.set(xlim=(0, 1.02), ylim=(0, 1.02))
    axes.legend(loc='lower left')
    return _png(axes)


def plot_progress(curves: Mapping[str, Sequence[tuple[float, float]]], title: str) -> bytes:
    """Return a PNG of each model's F against its minutes of training."""
    axes = _axes(title, 'Training time (minutes)', 'F')
    lines = [axes.plot(*zip(*points, strict=True), 'o-')[0] for points in curves.values()]
    axes.set(xlim=(0, None), ylim=(0, 1))
    for text in axes.legend(lines, list(curves), fontsize=8).get_texts():
        text.set_parse_math(False)
    return _png(axes)
