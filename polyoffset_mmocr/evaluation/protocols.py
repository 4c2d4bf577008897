"""The benchmarks' rules for matching detections to true words.

A matcher takes the overlaps and a mask of the pairs that are in play. It returns the credit that
each word earns towards recall, and that each detection earns towards precision.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from .overlaps import Overlaps, iou

Credits = tuple[np.ndarray, np.ndarray]

SCATTER_CREDIT = 0.8


def match_by_iou(overlaps: Overlaps, in_play: np.ndarray) -> Credits:
    """Match one to one at IoU above 0.5: greedily, in file order, with the words outermost."""
    good = in_play & (iou(overlaps) > 0.5)
    word, detection = overlaps.word, overlaps.detection
    recall, precision = np.zeros(len(overlaps.words.area)), np.zeros(len(overlaps.detections.area))
    # Order matters only to the few pairs that have a rival.
    alone = _unrivalled(word, detection, good)
    recall[word[alone]] = precision[detection[alone]] = 1
    for w, d in zip(word[good & ~alone], detection[good & ~alone], strict=True):
        if not recall[w] and not precision[d]:
            recall[w] = precision[d] = 1
    return recall, precision


def match_by_deteval(overlaps: Overlaps, in_play: np.ndarray, tr: float, tp: float) -> Credits:
    """Match one to one, then a word to several detections, then a detection to several words."""
    word, detection, shared = (values[in_play] for values in overlaps[:3])
    with np.errstate(divide='ignore'):  # a symmetric bow-tie has no raw area
        sigma = np.round(shared / overlaps.words.raw_area[word], 2)
        tau = np.round(shared / overlaps.detections.raw_area[detection], 2)
    recall, precision = np.zeros(len(overlaps.words.area)), np.zeros(len(overlaps.detections.area))

    # As in the official script, the detection that passes tr need not be the one that passes tp.
    by_sigma, by_tau = (_unrivalled(word, detection, mask) for mask in (sigma > tr, tau > tp))
    single = by_sigma & np.isin(word, word[by_tau])
    recall[word[single]] = precision[detection[single]] = 1

    good = (sigma >= tr) & (tau >= tp)
    # The official script asks tp of both measures in the second call, where tr might be expected.
    _match_scattered(word, detection, sigma, tr, tau >= tp, good, recall, precision)
    _match_scattered(detection, word, tau, tp, sigma >= tp, good, precision, recall)
    return recall, precision


def _unrivalled(word: np.ndarray, detection: np.ndarray, passes: np.ndarray) -> np.ndarray:
    """Tell which pairs pass a test that no other pair of their word or their detection passes."""
    in_row, in_column = np.bincount(word, passes), np.bincount(detection, passes)
    return passes & (in_row[word] == 1) & (in_column[detection] == 1)


def _match_scattered(
    whole: np.ndarray,
    part: np.ndarray,
    share: np.ndarray,
    needed: float,
    qualifies: np.ndarray,
    good: np.ndarray,
    whole_credit: np.ndarray,
    part_credit: np.ndarray,
) -> None:
    """Credit each free whole whose free, qualifying parts cover the needed share of it."""
    scattered = np.bincount(whole[share > 0], minlength=len(whole_credit)) >= 2
    candidates = defaultdict(list)
    for pair in np.flatnonzero(qualifies & scattered[whole] & (whole_credit[whole] == 0)):
        candidates[whole[pair]].append(pair)
    for index in sorted(candidates):
        free = [pair for pair in candidates[index] if not part_credit[part[pair]]]
        if len(free) == 1:
            if good[free[0]]:
                whole_credit[index] = part_credit[part[free]] = 1
        elif share[free].sum() >= needed:
            whole_credit[index] = part_credit[part[free]] = SCATTER_CREDIT


class Protocol(NamedTuple):
    match: Callable[[Overlaps, np.ndarray], Credits]
    is_deteval: bool = False
    has_average_precision: bool = False


PROTOCOLS = {
    'icdar2015': Protocol(match_by_iou),
    'mlt': Protocol(match_by_iou, has_average_precision=True),
    'deteval': Protocol(partial(match_by_deteval, tr=0.7, tp=0.6), is_deteval=True),
    'deteval-original': Protocol(partial(match_by_deteval, tr=0.8, tp=0.4), is_deteval=True),
}


def get_protocol(name: str) -> Protocol:
    if name not in PROTOCOLS:
        raise InputError(f'No protocol is named {name!r}. Choose from: {", ".join(PROTOCOLS)}.')
    return PROTOCOLS[name]


def on_ignored_words(overlaps: Overlaps, ignored: np.ndarray, protocol: Protocol) -> np.ndarray:
    """Tell which detections lie by more than half in a single don't-care region."""
    area = overlaps.detections.raw_area[overlaps.detection] + (1 if protocol.is_deteval else 1e-5)
    inside = ignored[overlaps.word] & (overlaps.shared / area > 0.5)
    return np.bincount(overlaps.detection[inside], minlength=len(overlaps.detections.area)) > 0
