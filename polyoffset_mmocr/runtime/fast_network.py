"""Runs a trained network as fast as its device allows."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .folding import folded_copy
from .hardware import inference_dtype, no_autocast, tune_for_cpu

MAX_GRAPHS = 32
MAX_GRAPH_PIXELS = 2048 * 2048  # past this, launching the kernels is no part of the time


class _Graph(NamedTuple):
    graph: torch.cuda.CUDAGraph
    input: Tensor
    output: Tensor


def pad_to_multiple(image: Tensor, multiple: int) -> Tensor:
    """Pad a batch of normalised images with zeros at the right and bottom."""
    # No remainder of a negative number, whose sign differs between Python and ONNX.
    down, right = (multiple - 1 - (side + multiple - 1) % multiple for side in image.shape[2:])
    return F.pad(image, (0, right, 0, down))


@contextlib.contextmanager
def _no_autotuning() -> Iterator[None]:
    """Keep cuDNN from timing its algorithms, which takes seconds for every new image size."""
    before, torch.backends.cudnn.benchmark = torch.backends.cudnn.benchmark, False
    try:
        yield
    finally:
        torch.backends.cudnn.benchmark = before


class FastNetwork:
    """A frozen copy of a network: BN folded, channels last, in half precision where that is fast.

    On a GPU, sizes are rounded up to few shapes, and a shape that recurs becomes a CUDA graph.
    The maps that a call returns hold until the next call.
    """

    def __init__(self, network: nn.Module, dtype: torch.dtype | None = None) -> None:
        self.device = next(network.parameters()).device
        self.dtype = dtype or inference_dtype(self.device)
        if self.device.type == 'cpu':
            tune_for_cpu()
        self.multiple = 64 if self.device.type == 'cuda' else 32
        with no_autocast(self.device), _no_autotuning():
            self.network = folded_copy(network).to(self.dtype, memory_format=torch.channels_last)
        self._graphs: dict[tuple[int, int], _Graph] = {}
        self._seen: Counter = Counter()

    def __call__(self, image: Tensor) -> Tensor:
        height, width = image.shape[2:]
        shape = height + -height % self.multiple, width + -width % self.multiple
        graph = self._graphs.get(shape)
        if graph is None:
            padded = torch.empty(
                (1, 3, *shape),
                dtype=self.dtype,
                device=self.device,
                memory_format=torch.channels_last,
            )
        else:
            padded = graph.input
        padded.zero_()[:, :, :height, :width] = image
        if graph is None:
            self._seen[shape] += 1
            with no_autocast(self.device), _no_autotuning():
                if not self._worth_a_graph(shape):
                    return self.network(padded)
                graph = self._graphs[shape] = self._capture(padded)
        graph.graph.replay()
        return graph.output

    def _worth_a_graph(self, shape: tuple[int, int]) -> bool:
        return (
            self.device.type == 'cuda'
            and self._seen[shape] > 2
            and len(self._graphs) < MAX_GRAPHS
            and shape[0] * shape[1] <= MAX_GRAPH_PIXELS
        )

    def _capture(self, static: Tensor) -> _Graph:
        graph = torch.cuda.CUDAGraph()
        # Graphs never run at once, so they share their working memory.
        pool = next(iter(self._graphs.values())).graph.pool() if self._graphs else None
        main, side = torch.cuda.current_stream(self.device), torch.cuda.Stream(self.device)
        side.wait_stream(main)
        # Not torch.cuda.graph, which may collect all of Python's garbage first.
        with torch.cuda.stream(side):
            self.network(static)
            side.synchronize()
            graph.capture_begin(pool=pool, capture_error_mode='thread_local')
            try:
                output = self.network(static)
            finally:
                graph.capture_end()
        main.wait_stream(side)
        return _Graph(graph, static, output)
