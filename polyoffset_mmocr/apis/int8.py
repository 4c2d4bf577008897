"""Quantises the ONNX form of a detector to int8, for CPUs."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..datasets.images import open_image
from ..errors import InputError
from ..evaluation import Sample, Scorer
from ..models.detector import PolyOffset
from ..models.postprocessor import Detections
from .inputs import Source
from .onnx_model import load_onnx, to_onnx
from .stream import Detection, detect_each

MAX_IMAGES = 32
MIN_AGREEMENT = 0.8
_OPERATORS = ['Conv', 'Add', 'Relu', 'MaxPool', 'Resize', 'Concat']


class _Inputs:
    """Gives ONNX Runtime's calibration the network's input for one image at a time."""

    def __init__(self, detector: PolyOffset, sources: Sequence[Source]) -> None:
        self._preprocessor, self._sources = detector.data_preprocessor, iter(sources)

    def get_next(self) -> dict[str, np.ndarray] | None:
        source = next(self._sources, None)
        if source is None:
            return None
        with open_image(source.path, source.page) as stored:
            image = stored.decode()
        resized, _ = self._preprocessor.prepare(self._preprocessor.stage(image))
        return {'images': resized[None].contiguous().numpy()}


def to_int8_onnx(detector: PolyOffset, sources: Sequence[Source]) -> bytes:
    """Return the graph of ``to_onnx`` in int8, with its ranges taken from some of the images.

    Some networks do not survive rounding. One that no longer finds the same words is refused.
    """
    sources = sources[:: -(-len(sources) // MAX_IMAGES)]
    expected = _words(detector, sources)
    if not any(polygons for polygons, _ in expected):
        raise InputError('The model finds no text in the images for int8. Give some that have it.')
    graph = to_onnx(detector)
    from onnxruntime import quantization

    with tempfile.TemporaryDirectory() as scratch:
        plain, prepared, int8 = (Path(scratch, f'{name}.onnx') for name in 'abc')
        plain.write_bytes(graph)
        quantization.quant_pre_process(plain, prepared, skip_symbolic_shape=True)
        quantization.quantize_static(
            prepared,
            int8,
            _Inputs(detector, sources),
            op_types_to_quantize=_OPERATORS,
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
            reduce_range=True,  # with all 8 bits, sums overflow on CPUs that lack VNNI
        )
        found = _words(load_onnx(str(int8), detector.data_preprocessor.device), sources)
        graph = int8.read_bytes()
    samples = [
        Sample(truth, [False] * len(truth), *words)
        for (truth, _), words in zip(expected, found, strict=True)
    ]
    if (agreement := Scorer(samples).score().hmean) < MIN_AGREEMENT:
        raise InputError(
            f"In int8 this model's words agree with its own to an F of only {agreement:.2f}, "
            f'where {MIN_AGREEMENT} is needed. Export it without int8.'
        )
    return graph


def _words(detector: PolyOffset, sources: Sequence[Source]) -> list[Detections]:
    def without_pixels(_: int, found: Detection) -> Detections:
        return found.polygons, found.scores

    words = []
    for result in detect_each(detector, sources, without_pixels):
        if isinstance(result, InputError):
            raise result
        words.append(result)
    return words
