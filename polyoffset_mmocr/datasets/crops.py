"""The fast training loader: every augmentation of a tile is one warp of a decoded image.

A crop depends on nothing but its ``CropKey``. So a run is the same with any number of workers,
and resumes at any step without replaying the ones before it.
"""

import itertools
import sys
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from mmengine.dataset import Compose
from mmengine.dist import get_rank, sync_random_seed
from mmengine.registry import FUNCTIONS
from mmocr.registry import DATA_SAMPLERS, DATASETS
from numpy.random import Generator
from torch.utils.data import Dataset, Sampler, default_collate

from ..errors import InputError
from ..geometry.instances import join_rows, pack_words
from .augment import Augmentation, Window, draw_index, log_uniform
from .crop_source import AHEAD, IN_USE, CropSource, Picture

_TRIES = 50
_PADDING = (104, 116, 124)  # ImageNet's mean, which normalises to the zeros of test-time padding


class CropKey(NamedTuple):
    seed: int
    rank: int
    number: int


class Crop(NamedTuple):
    pixels: np.ndarray  # (size, size, 3), BGR, before the photometric distortion
    words: np.ndarray  # packed rows
    colour: np.ndarray
    anchored: bool = False


@DATASETS.register_module()
class CropDataset(Dataset):
    """An endless stream of augmented square crops. It goes with ``CropSampler``.

    Args:
        sources: The arguments of a ``CropSource`` for each data set.
        crop_size: The side of a crop, a multiple of 32.
        cache_gib: The most memory for decoded images, in each training process. A data set that
            does not fit in what is left is decoded at each use.
        pipeline: Makes a stock sample of a crop, for ``stock`` and for MMOCR's ``browse_dataset``.
            It gets the crop's source image, which ``TakeCrop`` replaces.
        stock: Whether to give such samples, on which any of MMOCR's detectors trains.
        **augmentation: The fields of ``Augmentation``.
    """

    metainfo = dict(dataset_type='TextDetDataset', task_name='textdet')

    def __init__(
        self,
        sources: Sequence[dict],
        crop_size: int = 512,
        cache_gib: float = 6,
        pipeline: Sequence[dict] | None = None,
        stock: bool = False,
        **augmentation: Any,
    ) -> None:
        if crop_size <= 0 or crop_size % 32:
            raise ValueError(f'crop_size must be a multiple of 32, got {crop_size}')
        self.sources = [CropSource(**source) for source in sources]
        self.crop_size, self.augmentation = crop_size, Augmentation(**augmentation)
        self.pipeline, self.stock = Compose(pipeline), stock
        weights = np.array([source.weight for source in self.sources])
        self._shares = weights / weights.sum()
        self._is_anchored = np.array([source.anchored for source in self.sources])
        self._broken: set[str] = set()

        budget, words = int(cache_gib * 2**30), 0
        for source in self.sources:
            found, used = (1, 0) if source.endless else source.survey(budget)
            budget, words = budget - used, words + found
        if not words:
            names = ', '.join(source.name for source in self.sources)
            raise InputError(f'No text to learn in {names}: every label is ignored (###) or empty.')

    def __len__(self) -> int:
        return max(1, sum(len(source.dataset) for source in self.sources if not source.endless))

    def __getitem__(self, key: CropKey) -> Any:
        if not isinstance(key, tuple):
            raise TypeError("CropDataset needs sampler=dict(type='CropSampler')")
        return self._sample(key) if self.stock else self._crop(key)[0]

    def __iter__(self) -> Iterator[Any]:
        return (self._sample(CropKey(0, 0, number)) for number in range(len(self)))

    def _sample(self, key: CropKey) -> Any:
        crop, (image, size, words) = self._crop(key)
        polygons = words.points * np.divide(image.shape[1::-1], size, dtype=np.float32)
        instances = [
            dict(polygon=x[:count].ravel(), bbox=[*x.min(0), *x.max(0)], bbox_label=0, ignore=skip)
            for x, count, skip in zip(polygons, words.vertices, words.ignored, strict=True)
        ]
        return self.pipeline(
            dict(img=image, img_path=f'crop_{key.number}.jpg', instances=instances, crop=crop)
        )

    def _crop(self, key: CropKey) -> tuple[Crop, Picture]:
        """Return the crop, and the image of its last tile."""
        self._render_ahead(key)
        rng = np.random.default_rng(key)
        pixels = np.empty((self.crop_size, self.crop_size, 3), np.uint8)
        tiles = self.augmentation.tiles(rng, self.crop_size)
        # Anchored crops come at even steps, so that every batch has its share.
        share = self._shares[self._is_anchored].sum()
        anchored = int((key.number + 1) * share) > int(key.number * share)
        rows = []
        for tile in tiles:
            source, picture = self._pick(rng, key, anchored)
            rows.append(self._draw_tile(rng, source, picture, pixels, tile))
        words = join_rows(rows)[:0] if anchored else join_rows(rows)
        return Crop(pixels, words, self.augmentation.colour(rng), anchored), picture

    def _draw_tile(
        self,
        rng: Generator,
        source: CropSource,
        picture: Picture,
        pixels: np.ndarray,
        window: Window,
    ) -> np.ndarray:
        image, size, words = picture
        scale = source.size.scale(size[1], size[0]) * log_uniform(rng, *source.scale)
        centres = (words.points.min(1) + words.points.max(1))[~words.ignored] / 2
        x0, y0, x1, y1 = window
        tile = (x1 - x0, y1 - y0)
        warp = self.augmentation.warp(rng, scale, np.array(size), centres, np.array(tile))
        linear, shift = warp[:, :2], warp[:, 2]

        # OpenCV puts pixel centres at whole numbers, and labels put them at halves.
        from_pixels = linear * (size[0] / image.shape[1], size[1] / image.shape[0])
        matrix = np.column_stack([from_pixels, shift + from_pixels.sum(1) / 2 - 0.5])
        cv2.warpAffine(image, matrix, tile, pixels[y0:y1, x0:x1], borderValue=_PADDING)
        points = (words.points @ linear.T + shift + (x0, y0)).astype(np.float32)
        return pack_words(words._replace(points=points), window)

    def _pick(self, rng: Generator, key: CropKey, anchored: bool) -> tuple[CropSource, Picture]:
        shares = self._shares * (self._is_anchored == anchored)
        for _ in range(_TRIES):
            which = draw_index(rng, (shares / shares.sum()).tolist())
            source = self.sources[which]
            if source.endless:
                number = self._first_rendered(key.number, which) + int(rng.integers(IN_USE))
                return source, source.render((key.seed, key.rank, which), number)
            try:
                return source, source.load(int(rng.integers(len(source.dataset))))
            except InputError as error:
                last = str(error)
                if last not in self._broken:
                    self._broken.add(last)
                    # A spawned worker has no logger.
                    print(f'Skipped in training: {last}', file=sys.stderr)
        raise InputError(f'{_TRIES} training images in a row could not be read. The last: {last}')

    def _first_rendered(self, number: int, which: int) -> int:
        """Return the oldest image of an endless source that the crop of this number may show."""
        tiles = number * (1 + 3 * self.augmentation.mosaic) * self._shares[which]
        return int(tiles / self.sources[which].reuse)

    def _render_ahead(self, key: CropKey) -> None:
        """Render this crop's share of the images to come, or several workers would at once."""
        for which, source in enumerate(self.sources):
            if source.endless:
                first, last = (self._first_rendered(key.number + x, which) for x in (0, 1))
                for number in range(first, last):
                    source.render((key.seed, key.rank, which), number + IN_USE + AHEAD)


@DATA_SAMPLERS.register_module()
class CropSampler(Sampler):
    """Numbers this rank's crops without end, from ``start``, which the loop sets on resuming."""

    def __init__(self, dataset: CropDataset, seed: int | None = None) -> None:
        self.dataset, self.rank, self.start = dataset, get_rank(), 0
        self.seed = sync_random_seed() if seed is None else seed

    def __iter__(self) -> Iterator[CropKey]:
        return (CropKey(self.seed, self.rank, number) for number in itertools.count(self.start))

    def __len__(self) -> int:
        return len(self.dataset)


@FUNCTIONS.register_module()
def collate_crops(crops: Sequence[Crop]) -> dict[str, Any]:
    """Make the batch that ``PolyOffsetDataPreprocessor`` takes, with the anchored crops last."""
    crops = sorted(crops, key=lambda crop: crop.anchored)
    return dict(
        labelled=sum(not crop.anchored for crop in crops),
        inputs=default_collate([crop.pixels for crop in crops]),
        words=torch.from_numpy(join_rows([crop.words for crop in crops], number_images=True)),
        colour=default_collate([crop.colour for crop in crops]),
    )
