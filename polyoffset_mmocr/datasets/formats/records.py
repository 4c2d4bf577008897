"""What every label format is read into."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from .files import LabelFile

DONT_CARE = '###'
Instance = dict[str, Any]


@dataclass
class Label:
    """The words of one image.

    Attributes:
        image: The image as the label names it: a path, or a name without its extension.
        size: The (width, height) that the label states, if any.
        orientation: The EXIF orientation that turns the stored pixels into those that were
            labelled, or None where these are whatever a viewer shows.
    """

    image: str
    instances: list[Instance]
    size: tuple[int, int] | None = None
    orientation: int | None = 1


@dataclass(frozen=True)
class Format:
    """A label format.

    Attributes:
        recognises: Whether a file is evidently in this format.
        read: The labels in a file.
        file_per_image: Whether a file is named after its image, and so not after a split.
        benchmark: Whether its folders have published names, so the source's own names a split.
        gives_way_to: The formats that are read instead, where a source has them too.
    """

    name: str
    suffixes: tuple[str, ...]
    recognises: Callable[[LabelFile], bool]
    read: Callable[[LabelFile], Iterator[Label]]
    file_per_image: bool = False
    benchmark: bool = False
    gives_way_to: tuple[str, ...] = ()


def number(value: Any) -> float:
    """Return a finite coordinate, as an integer where it is whole."""
    try:
        result = float(value)
    except (TypeError, ValueError):
        result = math.nan
    if not math.isfinite(result):
        raise ValueError(f'expected a coordinate, found {repr(value)[:40]}')
    return int(result) if result.is_integer() else result


def flatten(points: Iterable[Sequence[Any]]) -> list[Any]:
    """Turn [[x, y], ...] into [x, y, ...]."""
    coordinates = []
    for point in points:
        if isinstance(point, str) or len(point) != 2:
            raise ValueError(f'expected a point [x, y], found {repr(point)[:40]}')
        coordinates.extend(point)
    return coordinates


def rectangle(x1: float, y1: float, x2: float, y2: float) -> list[float]:
    """Return the clockwise corners of the upright rectangle with these opposite corners."""
    (left, right), (top, bottom) = sorted([x1, x2]), sorted([y1, y2])
    return [left, top, right, top, right, bottom, left, bottom]


def instance(coordinates: Iterable[Any], text: str, ignore: bool, **extra: Any) -> Instance:
    """Return one word in MMOCR's form, with its polygon as written."""
    polygon = [number(value) for value in coordinates]
    if not polygon or len(polygon) % 2:
        raise ValueError(f'a polygon needs pairs of coordinates, but has {len(polygon)} numbers')
    xs, ys = polygon[::2], polygon[1::2]
    bbox = [min(xs), min(ys), max(xs), max(ys)]
    return dict(polygon=polygon, bbox=bbox, bbox_label=0, ignore=bool(ignore), text=text, **extra)
