"""A small convolutional network of plain arrays, which runs along strips of words.

Strips are laid end to end in a ribbon of (columns, rows, channels). For each ``STEP`` columns it
gives two logits: that a space is there, and that the marks there are legible text.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import as_strided

from ..geometry.strips import STEP

RIBBON = 2048  # columns that are run at once, and stay in the cache


class Layer(NamedTuple):
    """A convolution. Pairs are columns and rows."""

    channels: int
    kernel: tuple[int, int]
    stride: tuple[int, int] = (1, 1)
    padding: tuple[int, int] = (0, 0)
    dilation: int = 1
    is_residual: bool = False


def _along(channels: int, *reaches: int) -> list[Layer]:
    return [Layer(channels, (3, 1), (1, 1), (reach, 0), reach, True) for reach in reaches]


LAST = Layer(2, (1, 1))  # the only layer with no ReLU
NETWORKS = dict(
    pages=(
        Layer(16, (4, 4), (2, 2), (1, 1)),
        Layer(32, (4, 4), (2, 2), (1, 1)),
        Layer(48, (3, 4), (1, 2), (1, 1)),
        Layer(80, (1, 3)),
        *_along(80, 1, 2, 4, 8),
        LAST,
    ),
    signs=(
        Layer(16, (4, 4), (2, 2), (1, 1)),
        Layer(48, (4, 4), (2, 2), (1, 1)),
        Layer(48, (3, 3), (1, 1), (1, 1), is_residual=True),
        Layer(96, (3, 4), (1, 2), (1, 1)),
        Layer(144, (1, 3)),
        *_along(144, 1, 1, 2, 4, 8),
        LAST,
    ),
)


def standardise(pixels: np.ndarray) -> np.ndarray:
    """Turn a strip's (rows, columns, 3) bytes into its part of a ribbon, of even contrast."""
    mean, deviation = cv2.meanStdDev(pixels)
    gain = 1 / (np.sqrt(np.mean(deviation**2)) + 4)
    colours = np.hstack([np.eye(3), -mean]) * gain
    return cv2.transform(cv2.transpose(pixels).astype(np.float32), colours)


def _convolve(x: np.ndarray, layer: Layer, weight: np.ndarray, bias: np.ndarray) -> np.ndarray:
    (wide, tall), (across, down), (left, top) = layer.kernel, layer.stride, layer.padding
    padded = np.zeros((len(x) + 2 * left, x.shape[1] + 2 * top, x.shape[2]), np.float32)
    padded[left : left + len(x), top : top + x.shape[1]] = x
    shape = len(x) // across, (padded.shape[1] - tall) // down + 1
    column, row, item = padded.strides
    strides = column * across, row * down, column * layer.dilation, item
    windows = as_strided(padded, (*shape, wide, tall * x.shape[2]), strides, writeable=False)
    # Not NumPy's product, which would wake BLAS's threads beside the detector's.
    y = cv2.gemm(windows.copy().reshape(-1, len(weight)), weight, 1, np.empty(0), 0)
    y += bias
    return y.reshape(*shape, -1)


def _run(layers: Sequence[Layer], arrays: Mapping[str, np.ndarray], x: np.ndarray) -> np.ndarray:
    for number, layer in enumerate(layers):
        y = _convolve(x, layer, arrays[f'weight{number}'], arrays[f'bias{number}'])
        if layer is not LAST:
            np.maximum(y, 0, out=y)
        x = x + y if layer.is_residual else y
    return x[:, 0]


def strip_logits(
    kind: str, arrays: Mapping[str, np.ndarray], strips: Sequence[np.ndarray]
) -> list[np.ndarray]:
    """Return (columns / STEP, 2) logits for each strip, as ``standardise`` gives it."""
    ends = np.cumsum([len(strip) for strip in strips])
    logits = []
    for own in np.split(np.arange(len(strips)), np.flatnonzero(np.diff(ends // RIBBON)) + 1):
        ribbon = np.concatenate([strips[x] for x in own])
        logits.append(_run(NETWORKS[kind], arrays, ribbon))
    return np.split(np.concatenate(logits), ends[:-1] // STEP)
