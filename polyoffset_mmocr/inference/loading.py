"""Chooses how a model runs: in ONNX Runtime where it can, and otherwise in torch."""

import os
from importlib.util import find_spec
from typing import Any

from ..errors import InputError
from ..machine import has_gpu_driver
from ..paths import BUNDLED, int8_graph, is_bundled
from .network import ModelParts
from .onnx_network import load_onnx


def is_onnx(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and str(source).lower().endswith('.onnx')


def load_parts(model: Any, weights: str | os.PathLike | None, device: str | None) -> ModelParts:
    """Return the parts of whatever ``Predictor`` takes as its model."""
    if hasattr(model, 'parts_for_detection'):
        if weights is not None or device is not None:
            raise InputError('A built detector has its own weights and device: give it alone.')
        return model.parts_for_detection()
    if onnx := next(filter(is_onnx, (model, weights)), None):
        if weights is not None and model not in (None, 'default'):
            raise InputError(f'{onnx} holds both the model and its weights: give it alone.')
        return load_onnx(onnx, device)
    has_graph = weights is None and is_bundled(model)
    if has_graph and _is_cpu(device) and (find_spec('onnxruntime') or not find_spec('torch')):
        return load_onnx(int8_graph(model or 'default'))
    if not find_spec('torch'):
        raise InputError(
            f'Without torch, the model must be {", ".join(BUNDLED)} or an ONNX file, and a bundled '
            'one runs on the CPU. `polyoffset export` writes ONNX files where torch is installed.'
        )
    from ..runtime.loading import load_detector

    return load_detector(model, weights, device).parts_for_detection()


def _is_cpu(device: str | None) -> bool:
    if device is not None:
        return str(device) == 'cpu'
    # Importing torch takes seconds, so it is asked only where there may be a GPU.
    if not (has_gpu_driver() and find_spec('torch')):
        return True
    from ..runtime.hardware import default_device

    return default_device() == 'cpu'
