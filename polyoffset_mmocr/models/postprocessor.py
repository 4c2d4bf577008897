"""The decoder, as a part of MMOCR."""

from typing import Any

import torch
from mmengine.structures import InstanceData
from mmocr.models.textdet.postprocessors import BaseTextDetPostProcessor
from mmocr.registry import MODELS
from mmocr.structures import TextDetDataSample
from torch import Tensor

from ..decoding.decoder import Decoder
from ..decoding.layout import map_shape
from ..decoding.text import Text, arrange


def attach_text(sample: TextDetDataSample, text: Text) -> TextDetDataSample:
    arrays = {name: torch.from_numpy(vars(text)[name]) for name in ('scores', 'lines', 'angles')}
    sample.pred_instances = InstanceData(polygons=text.polygons, **arrays)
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
        return attach_text(data_sample, arrange(self.decode(maps).moved(scale), self.follow_lines))
