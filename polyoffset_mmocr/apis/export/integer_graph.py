"""Rewrites a float graph in ONNX Runtime's int8 operators, with the channels last throughout.

ONNX Runtime's own quantiser leaves a third of the time in resizing, transposing and a first
convolution of three channels, and gives all the maps one scale, which is too coarse for offsets.
An operator that has no rule here stays in float.
"""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from ...inference.onnx_network import BYTES, NORMALISED
from .calibration import ChannelStatistics

LARGEST_WEIGHT = 63  # with all 8 bits, sums overflow on CPUs that lack VNNI
_RUNTIME = 'com.microsoft'
_GREY = 114
_TO_LAST, _TO_FIRST = [0, 2, 3, 1], [0, 3, 1, 2]


class _Bytes(NamedTuple):
    """A (batch, height, width, channels) tensor that stands for (bytes - zero) * scale."""

    name: str
    scale: np.ndarray  # for each channel
    zero: int


def to_integer_graph(
    model: Any,
    statistics: dict[str, ChannelStatistics],
    normalisation: tuple[Sequence[float], Sequence[float]] | None = None,
) -> Any:
    """Return the int8 form. Given the RGB mean and deviation, it takes an image's BGR bytes."""
    rewriter = _Rewriter(model.graph, statistics, normalisation)
    for node in model.graph.node:
        rewriter.rewrite(node)
    rewriter.need_float('maps')
    inputs = model.graph.input
    if normalisation:
        shape = ['batch', 'height', 'width', 3]
        inputs = [helper.make_tensor_value_info(BYTES, TensorProto.UINT8, shape)]
    used = {name for node in rewriter.nodes for name in node.input}
    constants = [numpy_helper.from_array(x, k) for k, x in rewriter.constants.items() if k in used]
    graph = helper.make_graph(rewriter.nodes, 'int8', inputs, model.graph.output, constants)
    opsets = [*model.opset_import, helper.make_opsetid(_RUNTIME, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=model.ir_version)


def _attributes(node: Any) -> dict[str, Any]:
    return {x.name: helper.get_attribute_value(x) for x in node.attribute}


def _group_columns(weight: np.ndarray, pad: int) -> tuple[np.ndarray, tuple[int, int]]:
    """Turn a kernel of stride 2 into one from groups of 4 pixels to pairs, with its padding.

    Both groupings are free reshapes, and 12 channels get the fast kernels, which 3 do not.
    """
    outputs, inputs, rows, columns = weight.shape
    before, after = -(-pad // 4), (columns - pad + 1) // 4
    wide = np.zeros((2, outputs, inputs, rows, 4 * (before + 1 + after)), weight.dtype)
    for pixel, start in enumerate(4 * before - pad + np.array([0, 2])):
        wide[pixel, ..., start : start + columns] = weight
    wide = wide.reshape(2 * outputs, inputs, rows, -1, 4).transpose(0, 4, 1, 2, 3)
    return wide.reshape(2 * outputs, 4 * inputs, rows, -1), (before, after)


class _Rewriter:
    def __init__(self, graph: Any, statistics: dict, normalisation: Any) -> None:
        self.statistics, self.normalisation = statistics, normalisation
        self.constants = {x.name: numpy_helper.to_array(x) for x in graph.initializer}
        self.nodes: list[Any] = []
        self._bytes: dict[str, _Bytes] = {}
        self._floats = {NORMALISED}
        self._readers = defaultdict(list)
        self._numbers = itertools.count()
        for node in graph.node:
            for name in node.input:
                self._readers[name].append(node)

    def rewrite(self, node: Any) -> None:
        output = node.output[0]
        if output in self._bytes or output in self._floats:  # joined to the node before
            return
        if node.op_type == 'Constant':
            self.constants[output] = numpy_helper.to_array(node.attribute[0].t)
        elif node.op_type == 'Identity' and node.input[0] in self.constants:
            self.constants[output] = self.constants[node.input[0]]
        elif not getattr(self, f'_rewrite_{node.op_type.lower()}', lambda _: False)(node):
            for name in node.input:
                self.need_float(name)
            self.nodes.append(node)
            self._floats.update(node.output)

    def need_float(self, name: str) -> None:
        if name in self._bytes and name not in self._floats:
            x = self._bytes[name]
            planes = self._add('Transpose', x.name, perm=_TO_FIRST)
            zero = np.full(len(x.scale), x.zero, np.uint8)
            self._add('DequantizeLinear', planes, np.float32(x.scale), zero, output=name, axis=1)
            self._floats.add(name)

    def _need_bytes(self, name: str) -> _Bytes:
        if name not in self._bytes:
            scale, zero = self._scale_for(name, by_channel=False)
            planes = self._add('QuantizeLinear', name, np.float32(scale[0]), np.uint8(zero))
            self._bytes[name] = _Bytes(self._add('Transpose', planes, perm=_TO_LAST), scale, zero)
        return self._bytes[name]

    def _add(self, operator: str, *inputs: Any, output: str = '', **attributes: Any) -> str:
        """Append a node, whose inputs are names or constants, and return its output's name."""
        names = [x if isinstance(x, str) else f'c{next(self._numbers)}' for x in inputs]
        for name, x in zip(names, inputs, strict=True):
            if not isinstance(x, str):
                self.constants[name] = np.array(x, np.int64 if isinstance(x, list) else None)
        output = output or f't{next(self._numbers)}'
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _only_reader(self, name: str, operator: str) -> Any:
        readers = self._readers[name]
        return readers[0] if [node.op_type for node in readers] == [operator] else None

    def _after_relu(self, node: Any) -> str:
        """Return the node's output, or its ReLU's, which a range that starts at 0 gives free."""
        relu = self._only_reader(node.output[0], 'Relu')
        return (relu or node).output[0]

    def _is_added(self, name: str) -> bool:
        return any(
            node.op_type == 'Add' or node.op_type != 'Conv' and self._is_added(node.output[0])
            for node in self._readers[name]
            if node.op_type in ('Add', 'Conv', 'MaxPool', 'Resize', 'Concat')
        )

    def _scale_for(self, name: str, by_channel: bool) -> tuple[np.ndarray, int]:
        """Choose the scales and the zero. Convolutions take up a scale for each channel."""
        low, high, _ = self.statistics[name]
        spread = np.ones_like(high)
        if by_channel and not self._is_added(name):
            size = np.maximum(high, -low)
            # What a channel gains here, its weights lose in the next layer, so they share it.
            spread = np.sqrt(size / (size.max() + 1e-12)).clip(0.1)
        low, high = (low / spread).min(), (high / spread).max()
        step = max(high - low, 1e-6) / 255
        return step * spread, round(-low / step)

    def _rewrite_conv(self, node: Any) -> bool:
        source, output, options = node.input[0], self._after_relu(node), _attributes(node)
        if not set(node.input[1:]) <= set(self.constants) or source not in self.statistics:
            return False
        weight, groups = self.constants[node.input[1]], options['group']
        bias = self.constants[node.input[2]] if node.input[2:] else np.zeros(len(weight))
        mean = self.statistics[source].mean

        def for_each_output(of_inputs: np.ndarray) -> np.ndarray:
            return np.repeat(of_inputs.reshape(groups, -1, 1, 1), len(weight) // groups, axis=0)

        if source == NORMALISED and self.normalisation:
            centre, deviation = np.array(self.normalisation)
            shift = (_GREY - centre) / deviation
            bias = bias + (weight * for_each_output(shift)).sum((1, 2, 3))
            x = _Bytes(BYTES, 1 / deviation[::-1], _GREY)
            weight, mean = weight[:, ::-1], (mean - shift)[::-1]
        else:
            x = self._need_bytes(source)
        scale, zero = self._scale_for(output, by_channel=True)
        if shuffle := self._only_reader(output, 'DepthToSpace'):
            # The maps: logits span ±20 and offsets ±4, so each gets its own scale.
            order = np.arange(len(weight)).reshape(-1, 4).T
            size = np.abs(self.statistics[output][:2]).max(0)[order].max(0)
            weight, bias = weight[order.ravel()], bias[order.ravel()]
            scale, zero = np.tile(1.2 * size.clip(5) / 127, 4), 128

        weight = weight * for_each_output(x.scale)
        steps = np.abs(weight).max((1, 2, 3)) / LARGEST_WEIGHT
        steps = np.maximum(steps, np.abs(bias) / 2**30 + 1e-20)  # the bias must fit 32 bits
        exact = weight / steps[:, None, None, None]
        rounded = _round_keeping_sums(exact)
        # Rounding moves the mean of the output, and the bias moves it back.
        bias = bias / steps + ((exact - rounded) * for_each_output(mean / x.scale)).sum((1, 2, 3))
        steps, name = steps / scale, x.name

        top, left, bottom, right = options['pads']
        is_stem = weight.shape[1] * groups == 3 and options['strides'] == [2, 2] and groups == 1
        is_stem &= options['dilations'] == [1, 1] and left == right == (weight.shape[3] - 1) / 2
        if is_stem:
            rounded, (left, right) = _group_columns(rounded, left)
            bias, steps = np.tile(bias, 2), np.tile(steps, 2)
            name = self._add('Reshape', name, [0, 0, -1, 12])
            options.update(strides=[2, 1], pads=[top, left, bottom, right])
        options.update(kernel_shape=rounded.shape[2:], channels_last=1, domain=_RUNTIME)
        one = np.float32(1)
        name = self._add(
            'QLinearConv',
            *(name, one, np.uint8(x.zero)),
            *(rounded.astype(np.int8), np.float32(steps), np.int8(0)),
            *(one, np.uint8(zero), np.rint(bias).astype(np.int32)),
            **options,
        )
        if is_stem:
            name = self._add('Reshape', name, [0, 0, -1, len(weight)])
        if shuffle:
            scale, output = scale[: len(scale) // 4], shuffle.output[0]
            doubled = self._add('Mul', self._add('Shape', name, end=3), [1, 2, 2])
            name = self._add('Reshape', name, [0, 0, 0, 2, -1])
            name = self._add('Transpose', name, perm=[0, 1, 3, 2, 4])
            name = self._add('Reshape', name, self._add('Concat', doubled, [-1], axis=0))
        self._bytes[output] = _Bytes(name, scale, zero)
        return True

    def _rewrite_add(self, node: Any) -> bool:
        if not set(node.input) <= set(self._bytes):
            return False
        output, terms = self._after_relu(node), []
        scale, zero = self._scale_for(output, by_channel=False)
        for x in map(self._bytes.__getitem__, node.input):
            terms += [x.name, np.float32(x.scale[0]), np.uint8(x.zero)]
        name = self._add(
            'QLinearAdd', *terms, np.float32(scale[0]), np.uint8(zero), domain=_RUNTIME
        )
        self._bytes[output] = _Bytes(name, scale, zero)
        return True

    def _rewrite_maxpool(self, node: Any) -> bool:
        if x := self._bytes.get(node.input[0]):
            name = self._add('NhwcMaxPool', x.name, domain=_RUNTIME, **_attributes(node))
            self._bytes[node.output[0]] = x._replace(name=name)
        return x is not None

    def _rewrite_resize(self, node: Any) -> bool:
        """Repeat pixels by copying blocks, where ``Resize`` works out each byte's source."""
        x, factors = self._bytes.get(node.input[0]), self.constants.get(node.input[2], [])
        if not x or _attributes(node)['mode'] != b'nearest' or not len(factors) or any(factors % 1):
            return False
        down, across = map(int, factors[2:])
        name = self._add('Unsqueeze', x.name, [2, 4])
        name = self._add('Expand', name, [1, 1, down, 1, across, 1])
        shape = self._add('Mul', self._add('Shape', x.name), [1, down, across, 1])
        self._bytes[node.output[0]] = x._replace(name=self._add('Reshape', name, shape))
        return True

    def _rewrite_concat(self, node: Any) -> bool:
        parts = [self._bytes[name] for name in node.input if name in self._bytes]
        if len(parts) < len(node.input) or len({x.zero for x in parts}) > 1:
            return False
        if _attributes(node)['axis'] != 1 or self._is_added(node.output[0]):
            return False
        name = self._add('Concat', *(x.name for x in parts), axis=3)
        scale = np.concatenate([x.scale for x in parts])
        self._bytes[node.output[0]] = _Bytes(name, scale, parts[0].zero)
        return True


def _round_keeping_sums(weight: np.ndarray) -> np.ndarray:
    """Round each small kernel so that its errors cancel, since neighbouring pixels are alike."""
    taps = weight.reshape(*weight.shape[:2], -1)
    rounded = np.rint(taps)
    missing = np.rint((taps - rounded).sum(2, keepdims=True))
    rank = (np.sign(missing) * (rounded - taps)).argsort(2).argsort(2)
    rounded += np.sign(missing) * (rank < np.abs(missing))
    return rounded.clip(-LARGEST_WEIGHT, LARGEST_WEIGHT).reshape(weight.shape)
