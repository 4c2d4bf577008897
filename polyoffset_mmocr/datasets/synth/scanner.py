"""What a scanner, a copier or a fax does to a page."""

from dataclasses import replace
from random import Random

import cv2
import numpy as np

from .camera import compress
from .chance import luma, noise
from .labels import WordLabel, clip
from .sheets import BLACK, WHITE, TextSheet

LEAST_KEPT = 0.4


def _skew(
    rng: Random, ink: np.ndarray, labels: list[WordLabel]
) -> tuple[np.ndarray, list[WordLabel]]:
    height, width = ink.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), rng.gauss(0, 0.9), 1)
    # OpenCV counts from pixel centres.
    turned = [
        replace(label, polygon=(label.polygon - 0.5) @ matrix[:, :2].T + matrix[:, 2] + 0.5)
        for label in labels
    ]
    return cv2.warpAffine(ink, matrix, (width, height)), turned


def wiped_out(before: np.ndarray, after: np.ndarray, labels: list[WordLabel]) -> np.ndarray:
    """Tell which words have lost most of their ink, or most of the paper between their strokes."""
    boxes = [label.instance()['bbox'] for label in labels]
    left, top, right, bottom = np.reshape(boxes, (-1, 4)).astype(int).T
    old, new = (
        total[bottom, right] - total[top, right] - total[bottom, left] + total[top, left]
        for total in (cv2.integral(ink, sdepth=cv2.CV_64F) for ink in (before, after))
    )
    solid = 255 * (right - left) * (bottom - top)
    return (new < LEAST_KEPT * old) | (solid - new < LEAST_KEPT * (solid - old))


def _reproduce(rng: Random, ink: np.ndarray, em: float) -> np.ndarray:
    """Lose resolution, spread or thin the strokes, and often keep only black and white."""
    height, width = ink.shape
    # A fax has half as many lines as it has dots across, but type keeps 11 of either to the em.
    coarse = min(1, max(rng.uniform(0.4, 1.3), 11 / em))
    size = int(width * rng.choice((1, coarse))), int(height * coarse)
    ink = cv2.resize(ink, size)
    ink = cv2.GaussianBlur(ink, (5, 5), 0.3 + rng.uniform(0, 0.03) * min(em * coarse, 30))
    if rng.random() < 0.65:
        strength = rng.uniform(0.05, 0.45)
        grain = noise(rng, *size, rng.choice((1, 2)))
        ink = cv2.addWeighted(ink, 1, grain, strength, -128 * strength)
        # A soft step stands for a page that was binarised at a finer resolution.
        level, steep = rng.uniform(60, 125), rng.choice((2.5, 4, 100 if em > 13 else 3))
        ink = cv2.LUT(ink, np.clip((np.arange(256) - level) * steep + 128, 0, 255).astype(np.uint8))
    smooth = rng.choice((cv2.INTER_LINEAR, cv2.INTER_LINEAR, cv2.INTER_NEAREST_EXACT))
    return cv2.resize(ink, (width, height), interpolation=smooth)


def _soil(rng: Random, ink: np.ndarray, em: float) -> None:
    """Add speckle, a streak, and the shadow of the page's edge."""
    height, width = ink.shape
    for _ in range(rng.choice((0, 1, 1, 3))):
        x, y, spread = rng.randrange(width), rng.randrange(height), rng.uniform(0.05, 0.6) * width
        for _ in range(rng.choice((15, 60, 250)) * ink.size // 704**2):
            spot = int(rng.gauss(x, spread)), int(rng.gauss(y, spread))
            cv2.circle(ink, spot, int(rng.random() ** 4 * (1 + em / 12)), rng.randint(120, 255), -1)
    across = ink if rng.random() < 0.5 else ink.T
    if rng.random() < 0.15:
        across[rng.randrange(len(across))] |= rng.randint(60, 255)
    if rng.random() < 0.25:
        across[:: rng.choice((1, -1))][: rng.randint(1, 5)] = 255


def scan(rng: Random, sheet: TextSheet) -> tuple[np.ndarray, list[WordLabel]]:
    """Return the page as BGR pixels in two tones, and its labels."""
    grey, paper = cv2.cvtColor(sheet.pixels, cv2.COLOR_BGRA2GRAY), luma(sheet.paper)
    ink = cv2.absdiff(grey, np.full_like(grey, round(paper)))
    ink = cv2.convertScaleAbs(ink, alpha=255 / max(int(ink.max()), 1))
    ink, labels = _skew(rng, ink, sheet.labels) if rng.random() < 0.7 else (ink, sheet.labels)
    labels = clip(labels, *sheet.size)
    copy = _reproduce(rng, ink, sheet.em)
    lost = wiped_out(ink, copy, labels)
    labels = [
        replace(x, ignore=x.ignore or bool(gone)) for x, gone in zip(labels, lost, strict=True)
    ]
    if rng.random() < 0.2:
        # The back of the page shows through, mirrored, too faintly to be read.
        back = np.roll(cv2.blur(cv2.flip(ink, 1), (5, 5)), rng.randrange(len(ink)), 0)
        copy = cv2.max(copy, cv2.convertScaleAbs(back, alpha=rng.uniform(0.05, 0.16)))
    _soil(rng, copy, sheet.em)

    blank, inked = rng.choice(((sheet.paper, sheet.ink), (WHITE, BLACK)))
    ramp = np.linspace(blank, inked, 256).astype(np.uint8)
    image = cv2.applyColorMap(copy, ramp[:, None])
    return compress(rng, image), labels
