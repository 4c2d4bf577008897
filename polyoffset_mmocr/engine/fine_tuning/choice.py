"""Chooses between the start, the result and blends of the two, and the settings to detect with.

The best F of many candidates on a few words is partly luck. So each candidate's F is lowered by a
multiple of the chance error of its difference from the start.
"""

import copy
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...decoding.decoder import Decoder
from ...evaluation import Scorer
from ...inference.predictor import Predictor
from ...inference.sizing import SizeRule
from ...runtime.weights import Weights, blend, load_weights
from ..validation import LOWEST_THRESHOLD
from .held_out import HeldOut, scorers

# Shares of the way from the start to the result, each with the F that it must gain besides. With
# word labels the model is to stay good at other images too, which the held-out ones cannot show.
WORD_SHARES = {0.25: 0.0, 0.5: 0.0, 0.75: 0.0, 1.0: 0.03}
OTHER_SHARES = {0.5: 0.0, 0.75: 0.0, 1.0: 0.0}
THRESHOLDS = tuple(step / 100 for step in range(40, 96))
_UNSEEN_CHANGES = 4  # words that would differ on other images, however few do here


class Choice(NamedTuple):
    share: float
    decoder: Decoder
    size: SizeRule | None
    scorer: Scorer  # of the held-out images, down to the lowest threshold

    @property
    def hmean(self) -> float:
        return self.scorer.score(self.decoder.score_thr).hmean


def _with(decoder: Decoder, **changes: Any) -> Decoder:
    changed = copy.copy(decoder)
    vars(changed).update(changes)
    return changed


def as_it_is(model: Any, records: Sequence[dict]) -> Choice:
    """Score the model with its own settings."""
    predictor = Predictor(model)
    (scorer,) = scorers(predictor, [predictor.decoder], records)
    return Choice(0, predictor.decoder, predictor.size, scorer)


def _tally(scorer: Scorer, score_thr: float) -> tuple[np.ndarray, np.ndarray]:
    """Return whether each word was found, and each image's number of wrong detections."""
    outcomes = scorer.outcomes(score_thr)
    found = [name == 'hit' for words, _ in outcomes for name in words]
    wrong = [sum(name not in ('hit', 'ignored', 'below') for name in x) for _, x in outcomes]
    return np.array(found), np.array(wrong)


def chance_error(first: Choice, second: Choice) -> float:
    """Estimate the standard error of the difference in F, from the mistakes not shared."""
    (found, wrong), (also_found, also_wrong) = (
        _tally(x.scorer, x.decoder.score_thr) for x in (first, second)
    )
    # One word changes F by about 1 / (2 · words) as a miss, and as much again as a wrong box.
    changes = (found != also_found).sum() + np.abs(wrong - also_wrong).sum()
    return math.sqrt(2 * (changes + _UNSEEN_CHANGES)) / (2 * max(first.scorer.word_count, 1))


def best_threshold(scorer: Scorer, usual: float) -> float:
    """Return the threshold of the best smoothed F, which strays less where there are few words."""
    thresholds = np.array(THRESHOLDS)
    hmeans = np.array([score.hmean for score in scorer.sweep(THRESHOLDS)])
    near = np.exp(-(((thresholds[:, None] - thresholds) / 0.03) ** 2) / 2)
    smooth = near @ hmeans / near.sum(1)
    doubt = np.abs(thresholds - usual) * 1.5 / math.sqrt(max(scorer.word_count, 1))
    return float(thresholds[(smooth - doubt).argmax()])


def _candidates(
    model: Any, start: Choice, share: float, records: Sequence[dict], are_words: bool
) -> Iterator[Choice]:
    # The second look, the rescorer and the proofreader were made for words.
    sizes = [start.size] if are_words or start.size else [None, SizeRule()]
    plain = _with(start.decoder, proofreader=None)
    if are_words:
        decoders = [start.decoder, plain] if start.decoder.proofreader else [plain]
    else:
        decoders = [plain, _with(plain, rescorer=None)] if plain.rescorer else [plain]
    lenient = [_with(decoder, score_thr=LOWEST_THRESHOLD) for decoder in decoders]
    for size in sizes:
        predictor = Predictor(model, size=size)
        for decoder, scorer in zip(decoders, scorers(predictor, lenient, records), strict=True):
            threshold = best_threshold(scorer, decoder.score_thr)
            yield Choice(share, _with(decoder, score_thr=threshold), size, scorer)


def choose(
    model: Any,
    start: Choice,
    weights: tuple[Weights, Weights],
    held: HeldOut,
    are_words: bool,
) -> Choice:
    """Return the best choice between the starting and the trained weights, and load it."""
    best, most = start, 0.0
    shares = list((WORD_SHARES if are_words else OTHER_SHARES).items())
    # Images that it trained on cannot show that it has gone too far.
    for share, cost in shares[:1] if are_words and held.origin == 'training' else shares:
        load_weights(model, blend(*weights, share))
        for each in _candidates(model.eval(), start, share, held.records, are_words):
            gain = each.hmean - start.hmean - cost - (0.25 + share) * chance_error(start, each)
            if gain > most:
                best, most = each, gain
    load_weights(model, blend(*weights, best.share))
    return best
