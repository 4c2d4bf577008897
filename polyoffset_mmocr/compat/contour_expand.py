"""``contour_expand``, which PSENet's decoder calls, without the compiled op."""

from typing import Any

import numpy as np


def contour_expand(
    kernel_mask: Any, kernel_label: Any, min_kernel_area: int, kernel_num: int
) -> np.ndarray:
    """Grow the labelled kernels breadth first, and return the (h, w) labels.

    The compiled op means to grow through each mask in turn, but reads the first mask at every
    turn, so one pass through that mask gives its result. A contested pixel goes to the neighbour
    that its queue would have reached first, which is why each wave is kept in order.
    """
    # The margin keeps a flat index from wrapping to the next row.
    labels = np.pad(kernel_label.numpy(), 1)
    flat = labels.reshape(-1)
    wave = np.flatnonzero(flat != 0)
    small = np.bincount(flat[wave])[flat[wave]] < min_kernel_area
    flat[wave[small]] = 0
    wave = wave[~small]
    free = np.pad(kernel_mask[0].numpy() != 0, 1).reshape(-1)
    free[wave] = False
    steps = np.array([-labels.shape[1], labels.shape[1], -1, 1])
    while len(wave) and len(kernel_mask) > 1:
        neighbours = (wave[:, None] + steps).reshape(-1)
        claims = np.flatnonzero(free[neighbours])
        claims = claims[np.sort(np.unique(neighbours[claims], return_index=True)[1])]
        flat[neighbours[claims]] = flat[wave[claims // len(steps)]]
        wave = neighbours[claims]
        free[wave] = False
    return labels[1:-1, 1:-1]
