"""Traces a detector into an ONNX graph."""

import io
import json
import warnings
from typing import Any

import torch
from torch import Tensor, nn

from ...errors import needed
from ...inference.onnx_network import METADATA_KEY, NORMALISED
from ...inference.sheets import MULTIPLE
from ...runtime.fast_network import pad_to_multiple
from ...runtime.folding import folded_copy

OPSET = 17


class _Padded(nn.Sequential):
    """Pads inside the graph, so that it takes any size."""

    def forward(self, images: Tensor) -> Tensor:
        return super().forward(pad_to_multiple(images, MULTIPLE))


def trace_graph(detector: Any, pads: bool = True) -> Any:
    """Return the graph from normalised RGB ``images`` to ``maps``, with any batch and size.

    Unless it ``pads``, its input's sides must be multiples of 32.
    """
    onnx = needed('onnx')
    *trunk, head = detector.network()
    network = folded_copy((_Padded if pads else nn.Sequential)(*trunk, head.plain_layers()))
    example, file = torch.zeros(1, 3, 64, 96), io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter('ignore')  # the tracer's, about shapes that become graph nodes
        torch.onnx.export(
            network,
            (example,),
            file,
            input_names=[NORMALISED],
            output_names=['maps'],
            dynamic_axes={
                NORMALISED: {0: 'batch', 2: 'height', 3: 'width'},
                'maps': {0: 'batch', 2: 'map_height', 3: 'map_width'},
            },
            opset_version=OPSET,
            # The tracing exporter is the one that every supported torch has.
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())


def with_settings(graph: Any, settings: dict[str, Any]) -> bytes:
    needed('onnx').helper.set_model_props(graph, {METADATA_KEY: json.dumps(settings)})
    return graph.SerializeToString()
