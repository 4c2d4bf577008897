"""What every label format is read into."""

import cmath
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .files import LabelFile

DONT_CARE = '###'
MAX_COORDINATE = 1e9
Instance = dict[str, Any]
_FLAGS = {
    **dict.fromkeys(['true', 'yes', '1', '1.0'], True),
    **dict.fromkeys(['false', 'no', '0', '0.0', 'none', ''], False),
}


@dataclass
class Label:
    """The words of one image.

    Attributes:
        image: The image as the label names it: a path, or a name without its extension.
        size: The (width, height) that the label states, if any.
        orientation: The EXIF orientation that turns the stored pixels into those that were
            labelled, if the label states it.
        frame: In place of the format's ``frame``, where the file shows which tool wrote it.
        split: The split, if the label states it.
        alias: The name that the image had before the tool renamed it.
        embedded: The image file's bytes, if the label holds them.
    """

    image: str
    instances: list[Instance]
    size: tuple[int, int] | None = None
    orientation: int | None = None
    frame: str | None = None
    split: str | None = None
    alias: str | None = None
    embedded: bytes | None = None


@dataclass(frozen=True)
class Format:
    """A label format.

    Attributes:
        names: A pattern for the file names that are this format's whatever they hold, so that an
            empty or damaged file is read or reported, and not passed over.
        recognises: Whether the content of a file is evidently in this format.
        read: The labels in a file.
        frame: Whether labels fit the pixels as ``stored`` or as a ``viewer`` turns them, or
            ``either``. A stated size outranks these, but not ``browser``, which always turns them.
        file_per_image: Whether a file is named after its image, and so not after a split.
        gives_way_to: The formats that are read instead, where a source has them too.
    """

    name: str
    suffixes: tuple[str, ...]
    recognises: Callable[[LabelFile], bool]
    read: Callable[[LabelFile], Iterator[Label]]
    names: str = ''
    frame: str = 'stored'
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
    return (round(number(width)), round(number(height))) if width and height else None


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


def rotated(polygon: list[float], degrees: float, pivot: Sequence[float] = ()) -> list[float]:
    """Turn a polygon clockwise on the screen about a point, by default the mean of its own."""
    if not degrees:
        return polygon
    points = [complex(x, y) for x, y in zip(polygon[::2], polygon[1::2], strict=True)]
    centre = complex(*pivot) if pivot else sum(points) / len(points)
    points = [(p - centre) * cmath.rect(1, math.radians(degrees)) + centre for p in points]
    return flatten((round(point.real, 2), round(point.imag, 2)) for point in points)


def scaled(polygon: Iterable[Any], across: float, down: float) -> list[float]:
    return [round(number(value) * (across, down)[i % 2], 2) for i, value in enumerate(polygon)]


def no_outline(kind: str) -> ValueError:
    return ValueError(f'a {kind} does not outline a word; redraw it as a polygon or delete it')


def transcription(value: Any) -> str:
    """Return the text of a JSON value, which tools leave null or write as a number."""
    return '' if value is None else str(value).strip()


def flagged(fields: Mapping[str, Any], *names: str) -> str:
    """Return why a word is ignored, if one of these flags is set. Tools write them as text too."""
    for name in names:
        if (state := _FLAGS.get(str(fields.get(name)).strip().lower())) is None:
            raise ValueError(f'"{name}" must be true or false, not {repr(fields[name])[:40]}')
        if state:
            return f'flagged {name}'
    return ''


def marked(texts: Iterable[Any], marks: Sequence[str] = (DONT_CARE,)) -> str:
    """Return why a word is ignored, if one of its texts is one of these marks."""
    return next((f'marked {text}' for text in texts if text in marks), '')


def described(attributes: Mapping[str, Any], category: Any) -> tuple[str, str]:
    """Return a word's text and why it is ignored, from attributes that a user has named."""
    fields = {name.strip().lower(): value for name, value in attributes.items()}
    text = transcription(fields.get('text', fields.get('transcription')))
    return text, marked([text, category, *fields.values()]) or flagged(fields, 'ignore')


def instance(coordinates: Iterable[Any], text: str, ignored_for: str, **extra: Any) -> Instance:
    """Return one word in MMOCR's form, with its polygon as written.

    Two keys are not MMOCR's, and ``finished`` removes them: ``ignored_for``, the reason if there
    is one, and ``units``, the (width, height) that the whole image has in these coordinates.
    """
    if isinstance(coordinates, str | dict):
        raise ValueError(f'expected a list of coordinates, found {repr(coordinates)[:40]}')
    polygon = [number(value) for value in coordinates]
    if not polygon or len(polygon) % 2:
        raise ValueError(f'a polygon needs pairs of coordinates, but has {len(polygon)} numbers')
    xs, ys = polygon[::2], polygon[1::2]
    bbox = [min(xs), min(ys), max(xs), max(ys)]
    word = dict(polygon=polygon, bbox=bbox, bbox_label=0, ignore=bool(ignored_for), text=text)
    return word | extra | {'ignored_for': ignored_for}


def finished(word: Instance, size: tuple[int, int] | None) -> Instance:
    """Return a word as it is stored, in the pixels of an image of this (width, height)."""
    word = word.copy()
    del word['ignored_for']
    if units := word.pop('units', None):
        if not size:
            raise ValueError('its coordinates are shares of the image, which was not found')
        for key in ('polygon', 'bbox'):
            word[key] = list(map(number, scaled(word[key], size[0] / units[0], size[1] / units[1])))
    return word
