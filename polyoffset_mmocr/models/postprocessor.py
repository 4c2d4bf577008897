"""The decoder, as a part of MMOCR."""

from typing import Any

import torch
from mmengine.structures import InstanceData
from mmocr.models.textdet.postprocessors import BaseTextDetPostProcessor
from mmocr.registry import MODELS
from mmocr.structures import TextDetDataSample
from torch import Tensor

from ..decoding.decoder import Decoder, Words
from ..decoding.layout import map_shape


def attach_words(sample: TextDetDataSample, words: Words) -> TextDetDataSample:
    scores = torch.from_numpy(words.scores)
    sample.pred_instances = InstanceData(polygons=words.polygons, scores=scores)
    return sample


@MODELS.register_module()
class PolyOffsetPostprocessor(Decoder, BaseTextDetPostProcessor):
    """Turns maps into scored polygons in the original image. The arguments are ``Decoder``'s."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        BaseTextDetPostProcessor.__init__(self)
        Decoder.__init__(self, *args, **kwargs)

    def get_text_instances(
        self, pred_results: Tensor, data_sample: TextDetDataSample, **kwargs: Any
    ) -> TextDetDataSample:
        maps = pred_results.detach().float().cpu().numpy()
        if shape := data_sample.get('img_shape'):  # without the batch's padding
            rows, columns = map_shape(shape)
            maps = maps[:, :rows, :columns]
        scale = data_sample.get('scale_factor', (1, 1))[:2]
        return attach_words(data_sample, self.decode(maps).moved(scale))
