"""Expands files, folders and globs into images, each with its own name for the results."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath

import numpy as np
from PIL import Image

from ..errors import InputError
from .folders import matches, walk
from .images import open_image
from .results import is_result_image
from .suffixes import TIFF_SUFFIXES, is_image, is_pdf


@dataclass(frozen=True)
class ImageFile:
    """One image: its absolute path, its results' relative path without suffix, and its page."""

    path: str
    name: str
    page: int = 0


Inputs = str | os.PathLike | Iterable[str | os.PathLike]
AnyImage = str | os.PathLike | ImageFile | bytes | bytearray | memoryview | Image.Image | np.ndarray


def find_images(inputs: Inputs) -> list[ImageFile]:
    """List the images and pages in files, folders and globs. A file that is named always counts."""
    roots: dict[str, str] = {}
    for given in [inputs] if isinstance(inputs, str | os.PathLike) else inputs:
        root, paths = _expand(os.path.expanduser(given))
        if not paths:
            raise InputError(f'{given}: no images found')
        for path in paths:
            roots.setdefault(path, root)
    names = [path[len(os.path.join(root, '')) :] for path, root in roots.items()]
    if len(set(names)) < len(names):
        common = len(os.path.commonprefix([_parts(root) for root in roots.values()]))
        names = [os.path.join(*_parts(path)[common:]) for path in roots]
    sources = [
        (path, name, page, f'.page{number}' if number > 1 else '')
        for path, name in zip(roots, _shorten(names), strict=True)
        for number, page in enumerate(_pages(path), 1)
    ]
    unique = _number_repeats([name + tail for _, name, _, tail in sources])
    return [ImageFile(s[0], name, s[2]) for s, name in zip(sources, unique, strict=True)]


def distinct_names(file_names: list[str]) -> list[str]:
    """Return a name for each file's results, which is its stem where that is enough."""
    return _number_repeats(_shorten(file_names))


def _parts(path: str) -> list[str]:
    """Split a path. A drive of Windows becomes a folder, since two have no common parent."""
    anchor, *parts = PurePath(path).parts
    return [re.sub(r'\W+', '', anchor), *parts]


def _expand(given: str) -> tuple[str, list[str]]:
    """Return the folder that the results mirror, and the files, all as absolute paths."""
    path = os.path.abspath(given)
    if os.path.isdir(path):
        return path, list(filter(_is_input, walk(path)))
    if os.path.lexists(path):
        return os.path.dirname(path), [path]
    if not glob.has_magic(given):
        raise InputError(f'{given}: no such file or folder')
    root = next(parent for parent in Path(given).parents if not glob.has_magic(str(parent)))
    paths: list[str] = []
    for match in sorted(map(os.path.abspath, matches(given))):
        paths += filter(_is_input, walk(match) if os.path.isdir(match) else [match])
    return os.path.commonpath([os.path.abspath(root), *map(os.path.dirname, paths)]), paths


def _is_input(path: str) -> bool:
    """Tell images from hidden files, other files, and what an earlier run wrote."""
    name = os.path.basename(path)
    return (
        not name.startswith('.') and (is_image(name) or is_pdf(name)) and not is_result_image(path)
    )


def _pages(path: str) -> list[int]:
    if is_image(path) and not path.lower().endswith(TIFF_SUFFIXES):
        return [0]
    try:
        with open_image(path) as image:
            return image.pages()
    except InputError:  # reported when its turn comes
        return [0]


def _shorten(names: list[str]) -> list[str]:
    """Drop each suffix, unless the stem is another input's too. Some disks ignore case."""
    stems = [os.path.splitext(name)[0] for name in names]
    counts = Counter(
        text.casefold() for pair in zip(names, stems, strict=True) for text in set(pair)
    )
    return [
        stem if counts[stem.casefold()] == 1 else name
        for name, stem in zip(names, stems, strict=True)
    ]


def _number_repeats(names: list[str]) -> list[str]:
    taken: set[str] = set()
    unique = []
    for name in names:
        candidate, number = name, 1
        while candidate.casefold() in taken:
            number += 1
            candidate = f'{name}.{number}'
        taken.add(candidate.casefold())
        unique.append(candidate)
    return unique
