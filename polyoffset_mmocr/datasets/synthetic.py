"""Synthetic text as a data set that never repeats."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

from mmengine.dataset import Compose
from mmengine.logging import print_log
from mmocr.registry import DATASETS

from .synth.generator import TextImageGenerator


@DATASETS.register_module()
class SyntheticTextDataset:
    """Renders each image when it is asked for. Other arguments go to ``TextImageGenerator``.

    Args:
        length: How many images there are. The default is more than a run will draw.
        pipeline: Transforms, which get ``img`` already loaded.
    """

    endless = True
    metainfo = dict(dataset_type='TextDetDataset', task_name='textdet')

    def __init__(
        self,
        length: int = 1_000_000_000,
        pipeline: Sequence[dict | Callable] | None = None,
        test_mode: bool = False,
        **settings: Any,
    ):
        self.length, self.test_mode = length, test_mode
        self.pipeline = Compose(pipeline)
        self.generator = TextImageGenerator(**settings)
        if notice := self.generator.fonts.notice:
            print_log(notice, 'current', logging.WARNING)

    def full_init(self) -> None:
        """MMEngine's wrappers call this. There is nothing to load."""

    def __len__(self) -> int:
        return self.length

    def get_data_info(self, index: int) -> dict:
        index = range(self.length)[index]
        image, instances = self.generator.render(index)
        height, width = shape = image.shape[:2]
        return dict(
            img=image,
            img_path=f'synthetic/{self.generator.seed}/{index}',
            img_shape=shape,
            ori_shape=shape,
            height=height,
            width=width,
            instances=instances,
            sample_idx=index,
        )

    def __getitem__(self, index: int) -> Any:
        # A stock transform returns None for a sample that it cannot use.
        for attempt in range(100):
            sample = self.pipeline(
                self.get_data_info((index + attempt) % self.length if attempt else index)
            )
            if sample is not None or self.test_mode:
                return sample
        raise RuntimeError('The pipeline rejected 100 synthetic images in a row.')
