"""The result files that the ICDAR2015 and MLT competitions accept."""

from pathlib import Path

import cv2
import numpy as np

from ..datasets.formats.records import rectangle
from ..errors import InputError
from ..geometry.polygons import is_simple, signed_area
from .results import Result, competition_name


def clockwise_quad(points: np.ndarray, size: tuple[int, int] | None = None) -> np.ndarray:
    """Return four integer corners, clockwise on the screen from the top left.

    None is negative, nor beyond an image of this (width, height).
    """
    quad = np.rint(points)
    if len(quad) != 4 or not is_simple(quad):
        quad = np.rint(cv2.boxPoints(cv2.minAreaRect(points.astype(np.float32))))
    inside = quad.clip(0, np.subtract(size, 1) if size else None)
    if (inside != quad).any() and not is_simple(inside):
        inside = np.reshape(rectangle([*inside.min(0), *inside.max(0)]), (4, 2))
    quad = inside[::-1] if signed_area(inside) < 0 else inside
    return np.roll(quad, -quad.sum(axis=1).argmin(), axis=0).astype(int)


def file_name(result: Result) -> str:
    stem = Path(result.source).stem if result.source else result.path.stem.removeprefix('res_')
    try:
        stem.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"{str(result.path)!a}: the image's name is not UTF-8, so no zip can hold it. "
            'Rename the image, and detect again.'
        ) from error
    return competition_name(stem) + '.txt'


def file_text(result: Result, with_scores: bool, score_thr: float | None) -> str:
    """Write a line for each detection, in the frame of the stored pixels as the benchmarks ask."""
    scores = np.ones(len(result.polygons)) if result.scores is None else result.scores
    if with_scores and not ((scores >= 0) & (scores <= 1)).all():
        raise InputError(f'{result.path}: MLT takes only scores from 0 to 1.')
    lines, stored = [], result.completed(result.source).turned(1)
    for points, score in zip(stored.polygons, scores, strict=True):
        if score_thr is None or np.float32(score) >= np.float32(score_thr):
            corners = ','.join(map(str, clockwise_quad(points, stored.size).reshape(-1)))
            lines.append(f'{corners},{score:.6f}\r\n' if with_scores else f'{corners}\r\n')
    return ''.join(lines)
