"""Surveys the images and labels of one data set."""

import os
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely
from tqdm import tqdm

from ...errors import InputError
from ...files.images import open_image
from ...geometry.orientation import oriented_size
from ...geometry.polygons import repair
from ...inference.sizing import SizeRule

# Training or its scores would be wrong.
FAULTS = (
    'missing images',
    'unreadable images',
    'sizes that disagree with the labels',
    'images that the pipeline turns otherwise than their labels',
    'unreadable labels',
    'words that lie wholly outside their image',
    'data sets that cannot be used',
    'samples that cannot be made',
)
# Training copes with these.
REMARKS = (
    'polygons that cross themselves (repaired in training)',
    'polygons without area (left out of training)',
    'polygons out of bounds',
    'words too small at the configured size (ignored in training)',
)
MISSING, UNREADABLE, WRONG_SIZE, WRONG_FRAME, BAD_LABEL, ASTRAY, BAD_SET, BAD_SAMPLE = FAULTS
CROSSING, EMPTY, OUTSIDE, SMALL = REMARKS
_CHUNK = 256
_THREADS = 4  # Each holds a decoded image.


@dataclass
class Survey:
    """The findings on one data set.

    Args:
        size: The size at which the network sees its images.
        min_ratio: The least A/L, in pixels at that size, of a word that is trained on.
        frame: Which pixels its pipeline loads: as ``labelled``, as ``stored`` or as a ``viewer``.
    """

    name: str
    size: SizeRule = SizeRule()
    min_ratio: float = 0
    frame: str = 'labelled'
    counts: Counter[str] = field(default_factory=Counter)
    found: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def run(self, dataset: Any, limit: int | None = None) -> None:
        """Decode the images and look at their labels: all, or ``limit`` spread over the set."""
        total = self.counts['total'] = len(dataset)
        indices = np.linspace(0, total - 1, min(total, limit or total)).round().astype(int).tolist()
        bar = tqdm(total=len(indices), unit=' images', delay=2, leave=False, disable=None)
        with ThreadPoolExecutor(_THREADS) as pool, bar:
            for start in range(0, len(indices), _CHUNK):
                infos = [dataset.get_data_info(i) for i in indices[start : start + _CHUNK]]
                for info, header in zip(infos, pool.map(_decode, infos), strict=True):
                    self._look_at(info, header)
                    bar.update()

    def _look_at(self, info: dict, header: tuple[tuple[int, int], int] | InputError) -> None:
        path, size = info['img_path'], (info.get('width'), info.get('height'))
        self.counts['images'] += 1
        if isinstance(header, InputError):
            exists = os.path.exists(path)
            self.found[UNREADABLE if exists else MISSING].append(str(header) if exists else path)
        else:
            (stored, exif), orientation = header, info.get('orientation', 1)
            stated, size = size, oriented_size(stored, orientation)
            # MMOCR's preparer states the turned size of an image whose labels fit the stored one.
            by_mmocr = 'orientation' not in info and stated == oriented_size(stored, exif)
            if all(stated) and stated != size and not (by_mmocr and _fits(info, size)):
                sizes = [f'{width}x{height}' for width, height in (size, stated)]
                self.found[WRONG_SIZE].append(f'{path} is {sizes[0]}, labelled as {sizes[1]}')
            loaded = {'labelled': orientation, 'stored': 1, 'viewer': exif}[self.frame]
            if loaded != orientation:
                self.found[WRONG_FRAME].append(
                    f'{path} is loaded with EXIF orientation {loaded} but labelled with '
                    f"{orientation}; load it with dict(type='ReadImage'), then LoadImageFromNDArray"
                )
        for number, word in enumerate(info.get('instances', []), 1):
            self.counts['words'] += 1
            self.counts['ignored'] += bool(word.get('ignore'))
            flaws = self._flaws(word, size)
            is_lost = word.get('ignore') or {BAD_LABEL, EMPTY, ASTRAY, SMALL} & set(flaws)
            self.counts['usable'] += not is_lost
            for kind in flaws:
                self.found[kind].append(f'{path}, word {number}')

    def _flaws(self, word: dict, size: tuple[Any, Any]) -> list[str]:
        if (points := _points(word)) is None:
            return [BAD_LABEL]
        if (mended := repair(points)) is None:
            return [EMPTY]
        flaws = [] if mended is points else [CROSSING]
        if all(size):
            shape = shapely.Polygon(mended)
            if not word.get('ignore') and not shape.intersection(shapely.box(0, 0, *size)).area:
                return [ASTRAY]
            if (points < -1).any() or (points > np.add(size, 1)).any():
                flaws.append(OUTSIDE)
            ratio = shape.area / shape.length * self.size.scale(*size[::-1])
            if ratio < self.min_ratio and not word.get('ignore'):
                flaws.append(SMALL)
        return flaws


def _points(word: dict) -> np.ndarray | None:
    try:
        return np.array(word['polygon'], np.float32).reshape(-1, 2)
    except (KeyError, TypeError, ValueError):
        return None


def _fits(info: dict, size: tuple[int, int]) -> bool:
    polygons = (_points(word) for word in info.get('instances', []))
    return all(p is None or (p <= np.multiply(size, 1.05)).all() for p in polygons)


def _decode(info: dict) -> tuple[tuple[int, int], int] | InputError:
    """Return an image's stored size and EXIF orientation. Only decoding shows a file cut short."""
    try:
        with open_image(info['img_path']) as image:
            image.decode(1)
            return image.size, image.orientation
    except InputError as error:
        return error
