"""Quantises a detector to int8 for CPUs, and checks that it still finds the same words."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ...decoding.text import Text
from ...errors import InputError
from ...evaluation import Sample, Scorer
from ...files.inputs import AnyImage
from ...inference.network import Network
from ...inference.onnx_network import OnnxNetwork, normalise, onnx_session
from ...inference.predictor import Predictor
from .calibration import calibrate
from .graph import trace_graph
from .integer_graph import to_integer_graph

MAX_SAMPLES = 32
MIN_AGREEMENT = 0.8
_SIDE = 768  # calibration holds every tensor of a pass, so it takes the middle of larger inputs


class _Recording:
    """A network that keeps a part of each input."""

    def __init__(self, network: Network) -> None:
        self._network, self.mean, self.on_gpu = network, network.mean, network.on_gpu
        self.inputs: list[np.ndarray] = []

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        top, left = (max(side - _SIDE, 0) // 2 for side in pixels.shape[:2])
        self.inputs.append(pixels[top : top + _SIDE, left : left + _SIDE].copy())
        return self._network(pixels)


def quantise(
    detector: Any, options: dict[str, Any], images: Sequence[AnyImage], takes_bytes: bool = False
) -> Any:
    """Return the int8 graph, with its scales taken from what the network sees of the images.

    Some networks do not survive rounding. One that no longer finds the same words is refused.
    """
    predictor = Predictor(detector, **options)
    predictor.network = recording = _Recording(predictor.network)
    expected = predictor(list(images))
    if not any(words.polygons for words in expected):
        raise InputError('The model finds no text in the images for int8. Give some that have it.')
    mean, std = recording.mean, detector.data_preprocessor.std.flatten().tolist()
    graph = trace_graph(detector, pads=not takes_bytes)
    statistics = calibrate(graph, (normalise(pixels, mean, std) for pixels in recording.inputs))
    graph = to_integer_graph(graph, statistics, (mean, std) if takes_bytes else None)
    predictor.network = OnnxNetwork(onnx_session(graph.SerializeToString()), mean, std)
    if (agreement := _agreement(expected, predictor(list(images)))) < MIN_AGREEMENT:
        raise InputError(
            f"In int8 this model's words agree with its own to an F of only {agreement:.2f}, "
            f'where {MIN_AGREEMENT} is needed. Export it without int8.'
        )
    return graph


def _agreement(expected: Iterable[Text], found: Iterable[Text]) -> float:
    samples = [
        Sample(truth.polygons, [False] * len(truth.polygons), words.polygons, words.scores)
        for truth, words in zip(expected, found, strict=True)
    ]
    return Scorer(samples).score().hmean
