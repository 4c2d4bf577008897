"""MMOCR's inferencer for detecting and recognising, with straightened crops and reading order."""

import os
from datetime import datetime
from typing import Any

import numpy as np
from mmocr.apis import MMOCRInferencer
from mmocr.apis.inferencers import KIEInferencer
from mmocr.registry import VISUALIZERS
from mmocr.utils import poly2bbox

from ..errors import InputError
from ..files.images import open_image
from ..files.inputs import ImageFile
from ..files.pixels import as_bgr
from .inferencer import PolyOffsetInferencer, list_images


class PolyOffsetOCRInferencer(MMOCRInferencer):
    """An ``MMOCRInferencer`` that detects with the bundled model unless given another.

    The recogniser gets each word straightened, and words come in reading order, with their
    ``lines``. Further ``options`` are those of ``Predictor``.
    """

    def __init__(
        self,
        det: Any = None,
        det_weights: str | os.PathLike | None = None,
        rec: Any = None,
        rec_weights: str | None = None,
        kie: Any = None,
        kie_weights: str | None = None,
        device: str | None = None,
        **options: Any,
    ) -> None:
        if rec is None and kie is not None:
            raise InputError('kie needs a recogniser too: give rec.')
        self.textdet_inferencer = PolyOffsetInferencer(det, det_weights, device, **options)
        self.mode, self.visualizer = 'det', None
        if rec is not None:
            super().__init__(rec=rec, rec_weights=rec_weights, device=device)
            drawing = self.textrec_inferencer.visualizer
            fonts = {key: getattr(drawing, key) for key in ('font_families', 'font_properties')}
            name = f'inferencer{datetime.now().timestamp()}'
            self.visualizer = VISUALIZERS.build(
                dict(type='TextSpottingLocalVisualizer', name=name, **fonts)
            )
            self.mode = 'det_rec'
        if kie is not None:
            self.kie_inferencer, self.mode = KIEInferencer(kie, kie_weights, device), 'det_rec_kie'

    def _inputs_to_list(self, inputs: Any) -> list:
        items = list_images(inputs)
        self._names = iter(self.textdet_inferencer.name_results(items))
        return items

    def forward(
        self,
        inputs: list,
        batch_size: int = 1,
        det_batch_size: int | None = None,
        rec_batch_size: int | None = None,
        kie_batch_size: int | None = None,
        **options: Any,
    ) -> dict[str, list]:
        options.update(return_datasamples=True, progress_bar=False)
        found = self.textdet_inferencer(inputs, return_crops=True, **options)['predictions']
        result: dict[str, list] = {'det': found, 'rec': [], 'kie': []}
        for item, sample in zip(inputs, found, strict=True):
            # MMOCR names its files after this.
            sample.set_metainfo({'source': sample.img_path, 'img_path': f'{next(self._names)}.jpg'})
            crops = sample.pred_instances.pop('crops')
            if 'rec' in self.mode:
                size = rec_batch_size or batch_size
                words = self.textrec_inferencer(crops, batch_size=size, **options)['predictions']
                result['rec'].append(words)
            if 'kie' in self.mode:
                result['kie'].append(self._extract(_pixels(item), sample, words, options))
        return {key: value for key, value in result.items() if key in self.mode}

    def _extract(self, image: np.ndarray, sample: Any, words: list, options: dict) -> Any:
        """Run KIE. It fails on a page with no word, so that gets a blank one, and no answer."""
        instances = [
            dict(bbox=poly2bbox(polygon), text=word.pred_text.item)
            for polygon, word in zip(sample.pred_instances.polygons, words, strict=True)
        ]
        blank = [dict(bbox=np.array([0, 0, 1, 1], np.float32), text='0')]
        given = [dict(img=image, instances=instances or blank)]
        (answer,) = self.kie_inferencer(given, **options)['predictions']
        if not instances:
            answer.pred_instances = answer.pred_instances[:0]
            answer.gt_instances = answer.gt_instances[:0]
        return answer

    def visualize(self, inputs: list, preds: dict, **options: Any) -> list[np.ndarray] | None:
        if not any(options.get(key) for key in ('return_vis', 'show', 'save_vis')):
            return None
        return super().visualize(list(map(_pixels, inputs)), preds, **options)


def _pixels(item: ImageFile | np.ndarray) -> np.ndarray:
    if isinstance(item, np.ndarray):
        return as_bgr(item)
    with open_image(item.path, item.page) as stored:
        return stored.decode()
