"""Chooses one component for each word from the levels' nested components."""

import numpy as np

from .components import Components
from .suppress import keep_first


def merge_levels(
    components: Components, scores: np.ndarray, usable: np.ndarray, levels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return which components to keep, and every component's score."""
    count = len(components)
    other = np.concatenate([components.label_at(level) for level in levels])
    pairs = np.unique((np.tile(components.label, len(levels)) * count + other)[other >= 0])
    first, second = np.divmod(pairs, count)
    usable = usable & (scores >= 0.7)
    clash = usable[first] & usable[second] & (first < second)
    keep = np.zeros(count, bool)
    keep[keep_first(count, first[clash], second[clash])] = True
    return keep & usable, scores
