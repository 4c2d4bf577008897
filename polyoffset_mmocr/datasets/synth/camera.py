"""What a camera does to a scene: blur, uneven light, noise and compression."""

from random import Random

import cv2
import numpy as np

from ..augment import log_uniform
from .chance import NOISE_DEVIATION, noise


def pick_blur(rng: Random, most: float) -> tuple[float, float]:
    """Return deviations across and down, one of which is longer when the camera has moved."""
    deviation = log_uniform(rng, 0.3, most)
    smear = deviation * (rng.uniform(1.3, 2.2) if rng.random() < 0.25 else 1)
    return (smear, deviation) if rng.random() < 0.7 else (deviation, smear)


def _light(rng: Random, width: int, height: int) -> np.ndarray:
    """Return BGR gains, 128 for no change: pools of light, a tint, and at times cast shadows."""
    side = 96
    light = 128 + (noise(rng, side, side, side / 3) - np.float32(128)) * rng.uniform(0.1, 0.6)
    for _ in range(rng.choice((0, 0, 1, 2))):
        points = np.array([rng.randint(-side // 2, side * 3 // 2) for _ in range(6)], np.int32)
        shade = cv2.fillConvexPoly(
            np.zeros((side, side), np.uint8), points.reshape(3, 2), 255, cv2.LINE_AA
        )
        light *= 1 - cv2.blur(shade, (2, 2)) * (rng.uniform(0.15, 0.45) / 255)
    exposure = rng.uniform(0.8, 1.12)
    gains = [cv2.convertScaleAbs(light, alpha=exposure * rng.uniform(0.92, 1.06)) for _ in 'bgr']
    return cv2.resize(cv2.merge(gains), (width, height))


def photograph(rng: Random, image: np.ndarray) -> np.ndarray:
    """Return the image under uneven, tinted light, with noise, sharpening and JPEG artefacts."""
    height, width = image.shape[:2]
    if rng.random() < 0.6:
        image = cv2.multiply(image, _light(rng, width, height), scale=1 / 128)
    if rng.random() < 0.6:
        grain = noise(rng, width * 3, height).reshape(height, width, 3)
        strength = log_uniform(rng, 1.5, 7) / NOISE_DEVIATION
        image = cv2.addWeighted(image, 1, grain, strength, -128 * strength)
    if rng.random() < 0.2:
        # Phones sharpen, which leaves a halo beside each stroke.
        amount = rng.uniform(0.3, 0.9)
        image = cv2.addWeighted(image, 1 + amount, cv2.GaussianBlur(image, (5, 5), 0), -amount, 0)
    return compress(rng, image)


def compress(rng: Random, image: np.ndarray) -> np.ndarray:
    """Return the image, at times with JPEG artefacts."""
    if rng.random() < 0.35:
        encoded = cv2.imencode('.jpg', image, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(30, 85)])[1]
        image = cv2.imdecode(encoded, cv2.IMREAD_COLOR)
    return image
