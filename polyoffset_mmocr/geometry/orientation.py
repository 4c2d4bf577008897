"""EXIF orientations 1 to 8, applied to pixels and to coordinates."""

import cv2
import numpy as np

# Each orientation is: swap the axes, then mirror left to right, then mirror top to bottom.
_STEPS = {
    1: (False, False, False),
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}


def inverse_orientation(orientation: int) -> int:
    """Return the orientation that undoes this one."""
    return {6: 8, 8: 6}.get(orientation, orientation)


def oriented_size(size: tuple[int, int], orientation: int) -> tuple[int, int]:
    """Return the two sides of an image after the orientation is applied."""
    return (size[1], size[0]) if _STEPS[orientation][0] else size


def orient_image(image: np.ndarray, orientation: int) -> np.ndarray:
    """Turn stored pixels into what a viewer shows."""
    swap, mirror_x, mirror_y = _STEPS[orientation]
    turned = cv2.transpose(image) if swap else image  # quicker than NumPy's copy of a view
    if mirror_x or mirror_y:
        turned = cv2.flip(turned, -1 if mirror_x and mirror_y else int(mirror_x))
    return np.ascontiguousarray(turned).reshape(turned.shape[:2] + image.shape[2:])


def orient_points(points: np.ndarray, orientation: int, size: tuple[int, int]) -> np.ndarray:
    """Move (n, 2) points with the pixels of an image whose (width, height) was ``size``."""
    swap, mirror_x, mirror_y = _STEPS[orientation]
    points = points[:, ::-1] if swap else points
    return np.where([mirror_x, mirror_y], oriented_size(size, orientation) - points, points)
