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
from mmengine.dist import get_rank, sync_random_seed
from mmengine.registry import FUNCTIONS
from mmocr.registry import DATA_SAMPLERS, DATASETS
from numpy.random import Generator
from torch.utils.data import Dataset, Sampler, default_collate

from ..errors import InputError
from ..geometry.instances import join_rows, pack_words
from .augment import Augmentation, Window, draw_index, log_uniform
from .crop_source import CropSource, Picture

_GROUP = 32  # consecutive crops that share the images of an endless source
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


@DATASETS.register_module()
class CropDataset(Dataset):
    """An endless stream of augmented square crops. It goes with ``CropSampler``.

    Args:
        sources: The arguments of a ``CropSource`` for each data set.
        crop_size: The side of a crop, a multiple of 32.
        cache_gib: The most memory for decoded images, in each training process. A data set that
            does not fit in what is left is decoded at each use.
        **augmentation: The fields of ``Augmentation``.
    """

    def __init__(
        self,
        sources: Sequence[dict],
        crop_size: int = 512,
        cache_gib: float = 6,
        **augmentation: Any,
    ) -> None:
        if crop_size <= 0 or crop_size % 32:
            raise ValueError(f'crop_size must be a multiple of 32, got {crop_size}')
        self.sources = [CropSource(**source) for source in sources]
        self.crop_size, self.augmentation = crop_size, Augmentation(**augmentation)
        weights = np.array([source.weight for source in self.sources])
        self._shares = (weights / weights.sum()).tolist()
        self._rendered: dict[tuple[int, int], Picture] = {}
        self._rendered_for: tuple = ()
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

    def __getitem__(self, key: CropKey) -> Crop:
        if not isinstance(key, tuple):
            raise TypeError("CropDataset needs sampler=dict(type='CropSampler')")
        rng = np.random.default_rng(key)
        pixels = np.empty((self.crop_size, self.crop_size, 3), np.uint8)
        tiles = self.augmentation.tiles(rng, self.crop_size)
        words = join_rows([self._draw_tile(rng, key, pixels, tile) for tile in tiles])
        return Crop(pixels, words, self.augmentation.colour(rng))

    def _draw_tile(
        self, rng: Generator, key: CropKey, pixels: np.ndarray, window: Window
    ) -> np.ndarray:
        source, (image, size, words) = self._pick(rng, key)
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

    def _pick(self, rng: Generator, key: CropKey) -> tuple[CropSource, Picture]:
        for _ in range(_TRIES):
            which = draw_index(rng, self._shares)
            source = self.sources[which]
            if source.endless:
                return source, self._render(rng, key, which)
            try:
                return source, source.load(int(rng.integers(len(source.dataset))))
            except InputError as error:
                last = str(error)
                if last not in self._broken:
                    self._broken.add(last)
                    # A spawned worker has no logger.
                    print(f'Skipped in training: {last}', file=sys.stderr)
        raise InputError(f'{_TRIES} training images in a row could not be read. The last: {last}')

    def _render(self, rng: Generator, key: CropKey, which: int) -> Picture:
        source, group = self.sources[which], (key.seed, key.rank, key.number // _GROUP)
        if group != self._rendered_for:
            self._rendered, self._rendered_for = {}, group
        tiles = _GROUP * (1 + 3 * self.augmentation.mosaic) * self._shares[which]
        slot = which, int(rng.integers(max(1, round(tiles / source.reuse))))
        if slot not in self._rendered:
            index = np.random.default_rng([*group, *slot, 1]).integers(len(source.dataset))
            self._rendered[slot] = source.load(int(index))
        return self._rendered[slot]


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
def collate_crops(crops: Sequence[Crop]) -> dict[str, torch.Tensor]:
    """Make the three tensors that ``PolyOffsetDataPreprocessor`` takes."""
    return dict(
        inputs=default_collate([crop.pixels for crop in crops]),
        words=torch.from_numpy(join_rows([crop.words for crop in crops], number_images=True)),
        colour=default_collate([crop.colour for crop in crops]),
    )
