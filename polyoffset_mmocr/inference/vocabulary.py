"""Says how much a spelling gains from being made of known words."""

import functools
import math
import re
import threading

from ..errors import needed

# These use Latin letters. Signs in any country have English words and brands, so it counts most.
LANGUAGES = 'cs', 'de', 'es', 'fr', 'id', 'it', 'nl', 'pl', 'pt', 'ro', 'sv', 'tr', 'vi'
# Frequencies are in wordfreq's steps: a word at step n has a frequency of 10 ** (-n / 100).
RAREST_ENGLISH, RAREST_FOREIGN, FOREIGN_STEPS = 770, 570, 130
# An unknown word counts as having this frequency, divided by BRANCHING for each of its letters.
UNKNOWN, BRANCHING = 1e-6, 4
WEIGHT = 0.4  # below 1, since the recogniser has learnt some spelling too
MOST = 7  # so a spelling that looks 1,100 times less likely than another word never replaces it
_WORD = re.compile(r'\w(?:\S*\w)?')
_LOADING = threading.Lock()


@functools.cache
def _steps() -> dict[str, int]:
    wordfreq = needed('wordfreq')
    lists = [(wordfreq.get_frequency_list('en', 'large')[:RAREST_ENGLISH], 0)] + [
        (wordfreq.get_frequency_list(name, 'small')[:RAREST_FOREIGN], FOREIGN_STEPS)
        for name in LANGUAGES
    ]
    groups = [pair for own, first in lists for pair in enumerate(own, first)]
    steps: dict[str, int] = {}
    for step, words in sorted(groups, key=lambda pair: -pair[0]):
        steps |= dict.fromkeys(words, step)
    return steps


def familiarity(text: str) -> float:
    """Return what to add to the log of a spelling's chance. It is 0 if no word of it is known."""
    with _LOADING:
        steps = _steps()
    # wordfreq counts all numbers as zeros, and lone letters would part spaced words.
    words = [x for x in _WORD.findall(text.casefold()) if len(x) > 1 and '0' not in x]
    odds = (10 ** (-steps[x] / 100) * BRANCHING ** len(x) / UNKNOWN for x in words if x in steps)
    return sum(min(WEIGHT * math.log1p(x), MOST) for x in odds)
