"""An ONNX file as a model: the network as a graph, and its settings as metadata."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..decoding.decoder import Decoder
from ..decoding.layout import LAYOUT_SETTINGS
from ..errors import InputError, needed
from ..machine import usable_threads
from .network import ModelParts
from .sizing import SizeRule

METADATA_KEY = 'polyoffset'
# A graph takes either normalised (1, 3, height, width) RGB, or (1, height, width, 3) BGR bytes.
NORMALISED, BYTES = 'images', 'pixels'


class OnnxNetwork:
    """Runs an ONNX Runtime session. Threads may call it at the same time."""

    def __init__(self, session: Any, mean: Sequence[float], std: Sequence[float]) -> None:
        self._session, self.mean, self._std = session, tuple(mean), std
        self._takes_bytes = session.get_inputs()[0].name == BYTES
        self.on_gpu = session.get_providers()[0] == 'CUDAExecutionProvider'

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        if self._takes_bytes:
            return self._session.run(None, {BYTES: pixels[None]})[0][0]
        (maps,) = self._session.run(None, {NORMALISED: normalise(pixels, self.mean, self._std)})
        if not np.isfinite(maps.sum()):
            raise InputError('The ONNX model is damaged or overflows: its maps are not finite.')
        return maps[0]


def normalise(pixels: np.ndarray, mean: Sequence[float], std: Sequence[float]) -> np.ndarray:
    """Turn 8-bit BGR pixels into a batch of one normalised RGB image."""
    images = np.empty((1, 3, *pixels.shape[:2]), np.float32)
    for channel, plane in enumerate(reversed(cv2.split(pixels))):
        np.subtract(plane, mean[channel], images[0, channel], dtype=np.float32)
        images[0, channel] *= 1 / std[channel]
    return images


def onnx_session(graph: bytes, device: str | None = 'cpu') -> Any:
    runtime = needed('onnxruntime')
    options = runtime.SessionOptions()
    options.intra_op_num_threads = usable_threads()
    options.enable_mem_pattern = False  # it would keep a plan for every image size
    options.add_session_config_entry('session.force_spinning_stop', '1')
    kind, _, index = str(device or '').partition(':')
    has_cuda = 'CUDAExecutionProvider' in runtime.get_available_providers()
    if kind not in ('', 'cpu') and not (kind == 'cuda' and has_cuda):
        raise InputError(
            f'The device {device!r} cannot be used: ONNX files run on cpu, or on cuda with the '
            'package onnxruntime-gpu.'
        )
    providers: list = ['CPUExecutionProvider']
    if kind != 'cpu' and has_cuda:
        providers.insert(0, ('CUDAExecutionProvider', {'device_id': index or 0}))
    session = runtime.InferenceSession(graph, options, providers)
    if kind == 'cuda' and session.get_providers() == providers[1:]:
        raise InputError(f'The device {device!r} cannot be used: ONNX Runtime could not start it.')
    return session


def load_onnx(source: str | os.PathLike | bytes, device: str | None = 'cpu') -> ModelParts:
    """Open a file from ``polyoffset export``. Its settings are data, and choose no code to run."""
    name = 'The graph' if isinstance(source, bytes) else source
    try:
        graph = source if isinstance(source, bytes) else Path(source).expanduser().read_bytes()
        session = onnx_session(graph, device)
        settings = json.loads(session.get_modelmeta().custom_metadata_map[METADATA_KEY])
        given, head = settings['input'], settings['head']
        layout = {key: head[key] for key in LAYOUT_SETTINGS if key in head}
        return ModelParts(
            OnnxNetwork(session, given['mean'], given['std']),
            Decoder(**head['postprocessor'] | layout),
            given['size'] and SizeRule(**given['size']),
            settings.get('two_sizes', False),
        )
    except InputError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no narrower base class
        raise InputError(f'{name}: not a model from "polyoffset export" ({error!r})') from error


def onnx_settings(parts: ModelParts, std: Sequence[float]) -> dict[str, Any]:
    """Return the metadata from which ``load_onnx`` builds these parts again."""
    decoder = parts.decoder.settings()
    layout = {key: decoder.pop(key) for key in LAYOUT_SETTINGS}
    size = parts.size and parts.size.limits()
    return {
        'input': {'mean': parts.network.mean, 'std': std, 'size': size},
        'head': {**layout, 'postprocessor': decoder},
        'two_sizes': parts.two_sizes,
    }
