"""The one path from an image to its words."""

import copy
import functools
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, overload

import numpy as np

from ..decoding.decoder import Decoder
from ..decoding.text import Text
from ..errors import InputError
from ..files.inputs import AnyImage
from .loading import load_parts
from .looks import Look, View, look_at
from .mixing import text_of_looks
from .network import ModelParts
from .second_look import first_views, with_second_look
from .sizing import FULL_RESOLUTION, SizeRule
from .stream import detect_each

MAX_SIDE = 8192
MIN_SIZE, MIN_TILE = 32, 128


class Predictor:
    """Finds the words in images. Threads may share one.

    Args:
        model: A bundled model's name, a run's work dir, a file from ``polyoffset export``, a config
            or its path, or a built ``PolyOffset``. With a ``decoder``, it is any ``Network``.
        weights: A path or URL, which a config needs. Nothing in the file is run.
        device: By default a GPU, if there is one.
        size: Look once, at this long side or within this dict of ``SizeRule``'s limits. By default
            each piece of text gets a second look, at a size that suits it.
        tile: Look once, at full resolution, in tiles of at most this side.
        two_sizes: Add the second look to a ``size`` or to tiles.
        quad: Whether to give four corners for each word, or as many as it needs.
        lines: Whether to give a polygon for each line of text, and not for each word.
        score_thr: The lowest score kept.

    An option that is ``None`` keeps the model's own value.
    """

    def __init__(
        self,
        model: Any = 'default',
        decoder: Decoder | None = None,
        *,
        weights: str | os.PathLike | None = None,
        device: str | None = None,
        size: int | dict | SizeRule | None = None,
        tile: int | None = None,
        two_sizes: bool | None = None,
        quad: bool | None = None,
        lines: bool = False,
        score_thr: float | None = None,
    ) -> None:
        _check_options(size, tile, score_thr)
        if not isinstance(decoder, Decoder | None):
            raise InputError(f'{decoder!r} is not a decoder. Give weights as weights=.')
        parts = ModelParts(model, decoder) if decoder else load_parts(model, weights, device)
        self.network, self.decoder, self.tile = parts.network, copy.copy(parts.decoder), tile
        self.size = FULL_RESOLUTION if tile else parts.size if size is None else SizeRule.of(size)
        self.two_sizes = parts.two_sizes if two_sizes is None else two_sizes
        self.lines = lines
        if quad is not None:
            self.decoder.text_repr_type = 'quad' if quad else 'poly'
        if score_thr is not None:
            self.decoder.score_thr = score_thr

    @overload
    def __call__(self, images: list | tuple) -> list[Text]: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, images: AnyImage) -> Text: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, images: Iterable[AnyImage]) -> Iterator[Text]: ...  # type: ignore[overload-cannot-match]
    def __call__(self, images: Any) -> Any:
        """Return the ``Text`` of a path, bytes, a PIL image or a BGR array.

        A list or tuple of those gives a list, and any other iterable gives an iterator that reads
        only a few images ahead. An image that cannot be read raises ``InputError``.
        """
        is_one = isinstance(images, AnyImage) or hasattr(images, 'shape')
        if is_one or isinstance(images, Mapping) or not isinstance(images, Iterable):
            return next(self._each([images]))
        results = self._each(images)
        return list(results) if isinstance(images, list | tuple) else results

    def _each(self, images: Iterable[AnyImage]) -> Iterator[Text]:
        for result in detect_each(self.find_text, images, lambda _, found: found.text):
            if isinstance(result, InputError):
                raise result
            yield result

    def find_text(self, image: np.ndarray) -> Text:
        """Detect in one 8-bit BGR image, in the calling thread."""
        text = self._words(image)
        return text.as_lines(self.decoder.text_repr_type == 'quad') if self.lines else text

    def _words(self, image: np.ndarray) -> Text:
        return text_of_looks(self.looks(image), self.decoder, image)

    def first_looks(self, image: np.ndarray) -> list[Look]:
        """Run the network on the whole of an 8-bit BGR image."""
        height, width = image.shape[:2]
        if self.size is None:
            views = first_views(height, width)
        else:
            views = [View((0, 0, width, height), self.size.apply(height, width))]
        return look_at(self.network, image, views, self.tile)

    def looks(self, image: np.ndarray, first: list[Look] | None = None) -> list[Look]:
        """Return the first looks, which may have been taken already, and then any further ones."""
        first = first or self.first_looks(image)
        if self.size is None or self.two_sizes:
            see = functools.partial(look_at, self.network, image, tile=self.tile)
            return with_second_look(see, first, self.decoder.layout, image)
        return first


def _check_options(size: object, tile: int | None, score_thr: float | None) -> None:
    if size is not None and tile is not None:
        raise InputError('Tiles are at full resolution: give a size or tiles, not both.')
    if not isinstance(size, int | float | dict | SizeRule | None):
        raise InputError(f'The size is one number, the long side, not {size!r}.')
    if isinstance(size, int | float) and not MIN_SIZE <= size <= MAX_SIDE:
        raise InputError(
            f'The size must be from {MIN_SIZE} to {MAX_SIDE}, not {size}. Beyond, use tiles.'
        )
    if tile is not None and tile not in range(MIN_TILE, MAX_SIDE + 1):
        raise InputError(f'A tile side must be from {MIN_TILE} to {MAX_SIDE}, not {tile}.')
    if score_thr is not None and not 0 <= score_thr <= 1:
        raise InputError(f'The score threshold must be from 0 to 1, not {score_thr}.')
