"""Writes a trained detector as ONNX, or as small weights for sharing."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...errors import InputError, needed
from ...files.inputs import ImageFile, find_images
from ...files.ledger import Ledger
from ...inference.loading import is_onnx
from ...inference.network import ModelParts
from ...inference.onnx_network import onnx_settings
from ...inference.predictor import Predictor
from ...paths import RESULT

_SUFFIXES = ('.onnx', '.safetensors')


def export(
    out: str | os.PathLike,
    int8: Sequence[str | os.PathLike] = (),
    model: Any = None,
    weights: str | os.PathLike | None = None,
    **options: Any,
) -> Path:
    """Write a model in the format that the suffix names.

    ``int8`` lists files, folders or globs of typical images, on which an ONNX file is quantised.
    The file keeps the ``options`` of ``Predictor`` as its defaults.
    """
    path = Path(out).expanduser()
    if path.suffix not in _SUFFIXES:
        raise InputError(f'{out}: the name must end in {" or ".join(_SUFFIXES)}.')
    if int8 and path.suffix != '.onnx':
        raise InputError(f'{out}: only ONNX files can be int8.')
    samples = find_images(int8)
    for given in (model, weights, *(sample.path for sample in samples)):
        if is_onnx(given):
            raise InputError(f'{given} is exported already. Give a config and its weights.')
        if isinstance(given, str | os.PathLike) and _is_input(Path(given).expanduser(), path):
            raise InputError(f'{out} is the input. Choose another name.')
    from ...runtime.loading import load_detector
    from ...runtime.stored_config import describe_model
    from ...runtime.weights import to_safetensors

    detector = load_detector(model, weights, 'cpu')
    rescorer = detector.det_head.postprocessor.rescorer
    if rescorer and rescorer.path and _is_same_file(Path(rescorer.path), path):
        raise InputError(f"{out} is the model's rescorer. Choose another name.")
    detector.without_int8()  # the float network is the one to export, and to compare with
    predictor = Predictor(detector, **options)
    parts = ModelParts(predictor.network, predictor.decoder, predictor.size, predictor.two_sizes)
    if path.suffix == '.onnx':
        data = _to_onnx(detector, parts, options, samples)
    else:
        size = parts.size.limits() if parts.size else None
        header = describe_model(detector.cfg.model, parts.decoder, size, parts.two_sizes)
        data = to_safetensors(detector.state_dict(), header)
    inputs = [given for given in (model, weights) if isinstance(given, str | os.PathLike)]
    ledger = Ledger(path.parent, f'export ({path.name})', inputs)
    for name in ledger.write({path.name: data}, set_aside=True).values():
        print(f'The earlier {path.name} is now {name}.', file=sys.stderr)
    return path


def _is_input(given: Path, out: Path) -> bool:
    return _is_same_file(given / RESULT if given.is_dir() else given, out)


def _is_same_file(first: Path, second: Path) -> bool:
    return os.path.exists(first) and os.path.exists(second) and first.samefile(second)


def _to_onnx(
    detector: Any, parts: ModelParts, options: dict[str, Any], samples: list[ImageFile]
) -> bytes:
    needed('onnx')
    from .graph import trace_graph, with_settings
    from .int8 import MAX_SAMPLES, quantise

    settings = onnx_settings(parts, detector.data_preprocessor.std.flatten().tolist())
    if not samples:
        return with_settings(trace_graph(detector), settings)
    spread = samples[:: -(-len(samples) // MAX_SAMPLES)]
    return with_settings(quantise(detector, options, spread), settings)
