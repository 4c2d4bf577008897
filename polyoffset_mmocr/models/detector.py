"""The detector."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from mmocr.models.textdet.detectors import SingleStageTextDetector
from mmocr.registry import MODELS
from mmocr.structures import TextDetDataSample
from torch import Tensor, nn

from .channels_last import to_channels_last
from .hardware import compiled, keep_freed_memory
from .postprocessor import Detections, Pending
from .runtime import FastNetwork, pad_to_multiple
from .targets import Labels
from .two_sizes import averaged_maps


@MODELS.register_module()
class PolyOffset(SingleStageTextDetector):
    """Scene text detection with polygon offsetting and border augmentation.

    Every image is detected alone, so its result does not depend on its batch.

    Args:
        compile: Whether to compile the network for training on a GPU. It needs batches of one size.
        fast: Whether to detect with ``FastNetwork``, and not with the fp32 modules as they are.
        two_sizes: Whether to detect at about half the size too, and average the maps.

    Attributes:
        network_override: If set, it stands in for the network in detection. It takes one
            normalised, unpadded (1, 3, height, width) image, and returns the head's maps.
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
    ) -> None:
        data_preprocessor = data_preprocessor or dict(type='PolyOffsetDataPreprocessor')
        super().__init__(backbone, det_head, neck, data_preprocessor, init_cfg)
        to_channels_last(self)
        self.compile_network, self.fast, self.two_sizes = compile, fast, two_sizes
        self.network_override: Callable[[Tensor], Tensor] | None = None
        self._frozen: _Frozen | None = None

    def network(self) -> nn.Module:
        """Return the layers from normalised images to maps. They share the detector's weights."""
        neck = [self.neck] if self.with_neck else []
        return nn.Sequential(self.backbone, *neck, self.det_head)

    def loss(self, inputs: Tensor, data_samples: Labels) -> dict[str, Tensor]:
        if inputs.device.type == 'cpu':
            keep_freed_memory()
        forward = type(self)._forward
        forward = compiled(forward, inputs.device, graphs=True) if self.compile_network else forward
        maps = forward(self, inputs.contiguous(memory_format=torch.channels_last))
        return self.det_head.module_loss(maps, data_samples)

    def predict(
        self, inputs: Tensor | Sequence[Tensor], data_samples: Sequence[TextDetDataSample]
    ) -> list[TextDetDataSample]:
        decoder = self.det_head.postprocessor
        pending = []
        for image, sample in zip(inputs, data_samples, strict=True):
            height, width = sample.get('img_shape', image.shape[1:])[:2]
            pending.append(decoder.launch_for(self._maps(image[:, :height, :width]), sample))
        return list(map(decoder.attach, data_samples, map(decoder.collect, pending)))

    def launch(self, image: np.ndarray | Tensor) -> Pending:
        """Start on one image without waiting for the device. Call it from one thread.

        The image is a uint8 BGR array, or what ``data_preprocessor.stage`` made of one.
        """
        return self.det_head.postprocessor.launch(*self.maps(image))

    def maps(self, image: np.ndarray | Tensor) -> tuple[Tensor, Sequence[int], Sequence[float]]:
        """Return an image's maps, the shape that it was resized to, and its scale along x and y."""
        preprocessor = self.data_preprocessor
        staged = image if isinstance(image, Tensor) else preprocessor.stage(image)
        resized, scale = preprocessor.prepare(staged)
        return self._maps(resized), resized.shape[1:], scale

    def collect(self, pending: Pending) -> Detections:
        """Finish what ``launch`` started, in any thread: flat polygons and their scores."""
        return self.det_head.postprocessor.collect(pending)

    @torch.no_grad()
    def _maps(self, image: Tensor) -> Tensor:
        if self.two_sizes:
            return averaged_maps(self._maps_at_one_size, image, self.det_head.layout)
        return self._maps_at_one_size(image)

    def _maps_at_one_size(self, image: Tensor) -> Tensor:
        batch = image.permute(1, 2, 0)[None].permute(0, 3, 1, 2)  # keeps channels last
        if self.network_override is not None:
            return self.network_override(batch)[0]
        if self.training or not self.fast:
            return self._forward(pad_to_multiple(batch, 32))[0]
        if self._frozen is None or self._frozen.is_stale():
            self._frozen = _Frozen(self.network())
        return self._frozen.network(batch)[0]

    def train(self, mode: bool = True) -> 'PolyOffset':
        self._frozen = None
        return super().train(mode)

    def _apply(self, *args: Any, **kwargs: Any) -> 'PolyOffset':
        self._frozen = None
        return super()._apply(*args, **kwargs)

    def __getstate__(self) -> dict:
        return {**vars(self), '_frozen': None}  # CUDA graphs cannot be copied


class _Frozen:
    """A fast copy of a network, which can tell when the original's weights have been written."""

    def __init__(self, network: nn.Module) -> None:
        self.network = FastNetwork(network)
        tensors = (*network.parameters(), *network.buffers())
        self._tensors = [x for x in tensors if x.is_floating_point() and not x.is_inference()]
        self._versions = self._read_versions()

    def _read_versions(self) -> list[int]:
        return [tensor._version for tensor in self._tensors]

    def is_stale(self) -> bool:
        return self._versions != self._read_versions()
