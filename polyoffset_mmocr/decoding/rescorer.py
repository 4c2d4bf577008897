"""A small network that judges each whole word from the maps in and around it.

The mean text probability says how sure the pixels are. It cannot see that a word is a lone scrap,
part of a longer one, two joined, or thinner than its own offset says.
"""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from ..errors import InputError
from ..geometry.word_frames import WordFrames
from ..paths import BUNDLED, WEIGHTS
from .equations import sigmoid
from .layout import STRIDE
from .perceptron import chances

RESCORER_KEY = 'polyoffset_rescorer'  # in the header of exported weights
# Of the default layout: the deepest text, and the shallowest level's text, border and offset.
_CHANNELS = np.array([0, 2, 5, 8])[:, None, None]
_END = np.linspace(-0.5, 0.5, 5)
_ALONG = np.r_[[-0.5] * 5, np.linspace(-0.25, 0.25, 4), [0.5] * 5]
_BEYOND = np.r_[_END, [0] * 4, _END]
_ACROSS = np.array([-0.75, -0.45, -0.22, 0, 0.22, 0.45, 0.75])
PATCH = len(_CHANNELS), len(_ACROSS), len(_ALONG)
FEATURES = int(np.prod(PATCH)) + 4


def describe(maps: np.ndarray, polygons: Sequence[np.ndarray], scores: np.ndarray) -> np.ndarray:
    """Return (words, FEATURES): a flat ``PATCH`` of the maps, then shape, size, tilt and score.

    The polygons are (m, 2), in input pixels.
    """
    frames = WordFrames.around(polygons)
    points = frames.grid(_ALONG, _BEYOND, _ACROSS)[:, None] / STRIDE
    y = points.imag.clip(0, maps.shape[1] - 1).astype(np.intp)
    x = points.real.clip(0, maps.shape[2] - 1).astype(np.intp)
    patches = maps[_CHANNELS, y, x].astype(np.float32)
    patches[:, :3] = sigmoid(patches[:, :3])
    # A/L is about a third of the height. The offset map means something only on text.
    excess = patches[:, 3] - np.log(frames.short_side / 3)[:, None, None]
    patches[:, 3] = excess.clip(-1, 1) * patches[:, 1]
    facts = (
        np.log(frames.length / frames.height),
        np.log(frames.height / 30),
        frames.direction.real,
        5 * scores - 4,
    )
    return np.hstack([patches.reshape(len(patches), -1), np.transpose(facts)], dtype=np.float32)


class Rescorer:
    """Averages each word's score with the learnt chance that it matches a true word.

    Args:
        source: A bundled model's name, a file from ``tools/fit_rescorer.py``, exported weights
            that carry one, or its arrays:
            ``weight0``, ``bias0``, ``weight1`` and so on, of layers with a ReLU between them.
    """

    def __init__(self, source: str | os.PathLike | Mapping[str, Any]) -> None:
        self.path = None if isinstance(source, Mapping) else _path(source)
        try:
            arrays = source if isinstance(source, Mapping) else _read(str(self.path))
            self.arrays = {name: np.asarray(array, np.float32) for name, array in arrays.items()}
            (_,) = self.chances(np.zeros((1, FEATURES), np.float32))
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            name = 'The arrays' if isinstance(source, Mapping) else source
            raise InputError(f'{name}: not a rescorer ({error})') from error

    def chances(self, features: np.ndarray) -> np.ndarray:
        return chances(self.arrays, features)

    def __call__(
        self, maps: np.ndarray, polygons: Sequence[np.ndarray], scores: np.ndarray
    ) -> np.ndarray:
        return (scores + self.chances(describe(maps, polygons, scores))) / 2

    @staticmethod
    def least_score(score_thr: float) -> float:
        """Return the score below which no word can be raised to the threshold."""
        return 2 * score_thr - 1


def _read(path: str) -> Mapping[str, Any]:
    with safe_open(path, 'np') as file:
        header = file.metadata() or {}
    return dict(json.loads(header[RESCORER_KEY])) if RESCORER_KEY in header else load_file(path)


def _path(source: str | os.PathLike) -> str:
    bundled = WEIGHTS / f'{source}_rescorer.safetensors'
    return str(bundled) if source in BUNDLED else os.path.expanduser(source)
