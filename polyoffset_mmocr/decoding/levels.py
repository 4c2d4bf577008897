"""Chooses one component for each word, from a shallow level and a deep one.

The shallow level keeps long words whole but joins neighbours. The deep one parts neighbours but
breaks words where it is unsure. So the shallow level names the words, and the deep one may only
split them, on good evidence.
"""

import numpy as np

from .components import Components

MIN_PIECE_SHARE = 0.12  # of the area of the shallow component


def merge_levels(
    components: Components, is_sure: np.ndarray, shallow: int, deep: int
) -> np.ndarray:
    """Mark the components that stand for words.

    A shallow component that holds two or more sure and sizeable deep ones gives way to them.
    """
    parent = components.beneath(shallow)
    piece = (components.level == deep) & (parent >= 0) & is_sure
    piece &= components.area >= MIN_PIECE_SHARE * components.area[parent]
    split = np.bincount(parent[piece], minlength=len(components)) >= 2
    return (components.level == shallow) & ~split | piece & split[parent]
