"""Finds the labelled image that each result file is about."""

import filecmp
import os
import re
from collections import defaultdict
from collections.abc import Sequence

from ..datasets.formats.pairing import fold, stem_key
from ..errors import InputError
from .results import Result, competition_name

Rank = tuple[bool, int, bool]


def _likeness(image: str, claimed: str) -> Rank:
    """Rank by the folders that two paths share at their ends, and then by the whole file name."""
    (name, *folders), (claimed_name, *claimed_folders) = (
        re.split(r'[/\\]', fold(path))[::-1] for path in (image, claimed)
    )
    return False, len(os.path.commonprefix([folders, claimed_folders])), name == claimed_name


def _differ(source: str | None, image: str) -> bool:
    """Tell whether both files are at hand and hold other bytes: many sets have an ``img_1.jpg``."""
    if source and os.path.isfile(source) and os.path.isfile(image):
        return not filecmp.cmp(source, image, shallow=False)
    return False


class _Images:
    """The labelled images, by real path and by every name that a result file may have."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = paths
        self.by_path = {os.path.realpath(path): index for index, path in enumerate(paths)}
        self.by_name = defaultdict(list)
        for index, path in enumerate(paths):
            for name in {stem_key(path), competition_name(stem_key(path))}:
                self.by_name[name].append(index)

    def find(self, result: Result) -> tuple[int, Rank] | None:
        """Return the image that fits a result best, and how well."""
        if result.source and os.path.isfile(result.source):
            index = self.by_path.get(os.path.realpath(result.source))
            if index is not None:
                return index, (True, 0, True)
        claimed = result.source or str(result.path.with_suffix(''))
        named = self.by_name.get(stem_key(claimed), [])
        ranks = {index: _likeness(self.paths[index], claimed) for index in named}
        top = max(ranks.values(), default=None)
        best = [i for i in named if ranks[i] == top and not _differ(result.source, self.paths[i])]
        if len(best) > 1:
            raise InputError(
                f'{result.path} could be the result of {self.paths[best[0]]} or of '
                f"{self.paths[best[1]]}. Mirror the images' subfolders, or keep the image's "
                'extension in the name.'
            )
        return (best[0], ranks[best[0]]) if best else None


def pair_results(image_paths: Sequence[str], results: Sequence[Result]) -> list[Result | None]:
    """Return each image's result: by the source path that it records, or else by its name."""
    images = _Images(image_paths)
    claims = defaultdict(list)
    for result in results:
        if found := images.find(result):
            claims[found[0]].append((found[1], result))
    paired: list[Result | None] = [None] * len(image_paths)
    for index, rivals in claims.items():
        top = max(rank for rank, _ in rivals)
        best = [result for rank, result in rivals if rank == top]
        if len(best) > 1:
            raise InputError(
                f'{best[0].path} and {best[1].path} both claim the image {image_paths[index]}. '
                'Score a folder that holds only one of them.'
            )
        paired[index] = best[0]
    return paired
