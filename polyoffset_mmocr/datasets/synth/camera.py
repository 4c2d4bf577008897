"""What a camera does to a scene: blur, uneven light, noise and compression."""

from random import Random

import cv2
import numpy as np

from .chance import NOISE_DEVIATION, log_uniform, noise


def pick_blur(rng: Random, most: float) -> tuple[float, float]:
    """Return deviations across and down, one of which is longer when the camera has moved."""
    deviation = log_uniform(rng, 0.3, most)
    smear = deviation * (rng.uniform(1.3, 2.2) if rng.random() < 0.25 else 1)
    return (smear, deviation) if rng.random() < 0.7 else (deviation, smear)


def photograph(rng: Random, image: np.ndarray) -> np.ndarray:
    """Return the image under uneven, tinted light, with noise and JPEG artefacts."""
    height, width = image.shape[:2]
    if rng.random() < 0.6:
        light = noise(rng, 5, 5).astype(np.float32)[..., None] - 128
        tint = np.array([rng.uniform(0.92, 1.06) for _ in range(3)]) * rng.uniform(0.75, 1.08)
        light = ((128 + light * rng.uniform(0.1, 0.5)) * tint).clip(0, 255).astype(np.uint8)
        image = cv2.multiply(image, cv2.resize(light, (width, height)), scale=1 / 128)
    if rng.random() < 0.6:
        grain = noise(rng, width * 3, height).reshape(height, width, 3)
        strength = log_uniform(rng, 1.5, 7) / NOISE_DEVIATION
        image = cv2.addWeighted(image, 1, grain, strength, -128 * strength)
    if rng.random() < 0.4:
        encoded = cv2.imencode('.jpg', image, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(30, 85)])[1]
        image = cv2.imdecode(encoded, cv2.IMREAD_COLOR)
    return image
