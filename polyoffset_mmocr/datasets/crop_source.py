"""One data set that crops are cut from."""

from collections import Counter
from typing import Any, NamedTuple

import cv2
import numpy as np
from mmengine.logging import print_log
from mmocr.registry import DATASETS

from ..errors import InputError
from ..files.images import read_image
from ..geometry.instances import WordArrays, gather_words
from ..inference.sizing import SizeRule
from .cache import ImageCache, RecentValues

SURVEYED_IMAGES = 20_000  # a larger set is sampled, and is not cached
IN_USE = 32  # images of an endless source, of which a tile takes one, so that a batch shows many
AHEAD = 48  # further images that are ready: as many as one worker may be ahead of another


class Picture(NamedTuple):
    pixels: np.ndarray  # possibly reduced
    size: tuple[int, int]  # the width and height that the words refer to
    words: WordArrays


def words_of(info: dict) -> WordArrays:
    instances = info.get('instances', [])
    return gather_words(
        [instance['polygon'] for instance in instances],
        [instance.get('ignore', False) for instance in instances],
    )


class CropSource:
    """A data set, with how often and how large its images appear.

    Args:
        dataset: Config of an MMEngine data set. Its pipeline is not used. If it is ``endless``,
            it renders an image for any index.
        weight: Its share of the tiles, relative to the other sources' weights.
        size: The size that detection will use: a long side, or the limits of ``SizeRule``.
        scale: The least and greatest scale, relative to that size.
        reuse: For an endless data set, about how many tiles are cut from each image.
        anchored: Whether its crops teach the model to stay as it started, in place of their
            labels. It needs ``AnchorHook``.
    """

    def __init__(
        self,
        dataset: Any,
        weight: float = 1,
        size: int | dict | None = None,
        scale: tuple[float, float] = (0.5, 1.5),
        reuse: float = 8,
        anchored: bool = False,
    ) -> None:
        if weight <= 0 or not 0 < scale[0] <= scale[1]:
            raise ValueError(f'weight and scale must be above 0, got {weight} and {scale}')
        self.dataset = DATASETS.build(dataset) if isinstance(dataset, dict) else dataset
        self.weight, self.size, self.scale, self.reuse = weight, SizeRule.of(size), scale, reuse
        self.anchored = anchored
        self.endless = getattr(self.dataset, 'endless', False)
        self.name = getattr(self.dataset, 'ann_file', None) or type(self.dataset).__name__
        self._cache: ImageCache | None = None
        self._words: list[WordArrays] = []  # of the cached images
        if self.endless:
            room = self.load(0).pixels.nbytes + 2**19  # and that of a page's words
            self._rendered = RecentValues(IN_USE + 2 * AHEAD, room)

    def survey(self, budget: int) -> tuple[int, int]:
        """Report on the labels, and cache the images if they fit in ``budget`` bytes.

        Returns the number of words to learn from, and the bytes taken.
        """
        count = len(self.dataset)
        if not count:
            raise InputError(
                f'{self.name} has no image to train on: it is empty, or its filter removed them '
                'all, as happens when every label is ignored (###).'
            )
        indices = np.linspace(0, count - 1, min(count, SURVEYED_IMAGES), dtype=int).tolist()
        totals: Counter = Counter()
        shapes, all_words = [], []
        for info in map(self.dataset.get_data_info, indices):
            words = words_of(info)
            all_words.append(words)
            totals['words'] += int((~words.ignored).sum())
            totals['ignored'] += int(words.ignored.sum())
            totals['repaired'] += words.repaired
            totals['left out as empty'] += words.unusable
            shapes.append(self._kept_shape(info.get('height', 0), info.get('width', 0)))
        needed = int(np.prod(shapes, axis=1, dtype=np.int64).sum()) * 3
        fits = len(indices) == count and np.min(shapes) > 0 and needed <= budget
        if fits:
            self._cache, self._words = ImageCache(np.array(shapes)), all_words
        counts = ', '.join(f'{number} {kind}' for kind, number in totals.items())
        memory = f'decoded once, in {needed / 2**30:.1f} GiB' if fits else 'decoded at each use'
        print_log(f'{self.name}: {len(indices)} of {count} images; {counts}; {memory}', 'current')
        return totals['words'], needed if fits else 0

    def _kept_shape(self, height: int, width: int) -> tuple[int, int]:
        """Return the size beyond which no crop needs the image."""
        if not height or not width:
            return 0, 0
        scale = min(1, self.size.scale(height, width) * self.scale[1])
        return max(1, round(height * scale)), max(1, round(width * scale))

    def render(self, series: tuple[int, ...], number: int) -> Picture:
        """Return this image of a random series from an endless data set. Workers share them."""
        index = int(np.random.default_rng([*series, number, 1]).integers(len(self.dataset)))
        stored_index, picture = self._rendered.get(number) or (None, None)
        if picture is None or stored_index != index:
            picture = self.load(index)
            self._rendered.put(number, (index, picture))
        return picture

    def load(self, index: int) -> Picture:
        if self._cache and (found := self._cache.get(index)):
            return Picture(*found, self._words[index])
        info = self.dataset.get_data_info(index)
        image = info.get('img')
        if image is None:
            image = read_image(info['img_path'], info.get('orientation', 1))
        size = image.shape[1], image.shape[0]
        shape = self._cache.shapes[index] if self._cache else self._kept_shape(*image.shape[:2])
        if tuple(shape) != image.shape[:2]:
            image = cv2.resize(image, (shape[1], shape[0]), interpolation=cv2.INTER_AREA)
        if self._cache:
            self._cache.put(index, image, size)
        return Picture(image, size, words_of(info))
