"""The ONNX form of a detector: the network as a graph, and its settings as metadata."""

import dataclasses
import importlib
import io
import json
import warnings
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ..errors import InputError
from ..models.detector import PolyOffset
from ..models.folding import folded_copy
from ..models.runtime import pad_to_multiple

METADATA_KEY = 'polyoffset'
OPSET = 17
MULTIPLE = 32
# The head's options that only shape its layers or its training.
_NOT_FOR_DECODING = ('type', '_scope_', 'in_channels', 'channels', 'module_loss', 'init_cfg')


class _Padded(nn.Module):
    """Pads inside the graph, so that it takes any size."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Tensor) -> Tensor:
        return self.network(pad_to_multiple(images, MULTIPLE))


def to_onnx(detector: PolyOffset) -> bytes:
    """Return the graph from normalised RGB ``images`` to ``maps``, with dynamic batch and size."""
    onnx = _import('onnx')
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter('ignore')  # the tracer's, about shapes that become graph nodes
        example = torch.zeros(1, 3, 70, 100)
        network = _Padded(folded_copy(detector.network())).eval()
        torch.onnx.export(
            # Freezing turns the head's padded kernel into a constant, whose shape ONNX needs.
            torch.jit.freeze(torch.jit.trace(network, example, check_trace=False)),
            (example,),
            file,
            input_names=['images'],
            output_names=['maps'],
            dynamic_axes={
                'images': {0: 'batch', 2: 'height', 3: 'width'},
                'maps': {0: 'batch', 2: 'map_height', 3: 'map_width'},
            },
            opset_version=OPSET,
            # The tracing exporter is the one that every supported torch has.
            **({'dynamo': False} if torch.__version__ >= '2.5' else {}),
        )
    graph = onnx.load_from_string(file.getvalue())
    onnx.helper.set_model_props(graph, {METADATA_KEY: json.dumps(_settings(detector))})
    return graph.SerializeToString()


def load_onnx(path: str, device: torch.device) -> PolyOffset:
    """Return a detector whose network is ONNX Runtime, with the usual resizing and decoder."""
    runtime = _import('onnxruntime')
    options = runtime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.enable_mem_pattern = False  # it would keep a plan for every image size
    options.add_session_config_entry('session.force_spinning_stop', '1')
    providers: list = ['CPUExecutionProvider']
    if device.type == 'cuda' and 'CUDAExecutionProvider' in runtime.get_available_providers():
        providers.insert(0, ('CUDAExecutionProvider', {'device_id': device.index or 0}))
    try:
        session = runtime.InferenceSession(Path(path).read_bytes(), options, providers)
        text = session.get_modelmeta().custom_metadata_map[METADATA_KEY]
        settings = json.loads(text, object_hook=_plain_values)
        detector = PolyOffset(
            backbone=dict(type=nn.Identity),
            det_head=dict(settings['head'], type='PolyOffsetHead', in_channels=1),
            data_preprocessor=dict(settings['input'], type='PolyOffsetDataPreprocessor'),
            two_sizes=settings.get('two_sizes', False),
        )
    except Exception as error:  # ONNX Runtime's errors share no narrower base class
        raise InputError(f'{path}: not a model from "polyoffset export" ({error!r})') from error

    def network(images: Tensor) -> Tensor:
        return torch.from_numpy(session.run(None, {'images': images.contiguous().numpy()})[0])

    detector.network_override = network
    return detector


def _settings(detector: PolyOffset) -> dict:
    preprocessor, decoder = detector.data_preprocessor, detector.det_head.postprocessor
    head = detector.cfg.model.det_head.to_dict()
    head = {key: value for key, value in head.items() if key not in _NOT_FOR_DECODING}
    options = {**(head.get('postprocessor') or {})}
    if options.pop('type', 'PolyOffsetPostprocessor') != 'PolyOffsetPostprocessor':
        raise InputError('Only a model with a PolyOffsetPostprocessor can be exported to ONNX.')
    options.pop('_scope_', None)
    options.update(text_repr_type=decoder.text_repr_type, score_thr=decoder.score_thr)
    if decoder.rescorer:
        options['rescorer'] = {name: x.tolist() for name, x in decoder.rescorer.arrays.items()}
    limits = dataclasses.asdict(preprocessor.size)
    return {
        'input': {
            'mean': preprocessor.mean.flatten().tolist(),
            'std': preprocessor.std.flatten().tolist(),
            'size': {name: min(limit, 1e9) for name, limit in limits.items()},  # JSON has no inf
        },
        'head': {**head, 'alphas': detector.det_head.layout.alphas, 'postprocessor': options},
        'two_sizes': detector.two_sizes,
    }


def _plain_values(mapping: dict) -> dict:
    """Keep a file from choosing what is built: a registry imports and calls any ``type``."""
    if {'type', '_scope_'} & set(mapping):
        raise ValueError('its settings name a class')
    return mapping


def _import(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise InputError(f'ONNX needs one more package. Run: pip install {name}') from error
