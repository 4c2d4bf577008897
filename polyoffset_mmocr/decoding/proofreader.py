"""Checks the words against the image's own pixels, once they are level and of one height.

The detector sees all angles and sizes, and so judges a narrow gap poorly. And it is never told
that an illegible mark is no word. Far smaller networks, on strips along the words, learn both.
"""

import functools
import itertools
from collections.abc import Iterator

import numpy as np
from safetensors.numpy import load_file

from ..geometry.strips import STEP, Strip
from ..paths import proofreader_weights
from .decoder import Decoder, Words
from .directions import follow_long_words
from .equations import sigmoid
from .judgement import LIKELY, page_gains, sign_gains
from .lines import chains, edges_of, line_outline
from .links import find_gaps
from .restore import even_margin
from .strip_network import standardise, strip_logits

SURE = 0.85  # a word with a lower score is always checked
TOUCHING = 0.15  # the widest gap, in heights, that may lie within a word
LONGEST_RUN = 8  # words, since a longer line may bend
# The logits of a space above which a word is parted, and below which two are joined. Between
# them, the detector's opinion stands.
PART, JOIN = 0.5, -2.0
END = 2  # steps at each end of a word, in which it is not parted
BATCH = 32  # runs
MANY = 64  # words, from which an image is taken for a page, and gets only the quick network
SIGNS_SHARE = 0.6  # of the logits in any other image

Run = list[int]  # words that touch, in reading order


@functools.cache
def _arrays(name: str, kind: str) -> dict[str, np.ndarray]:
    stored = load_file(proofreader_weights(name, kind))
    return {key: x.astype(np.float32) for key, x in stored.items()}


def proofread(words: Words, image: np.ndarray, decoder: Decoder) -> Words:
    """Part joined words, join broken ones, and score each by how legible it is."""
    if not words.polygons:
        return words
    proof = _Proof(words, image, decoder)
    runs = sorted(proof.runs(), key=lambda run: words.scores[run].min())
    # The most doubtful come first. Once a batch is faultless, the rest of a page is left as it is.
    count = BATCH if proof.is_page else len(runs)
    while runs:
        batch, runs = runs[:count], runs[count:]
        if not proof.check(batch) and words.scores[batch[-1]].min() >= SURE:
            break
    outlines, scores, legibility = zip(*proof.found, strict=True)
    own, logits = np.array(scores), np.array(legibility)
    if proof.is_page:
        gains = page_gains(logits)
    else:
        gains, outlines = sign_gains(outlines, own, logits), tuple(map(even_margin, outlines))
    # Sure words do not all reach 1, which would lose their order.
    own += gains.clip(-own, (1 - own) / 2)
    unchecked = words.take([x for run in runs for x in run])
    polygons = [x.ravel() for x in outlines] + unchecked.polygons
    return Words(polygons, np.concatenate([own, unchecked.scores], dtype=np.float32))


class _Proof:
    """The words of an image, and those that have come of checking them."""

    def __init__(self, words: Words, image: np.ndarray, decoder: Decoder) -> None:
        self._scores, self._image, self._decoder = words.scores, image, decoder
        self._outlines = [polygon.reshape(-1, 2) for polygon in words.polygons]
        frames, self._is_turned = follow_long_words(self._outlines)
        self._edges = edges_of(self._outlines, frames)
        self._gaps = find_gaps(self._edges)
        self.is_page = (words.scores >= LIKELY).sum() >= MANY
        self.found: list[tuple[np.ndarray, float, float]] = []  # outline, score and legibility

    def runs(self) -> Iterator[Run]:
        """Yield every word once, with those that may be pieces of the same word."""
        gaps = self._gaps
        touch = gaps.step.real < TOUCHING
        for chain in chains(len(self._edges), gaps.before[touch], gaps.after[touch]):
            yield from (chain[x : x + LONGEST_RUN] for x in range(0, len(chain), LONGEST_RUN))

    def check(self, runs: list[Run]) -> int:
        """Add the runs' words to those found, and return the number of mends."""
        strips = [self._strip(run) for run in runs]
        pixels = [standardise(strip.pixels(self._image)) for strip in strips]
        logits = self._logits('pages', pixels)
        if not self.is_page:  # the two networks make different mistakes
            pairs = zip(logits, self._logits('signs', pixels), strict=True)
            logits = [quick + SIGNS_SHARE * (careful - quick) for quick, careful in pairs]
        return sum(map(self._mend, runs, strips, logits))

    def _logits(self, kind: str, pixels: list[np.ndarray]) -> list[np.ndarray]:
        return strip_logits(kind, _arrays(self._decoder.proofreader, kind), pixels)

    def _strip(self, run: Run) -> Strip:
        if self._is_turned[run[0]]:  # a round letter's own box may stand on a corner
            return Strip(line_outline([self._edges[x] for x in run]))
        return Strip(self._outline(run))

    def _outline(self, run: Run, quad: bool = False) -> np.ndarray:
        if len(run) == 1:
            return self._outlines[run[0]]
        return line_outline([self._edges[x] for x in run], quad)

    def _mend(self, run: Run, strip: Strip, logits: np.ndarray) -> int:
        (spaces, legible), mends = logits.T, 0
        for group, steps in self._rejoined(run, strip, spaces):
            judged = self._scores[group].max(), legible[steps].mean()
            pieces = [self._outline(group, self._decoder.text_repr_type == 'quad')]
            if cuts := _cuts(spaces[steps]):
                pieces = _parted(pieces[0], strip.points_at(STEP * np.add(cuts, steps.start)))
            self.found += [(piece, *judged) for piece in pieces]
            mends += len(group) + len(pieces) - 2
        return mends

    def _rejoined(self, run: Run, strip: Strip, spaces: np.ndarray) -> Iterator[tuple[Run, slice]]:
        """Group the words that have no space between them, and give each group's steps."""
        if len(run) == 1:
            yield run, slice(strip.start // STEP, strip.end // STEP)
            return
        steps = strip.columns_at(self._gaps.ends[run]) / STEP
        gaps = (steps[:-1, 1] + steps[1:, 0]) / 2
        are_spaces = [spaces[max(int(x - 1.5), 0) : int(x + 2.5)].max() >= JOIN for x in gaps]
        for start, end in itertools.pairwise([0, *np.flatnonzero(are_spaces) + 1, len(run)]):
            first = min(round(steps[start:end].min()), len(spaces) - 1)
            yield run[start:end], slice(first, max(round(steps[start:end].max()), first + 1))


def _cuts(spaces: np.ndarray) -> list[float]:
    """Return the middle of each space within a word, in steps from its start."""
    if not (spaces[END:-END] > PART).any():
        return []
    steps = np.flatnonzero(spaces > PART)
    each = np.split(steps, np.flatnonzero(np.diff(steps) > 1) + 1)
    inner = (own for own in each if own[0] >= END and own[-1] < len(spaces) - END)
    return [np.average(own + 0.5, weights=sigmoid(spaces[own])) for own in inner]


def _parted(outline: np.ndarray, points: np.ndarray) -> list[np.ndarray]:
    """Cut a word's outline across, at these points of the image."""
    own = Strip(outline)
    columns = np.unique([own.start, *own.columns_at(points).clip(own.start, own.end), own.end])
    return [own.part(*span) for span in itertools.pairwise(columns)]
