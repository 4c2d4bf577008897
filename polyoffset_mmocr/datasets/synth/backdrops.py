"""Procedural backgrounds: overlapping surfaces of every size, with textures."""

from random import Random

import cv2
import numpy as np

from ..augment import log_uniform
from .chance import any_colour, gradient, mix, noise


def backdrop(rng: Random, width: int, height: int) -> np.ndarray:
    """Return BGR pixels with the edges, repeats and grain of a street, and no text."""
    tone = any_colour(rng)
    stops = [mix(any_colour(rng), tone, 0.4) for _ in range(3)]
    image = cv2.cvtColor(gradient(rng, stops, width, height), cv2.COLOR_BGRA2BGR)
    side, slope = max(width, height), rng.gauss(0, 0.15)
    for size in sorted(
        (log_uniform(rng, 0.01, 0.6) * side for _ in range(rng.randint(8, 60))), reverse=True
    ):
        colour, kind = mix(any_colour(rng), tone, rng.uniform(0.2, 0.85)), rng.random()
        x, y = rng.randrange(width), rng.randrange(height)
        a, b = size * log_uniform(rng, 0.3, 1.5), size * log_uniform(rng, 0.2, 1)
        quad = np.array(
            [(-a, -b - slope * a), (a, slope * a - b), (a, slope * a + b), (-a, b - slope * a)]
        )
        if kind < 0.45:
            cv2.fillConvexPoly(image, (quad + (x, y)).astype(np.int32), colour)
        elif kind < 0.65:
            cv2.ellipse(image, ((x, y), (a, b), rng.uniform(0, 180)), colour, -1)
        elif kind < 0.85:
            end = int(x + rng.gauss(0, 2) * size), int(y + rng.gauss(0, 2) * size)
            cv2.line(image, (x, y), end, colour, rng.randint(1, 5))
        else:
            # Windows, bricks or tiles.
            cells = np.mgrid[: rng.randint(3, 9), : rng.randint(1, 6)].reshape(2, -1).T
            origins = cells @ np.array([[a, slope * a], [0, b]]) * rng.uniform(0.33, 0.6) + (x, y)
            cv2.fillPoly(image, list((origins[:, None] + quad * 0.15).astype(np.int32)), colour)
    coarse = noise(rng, width, height, log_uniform(rng, 8, 60))
    grain = cv2.addWeighted(
        coarse, 0.5, noise(rng, width, height, log_uniform(rng, 1.5, 6)), 0.5, 0
    )
    strength = rng.uniform(0.05, 0.8)
    image = cv2.addWeighted(
        image, 1, cv2.cvtColor(grain, cv2.COLOR_GRAY2BGR), strength, -128 * strength
    )
    return cv2.GaussianBlur(image, (3, 3), rng.uniform(0.5, 1.2))
