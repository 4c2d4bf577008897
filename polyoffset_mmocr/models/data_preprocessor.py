"""The work on pixels that is done on the device."""

from collections.abc import Sequence

import torch
from mmocr.models.textdet.data_preprocessors import TextDetDataPreprocessor
from mmocr.registry import MODELS
from torch import Tensor

from ..files.pixels import as_bgr
from ..runtime.hardware import compiled
from .anchor import AnchoredLabels


def distort_and_normalise(images: Tensor, colour: Tensor, mean: Tensor, std: Tensor) -> Tensor:
    """Turn uint8 BGR (images, height, width, 3) into the network's input.

    ``colour`` holds a (3, 4) affine map from BGR to RGB for each image.
    """
    pixels, matrix = images.float(), colour[:, None, None]
    result = matrix[..., 3]
    for channel in range(3):  # a matrix product this narrow is slower
        result = torch.addcmul(result, pixels[..., channel, None], matrix[..., channel])
    return (result.clamp(0, 255).permute(0, 3, 1, 2) - mean) / std


@MODELS.register_module()
class PolyOffsetDataPreprocessor(TextDetDataPreprocessor):
    """Distorts the crop loader's batches for training, and passes whole images on for detection.

    Training batches of a stock pipeline, and images that a pipeline has resized, are taken as
    ``TextDetDataPreprocessor`` takes them.

    Args:
        size: Look once, at this long side or within this dict of ``SizeRule``'s limits. By default
            each piece of text gets a second look, at a size that suits it.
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
        self.size, self.compile_distortion = size, compile

    def forward(self, data: dict, training: bool = False) -> dict:
        if 'colour' in data:
            images, colour = (
                data[key].to(self.device, non_blocking=True) for key in ('inputs', 'colour')
            )
            distort = distort_and_normalise
            distort = compiled(distort, images.device) if self.compile_distortion else distort
            inputs = distort(images, colour, self.mean, self.std)
            # As an array, the words stay on the host when a distributed wrapper moves the tensors.
            words, labelled = data['words'].numpy(), data.get('labelled', len(inputs))
            labels = AnchoredLabels(words, labelled) if labelled < len(inputs) else words
            return dict(inputs=inputs, data_samples=labels)
        samples = data.get('data_samples')
        if training or not samples or samples[0].get('scale_factor') is not None:
            return super().forward(data, training)
        images = [as_bgr(image.permute(1, 2, 0).cpu().numpy()) for image in data['inputs']]
        return dict(inputs=images, data_samples=samples)
