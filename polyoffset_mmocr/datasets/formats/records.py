"""What every label format is read into."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from .files import LabelFile

DONT_CARE = '###'
MAX_COORDINATE = 1e9
Instance = dict[str, Any]


@dataclass
class Label:
    """The words of one image.

    Attributes:
        image: The image as the label names it: a path, or a name without its extension.
        size: The (width, height) that the label states, if any.
        orientation: The EXIF orientation that turns the stored pixels into those that were
            labelled, if the label states it.
    """

    image: str
    instances: list[Instance]
    size: tuple[int, int] | None = None
    orientation: int | None = None


@dataclass(frozen=True)
class Format:
    """A label format.

    Attributes:
        names: A pattern for the file names that are this format's whatever they hold, so that an
            empty or damaged file is read or reported, and not passed over.
        recognises: Whether the content of a file is evidently in this format.
        read: The labels in a file.
        frame: Whether labels fit the pixels as ``stored`` or as a ``viewer`` turns them. None
            where that depends on the tool that wrote them.
        file_per_image: Whether a file is named after its image, and so not after a split.
        gives_way_to: The formats that are read instead, where a source has them too.
    """

    name: str
    suffixes: tuple[str, ...]
    recognises: Callable[[LabelFile], bool]
    read: Callable[[LabelFile], Iterator[Label]]
    names: str = ''
    frame: str | None = 'stored'
    file_per_image: bool = False
    gives_way_to: tuple[str, ...] = ()


def number(value: Any) -> float:
    """Return a finite coordinate, as an integer where it is whole."""
    try:
        result = float(value)
    except (TypeError, ValueError):
        result = math.nan
    if not abs(result) < MAX_COORDINATE:  # NaN too.
        raise ValueError(f'expected a coordinate, found {repr(value)[:40]}')
    return int(result) if result.is_integer() else result


def stated_size(width: Any, height: Any) -> tuple[int, int] | None:
    """Return (width, height), or None where a tool has left them null or zero."""
    return (round(float(width)), round(float(height))) if width and height else None


def flatten(points: Iterable[Sequence[Any]]) -> list[Any]:
    """Turn [[x, y], ...] into [x, y, ...]."""
    coordinates: list[Any] = []
    for point in points:
        if isinstance(point, str) or len(point) != 2:
            raise ValueError(f'expected a point [x, y], found {repr(point)[:40]}')
        coordinates.extend(point)
    return coordinates


def rectangle(corners: Iterable[Any]) -> list[float]:
    """Return the clockwise corners of the upright rectangle with these two opposite corners."""
    x1, y1, x2, y2 = map(number, corners)
    (left, right), (top, bottom) = sorted([x1, x2]), sorted([y1, y2])
    return [left, top, right, top, right, bottom, left, bottom]


def transcription(value: Any) -> str:
    """Return the text of a JSON value, which tools leave null or write as a number."""
    return '' if value is None else str(value).strip()


def instance(coordinates: Iterable[Any], text: str, ignore: bool, **extra: Any) -> Instance:
    """Return one word in MMOCR's form, with its polygon as written."""
    if isinstance(coordinates, str | dict):
        raise ValueError(f'expected a list of coordinates, found {repr(coordinates)[:40]}')
    polygon = [number(value) for value in coordinates]
    if not polygon or len(polygon) % 2:
        raise ValueError(f'a polygon needs pairs of coordinates, but has {len(polygon)} numbers')
    xs, ys = polygon[::2], polygon[1::2]
    bbox = [min(xs), min(ys), max(xs), max(ys)]
    return dict(polygon=polygon, bbox=bbox, bbox_label=0, ignore=bool(ignore), text=text, **extra)
