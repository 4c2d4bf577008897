"""Our steps in stock pipelines: the two ends of a test pipeline, and the crop in training."""

import os
import sys
from typing import Any

import cv2
import numpy as np
import torch
from mmcv.transforms import BaseTransform
from mmocr.datasets.transforms import PackTextDetInputs
from mmocr.registry import TRANSFORMS

from ..errors import InputError
from ..files.images import open_image
from ..geometry.instances import IGNORED, POINTS, VERTICES, WINDOW

_NO_PIXELS = np.zeros((0, 0, 3), np.uint8)


@TRANSFORMS.register_module()
class ReadImage(BaseTransform):
    """Reads a labelled image in the frame that its labels fit, and any other as a viewer shows it.

    ``LoadImageFromNDArray`` follows it, since MMOCR's inferencers look for that name. Arrays and
    URLs pass through to it.

    Args:
        blank_if_broken: Name an unreadable labelled image and go on, so that its words count as
            missed. For validation, which should not end a long run.
    """

    def __init__(self, blank_if_broken: bool = False) -> None:
        self.blank_if_broken = blank_if_broken

    def transform(self, results: Any) -> Any:
        if isinstance(results, str | os.PathLike):
            if '://' in str(results):
                return results
            results = dict(img_path=os.path.expanduser(results))
        if not isinstance(results, dict) or 'img' in results:
            return results
        orientation = results.get('orientation', 1) if 'instances' in results else None
        try:
            with open_image(results['img_path']) as stored:
                orientation = orientation or stored.orientation
                image = stored.decode(orientation)
        except InputError as error:
            if not self.blank_if_broken:
                raise
            print(f'Scored as blank: {error}', file=sys.stderr)
            image = np.zeros((32, 32, 3), np.uint8)
        return {**results, 'img': image, 'img_shape': image.shape[:2], 'orientation': orientation}


@TRANSFORMS.register_module()
class PackImageInputs(PackTextDetInputs):
    """``PackTextDetInputs`` without its transposing copy, which the device would only undo."""

    def __init__(self, meta_keys: tuple[str, ...] = ('img_path', 'ori_shape', 'img_shape')) -> None:
        super().__init__(meta_keys)

    def transform(self, results: dict) -> dict:
        packed = super().transform(dict(results, img=_NO_PIXELS))
        image = np.atleast_3d(np.ascontiguousarray(results['img']))
        facts = {key: results[key] for key in self.meta_keys}
        packed['data_samples'].set_metainfo(
            facts | {'orientation': results.get('orientation') or 1}
        )
        return dict(packed, inputs=torch.from_numpy(image).permute(2, 0, 1))


@TRANSFORMS.register_module()
class TakeCrop(BaseTransform):
    """In a ``CropDataset``'s pipeline, puts the crop and its words in place of the source image."""

    def transform(self, results: dict) -> dict:
        pixels, rows, colour, _ = results.pop('crop')
        polygons = []
        for row in rows:
            points, window = row[POINTS].reshape(-1, 2)[: int(row[VERTICES])], row[WINDOW]
            # A word keeps its whole outline past the crop's edge, but not over another tile.
            low = np.where(window[:2] > 0, window[:2], -np.inf)
            high = np.where(window[2:] < len(pixels), window[2:], np.inf)
            polygons.append(points.clip(low, high).astype(np.float32).ravel())
        kept = {key: value for key, value in results.items() if not key.startswith('gt_')}
        return kept | dict(
            img=cv2.transform(pixels, colour[::-1]),
            img_shape=pixels.shape[:2],
            gt_polygons=polygons,
            gt_ignored=rows[:, IGNORED] > 0,
        )
