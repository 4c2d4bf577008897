"""Reads results as ``detect``, MMOCR, PaddleOCR and docTR write them, and as competitions ask."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..datasets.formats import ppocr
from ..datasets.formats.files import LabelFile, LabelSource
from ..datasets.formats.records import rectangle
from ..errors import InputError
from .results import Result

MAX_VALUE = 1e7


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


def _scores(values: Any, polygons: list[np.ndarray]) -> np.ndarray | None:
    if values is None and polygons:
        return None
    scores = _numbers([] if values is None else values)
    if scores.shape != (len(polygons),):
        raise ValueError('the scores must be one number for each polygon')
    return scores


def _source(path: Any, page: Any = 0) -> str | None:
    """Return an image's path, which may be from Windows. Labels are of a first page only."""
    return str(path).replace('\\', '/') + (f', frame {page}' if page else '') if path else None


def _ends_in_score_and_class(rows: list[np.ndarray]) -> bool:
    if not all(len(r) % 2 == 0 and len(r) > 4 and 0 <= r[-2] <= 1 and r[-1] % 1 == 0 for r in rows):
        return False
    # Otherwise it may be a polygon whose last point is on the image's left edge.
    return any(len(row) == 6 or 0 < row[-2] < 1 for row in rows)


def _read_lines(file: LabelFile, y_first: bool) -> Result:
    """Read lines of a polygon or a box's two corners, then perhaps a score, and perhaps a class."""
    rows = {}
    for number, line in file.lines():
        with file.reading(number):
            if line := line.replace('"', '').rstrip(',; \t'):
                rows[number] = _numbers(re.split(r'\s*[,;]\s*|\s+', line))
    if _ends_in_score_and_class(list(rows.values())):
        rows = {number: row[:-1] for number, row in rows.items()}
    elif rows and all(len(row) == 6 for row in rows.values()):
        raise file.error(
            'six numbers are either a triangle, or a box with a score and a class. For boxes, '
            'write x1,y1,x2,y2,score,class with scores from 0 to 1; for triangles, repeat a corner'
        )
    polygons: list[np.ndarray] = []
    scores = []
    for number, row in rows.items():
        with file.reading(number):
            values = row[: len(row) // 2 * 2]
            scores += row[len(values) :].tolist()
            if len(values) == 4 and (values[2:] < values[:2]).any():
                raise ValueError('a box is its corners x1,y1,x2,y2; is this x,y,width,height?')
            points = _polygon(rectangle(values) if len(values) == 4 else values)
            polygons.append(points[:, ::-1] if y_first else points)
            if len(scores) not in (0, len(polygons)):
                raise ValueError('some lines end in a score and some do not; is a number missing?')
    return Result(file.path, polygons, _scores(scores or None, polygons))


def _read_paddle_list(file: LabelFile) -> Iterator[Result]:
    """Read PaddleOCR 2's file for a whole run. Its boxes are bare points, or as in its labels."""
    for number, line in file.lines():
        with file.reading(number):
            image, boxes = ppocr.image_and_boxes(line)
            polygons = [_polygon(box['points'] if isinstance(box, dict) else box) for box in boxes]
        yield Result(file.path, polygons, _scores(None, polygons), _source(image), as_viewed=True)


def _paddle_3(file: LabelFile, record: dict[str, Any]) -> Result:
    earlier = record.get('doc_preprocessor_res') or {}
    if earlier.get('angle', -1) > 0 or earlier.get('model_settings', {}).get('use_doc_unwarping'):
        raise ValueError(
            'PaddleOCR turned or unwarped the page, so its boxes do not fit the image. Run it with '
            'use_doc_orientation_classify=False and use_doc_unwarping=False'
        )
    polygons = [_polygon(values) for values in record['dt_polys']]
    name = record.get('input_path') or file.path.stem.removesuffix('_res')
    source = _source(name, record.get('page_index'))
    scores = _scores(record.get('dt_scores'), polygons)
    return Result(file.path, polygons, scores, source, as_viewed=True)


def _doctr_page(file: LabelFile, page: dict[str, Any], index: int) -> Result:
    """Read a page, whose words are two corners or four, in shares of its size."""
    height, width = map(int, page['dimensions'])
    words = [word for block in page['blocks'] for line in block['lines'] for word in line['words']]
    shapes = [_numbers(word['geometry']).ravel() for word in words]
    polygons = [_polygon(rectangle(s) if len(s) == 4 else s) * (width, height) for s in shapes]
    # `confidence` is the recogniser's.
    scores = [word['objectness_score'] for word in words if 'objectness_score' in word]
    source = _source(file.path.stem, index) if index else None
    size = width, height
    return Result(file.path, polygons, _scores(scores or None, polygons), source, None, size, True)


def _mmocr(file: LabelFile, record: dict[str, Any], prefix: str) -> Result:
    polygons = [_polygon(values) for values in record[f'{prefix}polygons']]
    scores = _scores(record.get(f'{prefix}scores'), polygons)
    # MMOCR's own inferencers write no orientation, and apply none.
    orientation = record.get('orientation', 1)
    if orientation not in range(1, 9):
        raise ValueError(f'"orientation" must be from 1 to 8, not {orientation!r}')
    size = (int(record['width']), int(record['height'])) if 'width' in record else None
    source = _source(record.get('source'), record.get('frame'))
    return Result(file.path, polygons, scores, source, int(orientation), size)


def _read_json(file: LabelFile) -> list[Result]:
    """Return the results in a file, and none for JSON of another kind."""
    record = file.json()
    if not isinstance(record, dict):
        return []
    with file.reading():
        for prefix in ('', 'det_'):
            if f'{prefix}polygons' in record:
                return [_mmocr(file, record, prefix)]
        if isinstance(inner := record.get('res', record), dict) and 'dt_polys' in inner:
            return [_paddle_3(file, inner)]
        if file.has_key('dimensions') and file.has_key('blocks'):
            pages = record.get('pages', [record])
            return [_doctr_page(file, page, index) for index, page in enumerate(pages)]
    return []


def _read_texts(files: list[LabelFile], y_first: bool) -> list[Result]:
    lists = list(filter(ppocr.is_paddle_list, files))
    if not lists:
        return [_read_lines(file, y_first) for file in files]
    if len(files) > 1:  # A project's labels have the layout of its results.
        named = list(filter(ppocr.has_name_of_results, lists))
        lists = named or [file for file in lists if not ppocr.is_label_txt(file)]
    return [result for file in lists for result in _read_paddle_list(file)]


def read_results(path: str | Path, y_first: bool = False) -> list[Result]:
    """Read a folder of results with its subfolders, a zip of them, or one file.

    Text files are read only where there are no JSON results, since ``detect`` can write both.
    """
    files = LabelSource(path).files()
    results = [result for file in files if file.suffix == '.json' for result in _read_json(file)]
    results = results or _read_texts([file for file in files if file.suffix == '.txt'], y_first)
    if not results:
        raise InputError(
            f'{path} holds no results (.txt, or JSON of polyoffset, MMOCR, PaddleOCR or docTR).'
        )
    found = [result for result in results if result.polygons]
    if found and all(points.max() <= 1 for result in found for points in result.polygons):
        raise InputError(
            f'{found[0].path}: the coordinates must be pixels, not shares from 0 to 1.'
        )
    unscored = [result for result in found if result.scores is None]
    scored = [result for result in found if result.scores is not None]
    if scored and unscored:
        raise InputError(f'{scored[0].path} has scores and {unscored[0].path} has none.')
    return results
