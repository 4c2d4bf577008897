"""Reads a detector's results: JSON as ``detect`` and MMOCR write it, or competition text files."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..datasets.formats.files import LabelFile, LabelSource
from ..errors import InputError
from ..geometry.orientation import inverse_orientation, orient_points, oriented_size

MAX_VALUE = 1e7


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
    """

    path: Path
    polygons: list[np.ndarray]
    scores: np.ndarray | None
    source: str | None = None
    orientation: int | None = None
    size: tuple[int, int] | None = None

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


def _numbers(values: Any) -> np.ndarray:
    numbers = np.asarray(values, np.float64)
    if not (np.abs(numbers) <= MAX_VALUE).all():
        raise ValueError(f'a number is not finite, or is beyond {MAX_VALUE:,.0f}')
    return numbers


def _polygon(values: Any) -> np.ndarray:
    numbers = _numbers(values)
    if numbers.size < 6 or numbers.size % 2:
        raise ValueError(f'a polygon needs x and y of 3 or more points, not {numbers.size} numbers')
    return numbers.reshape(-1, 2)


def _read_text(file: LabelFile, y_first: bool) -> Result:
    """Read lines of ``x1,y1,x2,y2,…``, where a number left over at the end is the score."""
    polygons: list[np.ndarray] = []
    scores = []
    for number, line in file.lines():
        with file.reading(number):
            values = _numbers(re.split(r'\s*,\s*|\s+', line.rstrip(', \t')))
            if len(values) % 2:
                scores.append(values[-1])
            points = _polygon(values[: len(values) // 2 * 2])
            polygons.append(points[:, ::-1] if y_first else points)
            if len(scores) not in (0, len(polygons)):
                raise ValueError('some lines end in a score and some do not; is a number missing?')
    return Result(file.path, polygons, np.array(scores) if len(scores) == len(polygons) else None)


def _read_json(file: LabelFile) -> Result | None:
    """Read ``polygons`` and ``scores``, or return ``None`` for JSON of another kind."""
    record = file.json()
    if not isinstance(record, dict) or 'polygons' not in record:
        return None
    with file.reading():
        polygons = [_polygon(values) for values in record['polygons']]
        scores = _numbers(record.get('scores', [])) if 'scores' in record or not polygons else None
        if scores is not None and scores.shape != (len(polygons),):
            raise ValueError('"scores" must hold one number for each polygon')
        # MMOCR's own inferencer writes no orientation, and applies none.
        orientation = record.get('orientation', 1)
        if orientation not in range(1, 9):
            raise ValueError(f'"orientation" must be from 1 to 8, not {orientation!r}')
        size = (int(record['width']), int(record['height'])) if 'width' in record else None
    # It may have been written on Windows.
    source = str(record['source']).replace('\\', '/') if record.get('source') else None
    if source and record.get('frame'):  # labels are of a TIFF's first page only
        source += f', frame {record["frame"]}'
    return Result(file.path, polygons, scores, source, int(orientation), size)


def read_results(path: str | Path, y_first: bool = False) -> list[Result]:
    """Read a folder of results with its subfolders, a zip of them, or one file.

    Text files are read only where there are no JSON results, since ``detect`` can write both.
    """
    files = LabelSource(path).files()
    results = [result for f in files if f.suffix == '.json' and (result := _read_json(f))]
    results = results or [_read_text(file, y_first) for file in files if file.suffix == '.txt']
    if not results:
        raise InputError(f'{path} holds no results (.json with "polygons", or .txt).')
    unscored = [result for result in results if result.scores is None]
    scored = [result for result in results if result.scores is not None and result.polygons]
    if scored and unscored:
        raise InputError(f'{scored[0].path} has scores and {unscored[0].path} has none.')
    return results


def check_scores(results: list[Result], purpose: str) -> None:
    if any(result.scores is None for result in results):
        raise InputError(f'{purpose} needs scores, and these results have none.')


def competition_name(stem: str) -> str:
    """Return the stem of an image's result file. MLT's ``ts_img_1`` has ``res_img_1``."""
    return 'res_' + re.sub(r'^t[rs]_(?=img_\d+$)', '', stem)
