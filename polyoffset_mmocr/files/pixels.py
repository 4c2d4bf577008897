"""Turns pixels of any mode and depth into 8-bit BGR."""

import cv2
import numpy as np
from PIL import Image

from ..errors import InputError

FULL_SCALES = (1, 255, 1023, 4095, 16383, 65535)
HOT_PIXELS = 1e-4  # the share that may lie beyond the range in use
OVERSHOOT = 1.5  # filters leave floats a little beyond their range


def as_bgr(pixels: np.ndarray) -> np.ndarray:
    """Turn a grey, BGR or BGRA array of any depth into 8-bit BGR."""
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    if pixels.ndim not in (2, 3) or channels not in (1, 3, 4) or not pixels.size:
        raise InputError(
            f'An image must be (height, width) with 1, 3 or 4 channels last, not {pixels.shape}.'
        )
    if pixels.dtype.kind not in 'buif':
        raise InputError(f'An image must hold numbers, not {pixels.dtype}.')
    pixels = np.ascontiguousarray(pixels if pixels.dtype == np.uint8 else _to_8_bits(pixels))
    if channels == 1:
        return cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)
    return _flatten_alpha(pixels) if channels == 4 else pixels


def pillow_to_bgr(image: Image.Image) -> np.ndarray:
    if image.mode[0] in 'IF':  # Pillow's conversion clips deep pixels instead of scaling them.
        values = np.asarray(image)
        pixels = as_bgr(values)
        if 'transparency' in image.info:
            alpha = np.uint8(255) * (values != image.info['transparency'])
            return _flatten_alpha(np.dstack([pixels, alpha]))
        return pixels
    if 'A' in image.getbands() and image.mode != 'LAB' or 'transparency' in image.info:
        mode, to_opencv = 'RGBA', cv2.COLOR_RGBA2BGRA
    elif image.mode in ('1', 'L'):
        mode, to_opencv = 'L', cv2.COLOR_GRAY2BGR
    else:
        mode, to_opencv = 'RGB', cv2.COLOR_RGB2BGR
    pixels = np.asarray(image if image.mode == mode else image.convert(mode))
    return as_bgr(cv2.cvtColor(pixels, to_opencv))


def _to_8_bits(values: np.ndarray) -> np.ndarray:
    """Scale by the range in use: 10 and 12-bit cameras write 16-bit files, and floats end at 1."""
    slack = OVERSHOOT if values.dtype.kind == 'f' else 1
    values = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0)
    # The brightest rows are left out, for a sensor's hot pixels.
    peaks = np.sort(values.reshape(len(values), -1).max(1))
    hot = min(int(HOT_PIXELS * values.size) + 1, len(peaks) // 10)
    peak = float(peaks[-1 - hot]) or float(peaks[-1])
    top = next((top for top in FULL_SCALES if peak <= slack * top), peak)
    values *= 255 / (peak if slack > 1 and slack < peak < 32 else top)
    return np.rint(values.clip(0, 255, out=values), out=values).astype(np.uint8)


def _flatten_alpha(pixels: np.ndarray) -> np.ndarray:
    """Put BGRA pixels on white or, where that would hide their outlines, on black or grey."""
    colour, alpha = cv2.cvtColor(pixels, cv2.COLOR_BGRA2BGR), cv2.extractChannel(pixels, 3)
    if alpha.min() == 255:
        return colour
    outline = alpha - cv2.erode(alpha, np.ones((3, 3), np.uint8))
    on_outline = outline > 0
    greys = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)[on_outline]
    weights = np.bincount(greys, outline[on_outline], 256)
    hidden = {level: weights[max(level - 64, 0) : level + 64].sum() for level in (255, 0, 128)}
    tolerated = min(hidden.values()) + 0.05 * weights.sum()
    background = next(level for level, weight in hidden.items() if weight <= tolerated)
    alpha = cv2.cvtColor(alpha, cv2.COLOR_GRAY2BGR)
    behind = cv2.convertScaleAbs(255 - alpha, alpha=background / 255)
    return cv2.add(cv2.multiply(colour, alpha, scale=1 / 255), behind)
