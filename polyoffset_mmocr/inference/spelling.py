"""Chooses among the spellings that the recogniser finds possible for a word."""

import heapq
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from .recogniser import Recognition
from .vocabulary import familiarity

BEAM = 32
SOFTNESS = 0.3  # chances are added at this power, which favours a text that every crop allows


def spellings(steps: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Return the likeliest texts of a CTC recogniser's steps, with their chances."""
    # A text's chances of ending in a blank, and in its last character.
    beam = {'': [1.0, 0.0]}
    for step in steps:
        longer: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
        for text, (closed, running) in beam.items():
            for character, chance in step.items():
                if not character:
                    longer[text][0] += (closed + running) * chance
                elif text.endswith(character):
                    longer[text][1] += running * chance
                    longer[text + character][1] += closed * chance
                else:
                    longer[text + character][1] += (closed + running) * chance
        beam = dict(heapq.nlargest(BEAM, longer.items(), key=lambda item: sum(item[1])))
    texts: dict[str, float] = defaultdict(float)
    for text, chances in beam.items():
        if text.strip() and any(chances):
            texts[' '.join(text.split())] += sum(chances)
    return texts


def likeliest(readings: Sequence[Recognition]) -> str:
    """Return the text of one word, from readings of one or more crops of it.

    Known words are favoured, unless it reads as a lone letter, a number or a code.
    """
    surest = max(readings, key=lambda reading: reading.score).text.strip()
    votes: dict[str, float] = defaultdict(float)
    for reading in readings:
        for text, chance in spellings(reading.steps).items():
            votes[text] += chance**SOFTNESS
    if not surest or len(votes) < 2:
        return surest
    is_word = sum(map(str.isalpha, surest)) > max(1, sum(map(str.isdigit, surest)))
    return max(votes, key=lambda x: math.log(votes[x]) / SOFTNESS + (is_word and familiarity(x)))
