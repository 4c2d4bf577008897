"""Chooses among the spellings that the recogniser finds possible for a word."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from .recogniser import Recognition
from .vocabulary import familiarity

BEAM = 32
SOFTNESS = 0.3  # chances are added at this power, which favours a text that every crop allows
CLEAR = 0.99  # the chance from which a character in a line is not questioned
_RUN = re.compile(r'[^\W_]{3,}')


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


def respelt(line: Recognition, start: int, end: int) -> str:
    """Return these characters of a line, with the likeliest spelling of each unclear word.

    Spaces and punctuation stay, since the whole line is the better guide to those.
    """

    def word(run: re.Match) -> str:
        first, last = (line.starts[start + x] for x in (run.start(), run.end() - 1))
        steps = [
            {key: chance for key, chance in step.items() if not key or key.isalnum()}
            for step in line.steps[first : last + 1]
        ]
        if all(sum(step.values()) * CLEAR <= max(step.values(), default=0) for step in steps):
            return run[0]
        return likeliest([Recognition(run[0], line.score, steps=steps)])

    return _RUN.sub(word, line.text[start:end]) if line.steps else line.text[start:end]
