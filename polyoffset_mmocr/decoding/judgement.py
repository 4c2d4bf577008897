"""What a word's legibility, and its place among the others, add to the detector's score."""

from collections.abc import Sequence

import numpy as np

from ..geometry.word_frames import WordFrames
from .equations import sigmoid

# Only marks from this score count as words here, so that a lower threshold changes no other score.
LIKELY = 0.6
PAGE_LEGIBILITY, PAGE_WEIGHT = 0.85, 0.3
LOGITS, GAINS = (-3, 2, 9), (-0.36, -0.035, 0.2)  # of legibility; the gain is linear between them
USUAL_SCORE, LONE_SCORE, LONE_SHARE, COMPANY_WEIGHT = 0.8, 0.7, 0.1, 0.45
# The detector is less sure of large letters than it should be. Heights are in the image's pixels.
LARGE_HEIGHTS, LARGE_GAIN = (20, 66), 0.03


def page_gains(legibility: np.ndarray) -> np.ndarray:
    """On a page nearly every mark is text, so only a clearly illegible one loses much."""
    return PAGE_WEIGHT * (sigmoid(legibility) - PAGE_LEGIBILITY)


def sign_gains(
    outlines: Sequence[np.ndarray], scores: np.ndarray, legibility: np.ndarray
) -> np.ndarray:
    """Judge the marks of a photo, few of which are likely words."""
    frames = WordFrames.around(outlines)
    large = np.interp(np.log(frames.short_side), np.log(LARGE_HEIGHTS), (0, LARGE_GAIN))
    company = COMPANY_WEIGHT * (_company(frames, scores) - USUAL_SCORE)
    return np.interp(legibility, LOGITS, GAINS) + large + company


def _company(frames: WordFrames, scores: np.ndarray) -> np.ndarray:
    """Return the mean score of the words around each. Near ones of its height count most."""
    centre, length, height = frames.centre, frames.length, frames.short_side
    others = np.flatnonzero(scores >= LIKELY)
    gaps = (np.abs(centre[:, None] - centre[others]) - (length[:, None] + length[others]) / 2).clip(
        0
    )
    weights = np.exp(
        -2 * np.log(height[:, None] / height[others]) ** 2 - gaps / height[:, None] / 2
    )
    weights[others, range(len(others))] = 0
    total = (weights * scores[others]).sum(1) + LONE_SHARE * LONE_SCORE
    return total / (weights.sum(1) + LONE_SHARE)
