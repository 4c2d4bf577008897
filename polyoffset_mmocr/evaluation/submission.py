"""The result files that the ICDAR2015 and MLT competitions accept."""

from pathlib import Path

import cv2
import numpy as np

from ..errors import InputError
from ..geometry.polygons import is_simple, signed_area
from .results import Result, competition_name


def clockwise_quad(points: np.ndarray) -> np.ndarray:
    """Return four integer corners, clockwise on the screen from the top left."""
    quad = np.rint(points)
    if len(quad) != 4 or not is_simple(quad):
        quad = np.rint(cv2.boxPoints(cv2.minAreaRect(points.astype(np.float32))))
    if signed_area(quad) < 0:
        quad = quad[::-1]
    return np.roll(quad, -quad.sum(axis=1).argmin(), axis=0).astype(int)


def file_name(result: Result) -> str:
    if result.source:
        return competition_name(Path(result.source).stem) + '.txt'
    return competition_name(result.path.stem.removeprefix('res_')) + '.txt'


def file_text(result: Result, with_scores: bool, score_thr: float | None) -> str:
    """Write a line for each detection, in the frame of the stored pixels as the benchmarks ask."""
    scores = np.ones(len(result.polygons)) if result.scores is None else result.scores
    if with_scores and not ((scores >= 0) & (scores <= 1)).all():
        raise InputError(f'{result.path}: MLT takes only scores from 0 to 1.')
    lines = []
    for points, score in zip(result.turned(1).polygons, scores, strict=True):
        if score_thr is None or np.float32(score) >= np.float32(score_thr):
            corners = ','.join(map(str, clockwise_quad(points).reshape(-1)))
            lines.append(f'{corners},{score:.6f}\r\n' if with_scores else f'{corners}\r\n')
    return ''.join(lines)
