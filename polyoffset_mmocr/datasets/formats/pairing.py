"""Finds the image that a label belongs to."""

import os
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...files.folders import walk
from ...files.suffixes import is_image
from .files import LabelFile, split_of
from .records import Label


@dataclass
class LabelledImage:
    """A label, the file it came from, and the images that match its name best: ideally one."""

    label: Label
    file: LabelFile
    split: str
    images: list[str]


def fold(name: str) -> str:
    """Return a name without the differences that copying between systems brings."""
    return unicodedata.normalize('NFC', name).casefold()


def stem_key(name: str) -> str:
    name = name.replace('\\', '/').rpartition('/')[2]
    return fold(os.path.splitext(name)[0] if is_image(name) else name)


def closeness(name: str, file: LabelFile, path: str) -> tuple[int, ...]:
    """Rank an image as the one that ``file`` calls ``name``: by its name, then by its folder."""

    def shared(first: Sequence[str], second: Sequence[str]) -> int:
        return len(os.path.commonprefix([tuple(first), tuple(second)]))

    *folders, image = Path(path).parts
    *named_folders, named_image = name.replace('\\', '/').split('/')
    label_folders = file.path.parent.parts
    return (
        named_image in (image, os.path.splitext(image)[0]),
        fold(named_image) == fold(image),
        shared(folders[::-1], named_folders[::-1]),
        shared(folders, label_folders),
        shared(folders[::-1], label_folders[::-1]),  # labels/shop beside images/shop
        tuple(folders) == label_folders,
    )


def _widening(paths: list[str], folder: str) -> Iterator[list[str]]:
    """Yield the sorted paths under a folder, and then under each folder above it.

    Ranking them all would be quadratic where each of many folders has its own 001.jpg.
    """
    parts = folder.split(os.sep)
    twin = f'{os.sep}{parts[-1]}{os.sep}'  # images/shop for labels/shop
    for depth in range(len(parts), -1, -1):
        prefix = ''.join(part + os.sep for part in parts[:depth])
        under = paths[bisect_left(paths, prefix) : bisect_left(paths, prefix + chr(0x10FFFF))]
        yield [path for path in under if path.find(twin, len(prefix)) >= 0]
        yield under


class ImageFinder:
    """Looks for images where a label says they are, and then by name under a folder."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = str(folder or '')

    def paths(self) -> Iterator[str]:
        return filter(is_image, walk(self.folder, strict=False) if self.folder else [])

    @cached_property
    def by_stem(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in self.paths():
            index[stem_key(path)].append(path)
        return {stem: sorted(paths) for stem, paths in index.items()}

    def as_stated(self, name: str, file: LabelFile) -> str | None:
        """Return the image, if it is just where ``file`` says."""
        for root in filter(None, (os.path.dirname(file.path), self.folder)):
            path = os.path.abspath(os.path.join(root, name.replace('\\', '/')))
            if path != str(file.path) and os.path.isfile(path):
                return path
        return None

    def find(self, name: str, file: LabelFile, split: str | None) -> list[str]:
        """Return the best matches for an image named in ``file``, whose path names ``split``."""
        name, folder = name.replace('\\', '/'), os.path.dirname(file.path)
        if path := self.as_stated(name, file):
            return [path]
        namesakes = self.by_stem.get(stem_key(name), [])
        for paths in _widening(namesakes, folder) if len(namesakes) > 1 else [namesakes]:
            # ICDAR2015 has an img_1.jpg in each split, and a missing one must not become the other.
            paths = [path for path in paths if not split or self.split(path) in (None, split)]
            if len(paths) > 1:
                ranks = {p: (self.split(p) == split, closeness(name, file, p)) for p in paths}
                best = max(ranks.values())
                return [path for path in paths if ranks[path] == best]
            if paths:
                return paths
        return []

    def split(self, path: str) -> str | None:
        """Return the split that an image's folders name, below the folder that is searched."""
        inside = self.folder and path.startswith(os.path.join(self.folder, ''))
        return split_of(os.path.dirname(path)[len(self.folder) :]) if inside else None
