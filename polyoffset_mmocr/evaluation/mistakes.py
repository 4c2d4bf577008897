"""Tells apart the ways in which words and detections fail to match."""

import numpy as np

from .overlaps import Overlaps, iou
from .protocols import Credits

# Below this IoU, a word and a detection are neighbours rather than a poor fit.
LOOSE_IOU = 0.1


def name_outcomes(
    overlaps: Overlaps, in_play: np.ndarray, credits: Credits
) -> tuple[np.ndarray, np.ndarray]:
    """Name what became of each word, and of each detection.

    With full credit either is a 'hit'. Otherwise it is part of a 'merge' (a detection that covers
    half each of two or more words), of a 'split' (a word that holds half each of two or more
    detections) or of a 'loose' pair, and failing those a 'miss' or a 'false_hit'.
    """
    word, detection, shared, words, detections = overlaps
    recall, precision = credits
    covers = in_play & (shared >= 0.5 * words.area[word])
    within = in_play & (shared >= 0.5 * detections.area[detection])
    covered_words = np.bincount(detection[covers], minlength=len(precision))
    pieces = np.bincount(word[within], minlength=len(recall))
    word_failed = recall[word] < 1
    both_failed = word_failed & (precision[detection] < 1)
    of_word = np.full(len(recall), 'miss', object)
    of_detection = np.full(len(precision), 'false_hit', object)
    for name, pairs in [
        ('loose', in_play & both_failed & (iou(overlaps) >= LOOSE_IOU)),
        ('split', within & word_failed & (pieces[word] >= 2)),
        ('merge', covers & word_failed & (covered_words[detection] >= 2)),
    ]:
        of_word[word[pairs]] = of_detection[detection[pairs]] = name
    of_word[recall == 1] = of_detection[precision == 1] = 'hit'
    return of_word, of_detection
