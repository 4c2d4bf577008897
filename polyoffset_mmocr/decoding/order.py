"""Puts lines in reading order: columns of prose one after another, and anything else row by row.

Boxes are (n, 4) left, top, right and bottom, in a frame in which the text runs to the right.
"""

import numpy as np

GUTTER = 0.8  # the least gap between columns, in line heights
PROSE_LINES = 3
PROSE_LENGTH = 10  # of a column's typical line, in line heights
PROSE_FILL = 0.75  # the share of its column's width that such a line fills
TRIAL_BANDS = 3  # columns may begin this many bands before both have text


def reading_order(boxes: np.ndarray) -> list[int]:
    bands = _clusters(boxes, np.arange(len(boxes)), axis=1, gap=0)
    gutter, order, start = GUTTER * np.median(boxes[:, 3] - boxes[:, 1]), [], 0
    while start < len(bands):
        end = _end_of_columns(boxes, bands, start, gutter)
        block = np.concatenate(bands[start:end])
        columns = _prose_columns(boxes, block, gutter) if len(block) >= 2 * PROSE_LINES else []
        if len(columns) > 1:
            order += [x for own in columns for x in own[reading_order(boxes[own])].tolist()]
        else:
            order += _by_rows(boxes, block)
        start = end
    return order


def _clusters(boxes: np.ndarray, lines: np.ndarray, axis: int, gap: float) -> list[np.ndarray]:
    """Split the lines wherever none of them covers a stretch of this length along the axis."""
    lines = lines[boxes[lines, axis].argsort(kind='stable')]
    reached = np.maximum.accumulate(boxes[lines, axis + 2])
    return np.split(lines, np.flatnonzero(boxes[lines[1:], axis] - reached[:-1] > gap) + 1)


def _end_of_columns(boxes: np.ndarray, bands: list[np.ndarray], start: int, gutter: float) -> int:
    """Return the end of the run of bands from ``start`` through which some gutter passes."""
    covered: list[list[float]] = []
    end = None
    for index in range(start, len(bands)):
        spans, covered = sorted(covered + boxes[bands[index]][:, ::2].tolist()), []
        for left, right in spans:
            if covered and left - covered[-1][1] <= gutter:
                covered[-1][1] = max(covered[-1][1], right)
            else:
                covered.append([left, right])
        if len(covered) > 1:
            end = index + 1
        elif end or index - start >= TRIAL_BANDS:
            break
    return end or start + 1


def _is_prose(boxes: np.ndarray) -> bool:
    lengths = np.sort(boxes[:, 2] - boxes[:, 0])
    typical = lengths[np.searchsorted(lengths.cumsum(), lengths.sum() / 2)]
    is_long = typical >= PROSE_LENGTH * np.median(boxes[:, 3] - boxes[:, 1])
    return len(boxes) >= PROSE_LINES and is_long and typical >= PROSE_FILL * np.ptp(boxes[:, ::2])


def _prose_columns(boxes: np.ndarray, block: np.ndarray, gutter: float) -> list[np.ndarray]:
    """Cut a block before each column of prose but the first. A table stays whole."""
    columns = _clusters(boxes, block, axis=0, gap=gutter)
    prose = [index for index, own in enumerate(columns) if _is_prose(boxes[own])]
    if 2 * len(prose) <= len(columns):
        return [block]
    cuts = np.cumsum([len(own) for own in columns])[np.array(prose[1:], int) - 1]
    return np.split(np.concatenate(columns), cuts)


def _by_rows(boxes: np.ndarray, block: np.ndarray) -> list[int]:
    middles, heights = boxes[block][:, 1::2].mean(1), boxes[block, 3] - boxes[block, 1]
    down = middles.argsort(kind='stable')
    is_new = np.diff(middles[down]) > np.minimum(heights[down][1:], heights[down][:-1]) / 2
    rows = np.append(0, is_new.cumsum())
    return block[down][np.lexsort((boxes[block[down], 0], rows))].tolist()
