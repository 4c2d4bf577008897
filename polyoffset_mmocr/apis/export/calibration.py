"""Measures the values that flow through a graph, which set the scales of its int8 form."""

import copy
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from onnx import helper

from ...inference.onnx_network import NORMALISED, onnx_session


class ChannelStatistics(NamedTuple):
    """One value for each channel of a tensor. The range always holds zero."""

    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray


def calibrate(graph: Any, inputs: Iterable[np.ndarray]) -> dict[str, ChannelStatistics]:
    """Return the statistics of every (batch, channels, height, width) tensor, by its name."""
    graph = copy.deepcopy(graph)
    names = [name for node in graph.graph.node for name in node.output if name != 'maps']
    graph.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    session, seen = onnx_session(graph.SerializeToString()), defaultdict(list)
    for images in inputs:
        values = session.run(names, {NORMALISED: images})
        for name, x in zip([NORMALISED, *names], [images, *values], strict=True):
            if np.ndim(x) == 4 and x.dtype == np.float32:
                seen[name].append([reduce(x, (0, 2, 3)) for reduce in (np.min, np.max, np.mean)])
    statistics = {}
    for name, rows in seen.items():
        low, high, mean = np.transpose(rows, (1, 0, 2))
        # One image's extreme would cost all the others their precision.
        low, high = np.quantile(low, 0.1, axis=0), np.quantile(high, 0.9, axis=0)
        statistics[name] = ChannelStatistics(low.clip(max=0), high.clip(min=0), mean.mean(0))
    return statistics
