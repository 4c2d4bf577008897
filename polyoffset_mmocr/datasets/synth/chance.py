"""Random colours and textures."""

import colorsys
from functools import cache
from random import Random

import cv2
import numpy as np

Colour = tuple[float, float, float]
_HUES = ((-0.03, 0.03), (0.03, 0.16), (0.53, 0.66), (0, 1))  # red, gold, blue and any
NOISE_SIDE = 512
NOISE_DEVIATION = 40


def luma(colour: Colour) -> float:
    return 0.114 * colour[0] + 0.587 * colour[1] + 0.299 * colour[2]


def mix(first: Colour, second: Colour, share: float) -> Colour:
    """Return the colour that lies this share of the way from the first to the second."""
    blue, green, red = (a + (b - a) * share for a, b in zip(first, second, strict=True))
    return blue, green, red


def any_colour(rng: Random) -> Colour:
    """Return a BGR colour as signs have them: half are near white or black."""
    kind = rng.random()
    if kind < 0.3:
        saturation, value = rng.uniform(0, 0.15), rng.uniform(0.75, 1)
    elif kind < 0.5:
        saturation, value = rng.uniform(0, 0.4), rng.uniform(0.03, 0.25)
    else:
        saturation, value = rng.uniform(0.2, 0.95), rng.uniform(0.25, 1)
    hue = rng.uniform(*rng.choice(_HUES)) % 1
    red, green, blue = colorsys.hsv_to_rgb(hue, saturation, value * 255)
    return blue, green, red


def contrasting(rng: Random, ground: Colour, least: float = 70) -> Colour:
    """Return a colour whose luma differs from the ground's by ``least`` or more."""
    for _ in range(12):
        colour = any_colour(rng)
        if abs(luma(colour) - luma(ground)) >= least:
            return colour
    return (255, 255, 255) if luma(ground) < 128 else (0, 0, 0)


@cache
def _noise_tile() -> np.ndarray:
    values = np.random.RandomState(0).normal(128, NOISE_DEVIATION, (NOISE_SIDE, NOISE_SIDE))
    return values.clip(0, 255).astype(np.uint8)


def noise(rng: Random, width: int, height: int, grain: float = 1) -> np.ndarray:
    """Return one channel of noise about 128, whose spots are ``grain`` pixels across."""
    columns, rows = int(width / grain) + 2, int(height / grain) + 2
    x, y = rng.randrange(NOISE_SIDE), rng.randrange(NOISE_SIDE)
    spots = _noise_tile().take(np.arange(y, y + rows), 0, mode='wrap')
    spots = cv2.copyMakeBorder(spots, 0, 0, 0, max(0, x + columns - NOISE_SIDE), cv2.BORDER_WRAP)
    spots = spots[:, x : x + columns]
    return spots[:height, :width] if grain == 1 else cv2.resize(spots, (width, height))


def gradient(rng: Random, colours: list[Colour], width: int, height: int) -> np.ndarray:
    """Return opaque BGRA pixels that run through the colours, across or down."""
    stops = np.array([[(*colour, 255) for colour in colours]], np.uint8)
    if rng.random() < 0.5:
        return cv2.repeat(cv2.resize(stops, (width, 1)), height, 1)
    column = cv2.resize(stops, (height, 1)).view(np.uint32).reshape(height, 1)
    return column.repeat(width, 1).view(np.uint8).reshape(height, width, 4)
