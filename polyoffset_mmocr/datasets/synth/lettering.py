"""Paints a mask as lettering: flat, graded, outlined, shadowed, raised, lit, worn or dotted."""

from random import Random

import cv2
import numpy as np

from .chance import Colour, any_colour, contrasting, gradient, luma, mix, noise

REACH = 0.2  # how far an effect spreads beyond the ink, in ems
_EFFECTS = dict(
    flat=50, outline=12, shadow=9, raised=9, glow=11, hollow=3, inline=2, dots=2, worn=4
)


def cover(pixels: np.ndarray, layer: np.ndarray, alpha: np.ndarray) -> None:
    """Lay pixels that are already multiplied by their alpha over others, in place."""
    clear = cv2.merge([~alpha] * pixels.shape[2])
    pixels[:] = cv2.add(cv2.multiply(pixels, clear, scale=1 / 255), layer)


def fill(pixels: np.ndarray, mask: np.ndarray, paint: Colour | np.ndarray) -> None:
    """Paint BGRA pixels through a mask, with a colour or with opaque pixels."""
    if isinstance(paint, np.ndarray):
        layer = cv2.multiply(paint, cv2.merge([mask] * 4), scale=1 / 255)
    else:
        layer = cv2.merge([cv2.convertScaleAbs(mask, alpha=part / 255) for part in paint] + [mask])
    cover(pixels, layer, mask)


def soften(mask: np.ndarray, radius: float) -> np.ndarray:
    side = 2 * round(radius / 2) + 1
    return cv2.blur(cv2.blur(mask, (side, side)), (side + 2, side + 2))


def _grow(mask: np.ndarray, radius: float) -> np.ndarray:
    side = 2 * max(round(radius), 1) + 1
    shape = cv2.MORPH_ELLIPSE if side < 9 else cv2.MORPH_RECT
    return cv2.dilate(mask, cv2.getStructuringElement(shape, (side, side)))


def _shift(mask: np.ndarray, offset: np.ndarray) -> np.ndarray:
    # What rolls round is the empty margin.
    return np.roll(mask, offset.round().astype(int).tolist(), (1, 0))


class Lettering:
    """One random way to paint letters on a ground of the given colour."""

    def __init__(self, rng: Random, ground: Colour, busy: bool = False):
        self.rng = rng
        self.effect = rng.choices(list(_EFFECTS), list(_EFFECTS.values()))[0]
        if busy and self.effect in ('flat', 'hollow', 'worn', 'dots') and rng.random() < 0.5:
            self.effect = 'outline'
        if self.effect == 'glow' and luma(ground) > 160:
            self.effect = 'shadow'
        self.colour = contrasting(rng, ground, rng.uniform(90 if busy else 60, 125))
        if self.effect == 'glow':
            self.accent = mix(any_colour(rng), (255, 255, 255), 0.3)
            self.colour = mix(self.accent, (255, 255, 255), rng.uniform(0.5, 1))
        else:
            if not busy and rng.random() < 0.15:
                self.colour = mix(self.colour, ground, rng.uniform(0.3, 0.65))
            self.accent = contrasting(rng, self.colour, 60)
        if self.effect == 'shadow' or (self.effect == 'raised' and rng.random() < 0.7):
            self.accent = mix(rng.choice((ground, self.colour)), (0, 0, 0), rng.uniform(0.5, 0.9))
        self.stops = [self.colour]
        if rng.random() < 0.25:
            others = (contrasting(rng, ground) for _ in range(rng.choice((1, 1, 2, 4))))
            # A run from darker than the ground to lighter would hide the letters between.
            side = luma(self.colour) > luma(ground)
            others = (other for other in others if (luma(other) > luma(ground)) == side)
            self.stops += [mix(self.colour, other, rng.uniform(0.3, 1)) for other in others]
        self.depth = rng.uniform(0.025, 0.07)
        self.direction = np.array([rng.uniform(-1, 1), rng.uniform(-0.4, 1)])

    def paint(self, pixels: np.ndarray, mask: np.ndarray, em: float) -> np.ndarray:
        """Paint the mask on BGRA pixels of its size, and return where the main colour went."""
        depth, (height, width) = self.depth * em, mask.shape
        effect = self.effect if em >= 30 or self.effect in ('glow', 'shadow') else 'flat'
        if self.effect == 'outline' and em >= 16:
            fill(pixels, _grow(mask, depth * 0.8), self.accent)
        elif effect == 'shadow':
            fill(pixels, soften(_shift(mask, self.direction * depth), depth * 0.7), self.accent)
        elif effect == 'raised':
            side = mask
            for share in (0.3, 0.5, 0.7):
                side = cv2.max(side, _shift(side, self.direction * depth * share))
            fill(pixels, side, self.accent)
        elif effect == 'glow':
            fill(pixels, soften(_grow(mask, depth / 3), depth * 2), self.accent)
        elif effect == 'hollow':
            mask = cv2.subtract(_grow(mask, depth / 2), mask)
        elif effect == 'inline':
            fill(pixels, _grow(mask, depth), self.colour)
            fill(pixels, _grow(mask, depth / 2), self.accent)
        elif effect == 'dots':
            pitch = max(3, round(em / 13))
            mask = _grow(mask, pitch / 4)
            mask[::pitch] = 0
            mask[:, ::pitch] = 0
        elif effect == 'worn':
            wear = noise(self.rng, width, height, max(2, depth * 1.5))
            mask = cv2.multiply(mask, cv2.addWeighted(wear, 3, wear, 0, -150), scale=1 / 255)
        graded = len(self.stops) > 1
        fill(pixels, mask, gradient(self.rng, self.stops, width, height) if graded else self.colour)
        return mask
