"""The work on pixels that is done on the device."""

import functools
from collections.abc import Sequence

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from mmocr.models.textdet.data_preprocessors import TextDetDataPreprocessor
from mmocr.registry import MODELS
from torch import Tensor

from ..geometry.sizing import SizeRule
from .hardware import compiled


def distort_and_normalise(images: Tensor, colour: Tensor, mean: Tensor, std: Tensor) -> Tensor:
    """Turn uint8 BGR (images, height, width, 3) into the network's input.

    ``colour`` holds a (3, 4) affine map from BGR to RGB for each image.
    """
    pixels, matrix = images.float(), colour[:, None, None]
    result = matrix[..., 3]
    for channel in range(3):  # a matrix product this narrow is slower
        result = torch.addcmul(result, pixels[..., channel, None], matrix[..., channel])
    return (result.clamp(0, 255).permute(0, 3, 1, 2) - mean) / std


@functools.lru_cache(maxsize=64)
def _row_constants(mean: Tensor, std: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """Lay the normalisation along a row: rows vectorise, where a last axis of 3 does not."""
    return (-mean / std).flatten().repeat(width), (1 / std).flatten().repeat(width)


@MODELS.register_module()
class PolyOffsetDataPreprocessor(TextDetDataPreprocessor):
    """Distorts the crop loader's batches for training, and resizes single images for detection.

    Training batches of a stock pipeline, and images that a pipeline has resized, are taken as
    ``TextDetDataPreprocessor`` takes them.

    Args:
        size: A long side, or a dict of the limits of ``SizeRule``.
        mean, std: Of RGB values from 0 to 255.
        compile: Whether to compile the distortion on a GPU.
    """

    def __init__(
        self,
        size: int | dict | None = None,
        mean: Sequence[float] = (123.675, 116.28, 103.53),
        std: Sequence[float] = (58.395, 57.12, 57.375),
        compile: bool = False,
    ) -> None:
        super().__init__(mean=mean, std=std, pad_size_divisor=32, bgr_to_rgb=True)
        self.size, self.compile_distortion = size, compile  # type: ignore[assignment]

    @property
    def size(self) -> SizeRule:
        return self._size

    @size.setter
    def size(self, size: int | dict | SizeRule | None) -> None:
        self._size = SizeRule.of(size)

    def forward(self, data: dict, training: bool = False) -> dict:
        if 'colour' in data:
            images, colour = (
                data[key].to(self.device, non_blocking=True) for key in ('inputs', 'colour')
            )
            distort = distort_and_normalise
            distort = compiled(distort, images.device) if self.compile_distortion else distort
            inputs = distort(images, colour, self.mean, self.std)
            # As an array, the words stay on the host when a distributed wrapper moves the tensors.
            return dict(inputs=inputs, data_samples=data['words'].numpy())
        samples = data.get('data_samples')
        if training or not samples or samples[0].get('scale_factor') is not None:
            return super().forward(data, training)

        inputs = []
        for image, sample in zip(data['inputs'], samples, strict=True):
            resized, scale = self.prepare(self.stage(image.permute(1, 2, 0).cpu().numpy()))
            sample.set_metainfo(dict(img_shape=tuple(resized.shape[1:]), resized_by=scale))
            inputs.append(resized)
        return dict(inputs=inputs, data_samples=samples)

    def stage(self, image: np.ndarray) -> Tensor:
        """Copy a BGR or grey image, as RGB, to where the device can fetch it. Any thread may."""
        dtype = torch.uint8 if image.dtype == np.uint8 else torch.float32
        staged = torch.empty((*image.shape[:2], 3), dtype=dtype, pin_memory=self.mean.is_cuda)
        pixels = staged.numpy()
        grey = image.ndim == 2 or image.shape[2] == 1
        code = cv2.COLOR_GRAY2RGB if grey else cv2.COLOR_BGR2RGB
        cv2.cvtColor(image.astype(pixels.dtype, copy=False), code, pixels)
        return staged

    def prepare(self, staged: Tensor) -> tuple[Tensor, tuple[float, float]]:
        """Resize and normalise a staged image on the device.

        Returns it as (3, height, width), and how much it was enlarged along x and y.
        """
        mean, std = self.mean, self.std
        shape = self.size.apply(*staged.shape[:2])
        pixels = staged.to(mean.device, non_blocking=True)
        if shape != staged.shape[:2]:
            # Only CPUs resize uint8, and there it is several times faster.
            batch = (pixels if pixels.device.type == 'cpu' else pixels.float())[None]
            batch = F.interpolate(batch.permute(0, 3, 1, 2), shape, mode='bilinear', antialias=True)
            pixels = batch[0].permute(1, 2, 0)
        shift, factor = _row_constants(mean, std, shape[1])
        rows = torch.addcmul(shift, pixels.reshape(shape[0], -1), factor)
        scale = shape[1] / staged.shape[1], shape[0] / staged.shape[0]
        return rows.view(*shape, 3).permute(2, 0, 1), scale
