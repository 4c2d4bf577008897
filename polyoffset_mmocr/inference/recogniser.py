"""RapidOCR's recogniser, run from the ONNX file in its package."""

from collections.abc import Callable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ..errors import InputError
from .onnx_network import onnx_session

HEIGHT = 48
LEAST_WIDTH = 64
BATCH_WIDTH = 600  # the most pixels of width in one batch, which then stays in the cache
RIVALS, LEAST_CHANCE = 10, 1e-4  # which characters are kept as possible at a step


class Recognition(NamedTuple):
    text: str
    score: float
    places: Sequence[float] = ()  # of each character, as a share of the crop's width
    spaces: Sequence[float] = ()  # the chance of a space after each character
    # At each step along the crop, the chance of each possible character. '' is CTC's blank.
    steps: Sequence[Mapping[str, float]] = ()
    starts: Sequence[int] = ()  # the step of each character


Recogniser = Callable[[Sequence[np.ndarray]], list[Recognition]]


class RapidRecogniser:
    """Reads straightened BGR crops. Threads may share one."""

    reads_lines = True  # it takes whole lines too, and gives the characters' places

    def __init__(self, device: str | None = None) -> None:
        spec = find_spec('rapidocr')
        files = (
            sorted(Path(spec.origin).parent.glob('models/*_rec_*.onnx'))
            if spec and spec.origin
            else []
        )
        if not files:
            raise InputError(
                "Reading needs a recogniser. Install the extra [read], or name MMOCR's with --rec."
            )
        if not find_spec('wordfreq'):
            raise InputError('Reading needs word lists. Run: pip install wordfreq')
        self._session = onnx_session(files[-1].read_bytes(), device if device == 'cpu' else None)
        characters = self._session.get_modelmeta().custom_metadata_map['character']
        self._characters = np.array(['', *characters.splitlines(), ' '], object)

    def __call__(self, crops: Sequence[np.ndarray]) -> list[Recognition]:
        widths = [max(round(crop.shape[1] * HEIGHT / crop.shape[0]), 1) for crop in crops]
        waiting = sorted(range(len(crops)), key=widths.__getitem__)
        readings: dict[int, Recognition] = {}
        while waiting:  # from the widest, in batches of like widths
            width = max(widths[waiting[-1]], LEAST_WIDTH)
            batch = [waiting.pop() for _ in range(min(max(BATCH_WIDTH // width, 1), len(waiting)))]
            pixels = np.zeros((len(batch), 3, HEIGHT, width + 8), np.float32)
            for row, index in zip(pixels, batch, strict=True):
                resized = cv2.resize(crops[index], (widths[index], HEIGHT))
                row[:, :, : widths[index]] = resized.transpose(2, 0, 1) / np.float32(127.5) - 1
            (chances,) = self._session.run(None, {self._session.get_inputs()[0].name: pixels})
            for index, own in zip(batch, chances, strict=True):
                readings[index] = self._best_path(own, pixels.shape[3] / widths[index])
        return [readings[index] for index in range(len(crops))]

    def _best_path(self, chances: np.ndarray, padded_width: float) -> Recognition:
        """Take the likeliest class at each step, and drop repeats and blanks."""
        classes = chances.argmax(1)
        steps = np.flatnonzero((classes != 0) & (np.diff(classes, prepend=0) != 0))
        text = ''.join(self._characters[classes[steps]])
        score = float(chances[steps, classes[steps]].mean()) if text.strip() else 0.0
        places = ((steps + 0.5) / len(chances) * padded_width).tolist()
        spaces = np.maximum.reduceat(chances[:, -1], steps).tolist()
        possible = list(map(self._possible, chances))
        return Recognition(text, score, places, spaces, possible, steps.tolist())

    def _possible(self, chances: np.ndarray) -> dict[str, float]:
        classes = np.flatnonzero(chances > LEAST_CHANCE)
        classes = classes[np.argsort(-chances[classes])[:RIVALS]]
        return dict(zip(self._characters[classes], chances[classes].tolist(), strict=True))
