"""Scores a set of images under one protocol, at any score threshold."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .mistakes import name_outcomes
from .overlaps import Sample, iou, measure, starts
from .protocols import get_protocol, on_ignored_words

THRESHOLDS = tuple(step / 100 for step in range(101))


class Score(NamedTuple):
    precision: float
    recall: float
    hmean: float
    score_thr: float | None


class Scorer:
    """Measures the overlaps once, after which each threshold costs only the matching.

    A ``score_thr`` keeps the detections that score at least as much, and ``None`` keeps all.
    """

    def __init__(self, samples: Iterable[Sample], protocol: str = 'icdar2015') -> None:
        self.samples = [Sample(*sample) for sample in samples]
        self.protocol = get_protocol(protocol)
        self._overlaps = measure(self.samples, hull_of_parts=not self.protocol.is_deteval)
        self._ignored = np.concatenate([[], *(s.ignored for s in self.samples)]).astype(bool)
        self._scores = np.concatenate([[], *(s.scores for s in self.samples)]).astype(np.float32)
        self._counts = ~on_ignored_words(self._overlaps, self._ignored, self.protocol)
        self.word_count = int((~self._ignored).sum())

    def _kept(self, score_thr: float | None) -> np.ndarray:
        """Tell which detections reach the threshold."""
        return self._scores >= np.float32(-np.inf if score_thr is None else score_thr)

    def _in_play(self, score_thr: float | None) -> tuple[np.ndarray, np.ndarray]:
        """Tell which detections are judged at this threshold, and which pairs."""
        judged = self._counts & self._kept(score_thr)
        return judged, judged[self._overlaps.detection] & ~self._ignored[self._overlaps.word]

    def score(self, score_thr: float | None = None) -> Score:
        """Return precision, recall and F, with the counts pooled over the set."""
        judged, pairs = self._in_play(score_thr)
        of_words, of_detections = self.protocol.match(self._overlaps, pairs)
        recall = float(of_words.sum() / max(self.word_count, 1))
        precision = float(of_detections.sum() / max(judged.sum(), 1))
        hmean = 2 * precision * recall / (precision + recall) if recall else 0.0
        return Score(precision, recall, hmean, score_thr)

    def sweep(self, thresholds: Sequence[float] = THRESHOLDS) -> list[Score]:
        return [self.score(threshold) for threshold in thresholds]

    def best(self, thresholds: Sequence[float] = THRESHOLDS) -> Score:
        """Return the score with the highest F. Of thresholds that tie, take the middle one."""
        scores = self.sweep(thresholds)
        top = max(score.hmean for score in scores)
        tied = [score for score in scores if score.hmean == top]
        return tied[len(tied) // 2]

    def average_precision(self, score_thr: float | None = None) -> float:
        """Rank the detections by score, and average the precision at each hit over all words."""
        judged, pairs = self._in_play(score_thr)
        hits = self.protocol.match(self._overlaps, pairs)[1][judged]
        hits = hits[np.argsort(-self._scores[judged], kind='stable')]
        precision = hits.cumsum() / np.arange(1, len(hits) + 1)
        return float(precision @ hits / max(self.word_count, 1))

    def summary(self, score_thr: float | None = None, search: bool = False) -> dict[str, Any]:
        """Return the figures that the protocol reports and, on request, the best threshold."""
        figures = self.score(score_thr)._asdict()
        del figures['score_thr']
        if self.protocol.has_average_precision:
            figures['ap'] = self.average_precision(score_thr)
        if search:
            best = self.best()
            figures.update(best_hmean=best.hmean, best_score_thr=best.score_thr)
        return figures

    def fit(self, score_thr: float | None = None) -> dict[str, float]:
        """Return the mean IoU of the pairs above 0.5, and the mean share of their words covered."""
        overlaps, ious = self._overlaps, iou(self._overlaps)
        good = self._in_play(score_thr)[1] & (ious > 0.5)
        cover = overlaps.shared[good] / overlaps.words.area[overlaps.word[good]]
        count = max(len(cover), 1)
        return {'iou': float(ious[good].sum() / count), 'cover': float(cover.sum() / count)}

    def outcomes(self, score_thr: float | None = None) -> list[tuple[list[str], list[str]]]:
        """Name, for each image, what became of each word and of each detection.

        The names are those of :func:`name_outcomes`, 'ignored', and 'below' the threshold.
        """
        pairs = self._in_play(score_thr)[1]
        credits = self.protocol.match(self._overlaps, pairs)
        of_word, of_detection = name_outcomes(self._overlaps, pairs, credits)
        of_word[self._ignored] = of_detection[~self._counts] = 'ignored'
        of_detection[~self._kept(score_thr)] = 'below'
        words = pairwise(starts([sample.truth for sample in self.samples]))
        detections = pairwise(starts([sample.polygons for sample in self.samples]))
        return [
            (of_word[w0:w1].tolist(), of_detection[d0:d1].tolist())
            for (w0, w1), (d0, d1) in zip(words, detections, strict=True)
        ]

    def errors(self, score_thr: float | None = None) -> dict[str, int]:
        """Count false hits, and the words that were missed, merged, split or loosely fitted."""
        outcomes = self.outcomes(score_thr)
        words = [name for of_word, _ in outcomes for name in of_word]
        return {
            'misses': words.count('miss'),
            'false_hits': sum(of_detection.count('false_hit') for _, of_detection in outcomes),
            'merges': words.count('merge'),
            'splits': words.count('split'),
            'loose': words.count('loose'),
        }
