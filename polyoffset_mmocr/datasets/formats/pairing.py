"""Finds the image that a label belongs to."""

import os
import unicodedata
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from .files import LabelFile, split_of, walk

IMAGE_SUFFIXES = ('.jpg', '.jpeg', '.jfif', '.png', '.bmp', '.gif', '.tif', '.tiff', '.webp')


def is_image(name: str) -> bool:
    return name.lower().endswith(IMAGE_SUFFIXES)


def fold(name: str) -> str:
    """Return a name without the differences that copying between systems brings."""
    return unicodedata.normalize('NFC', name).casefold()


def stem_key(name: str) -> str:
    name = os.path.basename(name)
    return fold(os.path.splitext(name)[0] if is_image(name) else name)


def _shared(first: list[str], second: list[str]) -> int:
    return len(os.path.commonprefix([first, second]))


class ImageFinder:
    """The images under a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = str(folder)

    @cached_property
    def by_stem(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in filter(is_image, walk(self.folder)):
            index[stem_key(path)].append(path)
        return dict(index)

    def find(self, name: str, file: LabelFile, split: str | None) -> str | None:
        """Return the image that ``file``, whose path names ``split``, calls ``name``."""
        name = name.replace('\\', '/')
        folder = str(file.path.parent)
        if os.path.isfile(path := os.path.join(folder, name)) and is_image(name):
            return os.path.abspath(path)
        # ICDAR2015 has an img_1.jpg in each split, and a missing one must not become the other.
        candidates = [
            path
            for path in self.by_stem.get(stem_key(name), [])
            if split is None or self._split(path) in (None, split)
        ]

        def closeness(path: str) -> tuple[int, bool, int]:
            parts = fold(path).split(os.sep)
            return (
                _shared(parts[::-1], fold(name).split('/')[::-1]),
                self._split(path) == split,
                _shared(parts[:-1], fold(folder).split(os.sep)),
            )

        if len(candidates) > 1:
            candidates.sort(key=closeness, reverse=True)
            if closeness(candidates[0]) == closeness(candidates[1]):
                raise file.error(f'{name} could be {candidates[0]} or {candidates[1]}')
        return candidates[0] if candidates else None

    def _split(self, path: str) -> str | None:
        return split_of(os.path.dirname(path)[len(self.folder) :])
