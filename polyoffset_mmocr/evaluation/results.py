"""One image's detections, and the frame that their coordinates are in."""

import contextlib
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..files.images import read_header
from ..geometry.orientation import inverse_orientation, orient_points, oriented_size


@dataclass
class Result:
    """One image's detections.

    Attributes:
        path: The result file, which runs through the zip for a member of one.
        polygons: (n, 2) arrays of x and y.
        scores: ``None`` where the file gives none.
        source: The image's path, where the file gives it.
        orientation: The EXIF orientation under which the polygons fit the pixels. A text file
            does not say, and is taken to be in the frame of the labels.
        size: The width and height of that frame, where the file gives them.
        as_viewed: The detector applied the image's EXIF orientation, and did not say what it was.
    """

    path: Path
    polygons: list[np.ndarray]
    scores: np.ndarray | None
    source: str | None = None
    orientation: int | None = None
    size: tuple[int, int] | None = None
    as_viewed: bool = False

    def completed(self, *images: str | None) -> 'Result':
        """Fill in the frame from the first of these copies of the image that can be read."""
        if self.as_viewed or (self.orientation and not self.size):
            for image in filter(None, images):
                with contextlib.suppress(InputError):
                    stored, exif = read_header(image)
                    orientation = self.orientation or exif
                    size = self.size or oriented_size(stored, orientation)
                    return replace(self, orientation=orientation, size=size, as_viewed=False)
        return self

    def turned(self, orientation: int, size: tuple[int, int] | None = None) -> 'Result':
        """Return the result in the frame of another orientation, whose size is given if known."""
        if self.orientation is None or self.orientation == orientation:
            return self
        if self.size:
            stored = oriented_size(self.size, self.orientation)
        elif size:
            stored = oriented_size(size, orientation)
        else:
            raise InputError(f'{self.path}: turning its polygons needs "width" and "height".')
        undo = inverse_orientation(self.orientation)
        own_size = oriented_size(stored, self.orientation)
        polygons = [
            orient_points(orient_points(points, undo, own_size), orientation, stored)
            for points in self.polygons
        ]
        size = oriented_size(stored, orientation)
        return replace(self, polygons=polygons, orientation=orientation, size=size)


def check_scores(results: list[Result], purpose: str) -> None:
    if any(result.scores is None for result in results):
        raise InputError(f'{purpose} needs scores, and these results have none.')


def competition_name(stem: str) -> str:
    """Return the stem of an image's result file. MLT's ``ts_img_1`` has ``res_img_1``."""
    return 'res_' + re.sub(r'^t[rs]_(?=img_\d+$)', '', stem)
