"""The detector."""

import copy
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
import torch
from mmocr.models.textdet.detectors import SingleStageTextDetector
from mmocr.registry import MODELS
from mmocr.structures import TextDetDataSample
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm

from ..inference.network import ModelParts, Network
from ..inference.onnx_network import load_onnx
from ..inference.predictor import Predictor
from ..inference.sizing import SizeRule
from ..paths import int8_graph, pretrained
from ..runtime.hardware import compiled, tune_for_cpu
from ..runtime.torch_network import TorchNetwork
from ..runtime.weights import has_weights
from .anchor import Anchor, AnchoredLabels
from .channels_last import to_channels_last
from .postprocessor import attach_text
from .targets import Labels


@MODELS.register_module()
class PolyOffset(SingleStageTextDetector):
    """Scene text detection with polygon offsetting and border augmentation.

    Every image is detected alone, so its result does not depend on its batch.

    Args:
        compile: Whether to compile the network for training on a GPU. It needs batches of one size.
        fast: Whether to detect with ``FastNetwork``, and not with the fp32 modules as they are.
        two_sizes: Whether to add the second look to the preprocessor's fixed ``size``.
        frozen_norm: Whether batch normalisation keeps its statistics in training, which small
            batches would spoil.
        bundled: The name of a bundled model. While the weights are that model's, its proofreader
            checks the words, and a CPU detects with its int8 graph.
    """

    def __init__(
        self,
        backbone: dict,
        det_head: dict,
        neck: dict | None = None,
        data_preprocessor: dict | None = None,
        init_cfg: dict | None = None,
        compile: bool = False,
        fast: bool = True,
        two_sizes: bool = False,
        frozen_norm: bool = False,
        bundled: str | None = None,
    ) -> None:
        data_preprocessor = data_preprocessor or dict(type='PolyOffsetDataPreprocessor')
        super().__init__(backbone, det_head, neck, data_preprocessor, init_cfg)
        to_channels_last(self)
        self.compile_network, self.fast, self.two_sizes = compile, fast, two_sizes
        self.frozen_norm, self.bundled = frozen_norm, bundled
        self.anchor: Anchor | None = None  # AnchorHook sets it
        self._frozen: _Frozen | None = None

    def network(self) -> nn.Module:
        """Return the layers from normalised images to maps. They share the detector's weights."""
        neck = [self.neck] if self.with_neck else []
        return nn.Sequential(self.backbone, *neck, self.det_head)

    def loss(self, inputs: Tensor, data_samples: Labels | AnchoredLabels) -> dict[str, Tensor]:
        if inputs.device.type == 'cpu':
            tune_for_cpu()
        forward = type(self)._forward
        forward = compiled(forward, inputs.device, graphs=True) if self.compile_network else forward
        inputs = inputs.contiguous(memory_format=torch.channels_last)
        maps = forward(self, inputs)
        if not isinstance(data_samples, AnchoredLabels):
            return self.det_head.module_loss(maps, data_samples)
        if self.anchor is None:
            raise ValueError("An anchored source needs dict(type='AnchorHook') among the hooks")
        words, labelled = data_samples
        losses = self.det_head.module_loss(maps[:labelled], words) if labelled else {}
        return dict(losses, loss_anchor=self.anchor.loss(inputs[labelled:], maps[labelled:]))

    def predict(
        self, inputs: Tensor | Sequence[np.ndarray], data_samples: Sequence[TextDetDataSample]
    ) -> list[TextDetDataSample]:
        """Detect in BGR images, or in a batch that a stock pipeline has resized and normalised."""
        if isinstance(inputs, Tensor):
            network, maps = self._network(self._fresh(), from_tensors=True), []
            for image, sample in zip(inputs, data_samples, strict=True):
                height, width = sample.get('img_shape', image.shape[1:])[:2]
                maps.append(network.maps(image[None, :, :height, :width]))
            return list(map(self.det_head.postprocessor.get_text_instances, maps, data_samples))
        predictor = Predictor(self)
        for image, sample in zip(inputs, data_samples, strict=True):
            shape = predictor.size and predictor.size.apply(*image.shape[:2])
            sample.set_metainfo(dict(img_shape=shape))  # None where there are several sizes
        return list(map(attach_text, data_samples, predictor(list(inputs))))

    def parts_for_detection(self) -> ModelParts:
        """Return what a ``Predictor`` needs, with the weights as they are now."""
        size = self.data_preprocessor.size
        size = None if size is None else SizeRule.of(size)
        frozen, decoder = self._fresh(), self.det_head.postprocessor
        # Not in the config: those that inherit from it may have been trained to find lines.
        if self.bundled and frozen.are_bundled:
            decoder = copy.copy(decoder)
            decoder.proofreader = self.bundled
        return ModelParts(self._network(frozen), decoder, size, self.two_sizes)

    def without_int8(self) -> 'PolyOffset':
        """Go on detecting as now, but with the float network."""
        self.det_head.postprocessor, self.bundled = self.parts_for_detection().decoder, None
        return self.train(self.training)

    def _fresh(self) -> '_Frozen':
        if self._frozen is None or self._frozen.is_stale():
            self._frozen = _Frozen(self)
        return self._frozen

    def _network(self, frozen: '_Frozen', from_tensors: bool = False) -> Any:
        mean, std = self.data_preprocessor.mean, self.data_preprocessor.std
        if self.training or not self.fast:
            return TorchNetwork(self.network(), mean, std, fast=False)
        if from_tensors not in frozen.networks:
            has_graph = frozen.are_bundled and find_spec('onnxruntime')
            frozen.networks[from_tensors] = (
                load_onnx(int8_graph(self.bundled)).network
                if self.bundled and has_graph and mean.device.type == 'cpu' and not from_tensors
                else TorchNetwork(self.network(), mean, std)
            )
        return frozen.networks[from_tensors]

    def train(self, mode: bool = True) -> 'PolyOffset':
        self._frozen = None
        super().train(mode)
        for module in self.modules() if self.frozen_norm else ():
            if isinstance(module, _BatchNorm):
                module.eval()
        return self

    def _apply(self, *args: Any, **kwargs: Any) -> 'PolyOffset':
        self._frozen = None
        return super()._apply(*args, **kwargs)

    def __getstate__(self) -> dict:
        return {**vars(self), '_frozen': None}  # CUDA graphs cannot be copied


@MODELS.register_module(name='WithSecondLook')
def with_two_sizes(module: dict) -> PolyOffset:
    """Build the detector of a config with ``two_sizes``. It is a ``tta_model`` for MMOCR."""
    return MODELS.build({**module, 'two_sizes': True})


class _Frozen:
    """The fast copies of a network, which can tell when the original's weights were written."""

    def __init__(self, detector: PolyOffset) -> None:
        self.networks: dict[bool, Network] = {}
        name = detector.bundled
        self.are_bundled = name is not None and has_weights(detector, pretrained(name)[1])
        tensors = (*detector.parameters(), *detector.buffers())
        self._tensors = [x for x in tensors if x.is_floating_point() and not x.is_inference()]
        self._state = self._read_state()

    @torch.no_grad()
    def _read_state(self) -> tuple[list[int], list[float]]:
        # A write through `.data` leaves the version as it was, but hardly ever the sum.
        sums = torch.stack([x.sum() for x in self._tensors]).tolist() if self._tensors else []
        return [tensor._version for tensor in self._tensors], sums

    def is_stale(self) -> bool:
        return self._state != self._read_state()
