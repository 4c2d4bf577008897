"""Paints a sign as a flat picture: its board, its ornaments and its lines."""

import math
from collections.abc import Sequence
from random import Random

import cv2
import numpy as np

from .chance import Colour, any_colour, contrasting, gradient, mix, noise
from .fonts import IconFont
from .labels import WordLabel
from .lettering import REACH, Lettering, fill
from .pictograms import emblem
from .shaping import enclose, rasterise
from .signs import Sign


class Board:
    """A sign, moved into a picture of ``size``. A bare one is lettering straight on the scene."""

    def __init__(self, rng: Random, sign: Sign, bare: bool):
        self.rng, self.lines, self.bare = rng, sign.lines, bare
        self.em = max(line.em for line in sign.lines)
        left, top, right, bottom = enclose(line.box for line in sign.lines)
        self.round = sign.round
        if sign.round:
            reach = max(float(np.hypot(*label.polygon.T).max()) for label in self.labels)
            left, top, right, bottom = -reach, -reach, reach, reach
        self.icon: tuple[int, float, float] | None = None
        if not sign.round and self.em >= 14 and rng.random() < 0.22:
            side = int(min(bottom - top, self.em * rng.uniform(0.8, 2)))
            gap, y = rng.uniform(0.1, 0.5) * self.em, (top + bottom - side) / 2
            spots = (
                (left - gap - side, y),
                (right + gap, y),
                ((left + right - side) / 2, top - side),
            )
            x, y = rng.choice(spots)
            self.icon = side, x, y
            left, top, right, bottom = enclose(
                [(left, top, right, bottom), (x, y, x + side, y + side)]
            )
        pad_x = pad_y = REACH * self.em + 3
        if not bare:
            pad_y += self.em * rng.uniform(0, 0.7) ** 2 * 1.5
            pad_x = pad_y if sign.round else pad_x + self.em * rng.uniform(0, 0.9)
        self.shift = pad_x - left, pad_y - top
        for line in self.lines:
            line.move(*self.shift)
        self.size = math.ceil(right - left + 2 * pad_x), math.ceil(bottom - top + 2 * pad_y)

    @property
    def labels(self) -> list[WordLabel]:
        return [label for line in self.lines for label in line.labels]

    def paint(
        self, ground: Colour, busy: bool, icons: Sequence[IconFont] = ()
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return BGRA pixels, multiplied by their alpha, and the mask of the letters."""
        rng, (width, height) = self.rng, self.size
        if self.bare:
            pixels = np.zeros((height, width, 4), np.uint8)
        else:
            ground, busy = mix(any_colour(rng), ground, rng.uniform(0, 0.35)), False
            pixels = self._backing(ground)
        if self.icon:
            side, x, y = self.icon[0], *(int(v) for v in np.add(self.icon[1:], self.shift))
            mask = emblem(rng, side, icons)
            fill(pixels[y : y + side, x : x + side], mask, contrasting(rng, ground))
        ink, lettering = np.zeros((height, width), np.uint8), Lettering(rng, ground, busy)
        for line in self.lines:
            reach = REACH * line.em + 1
            box = [int(v) for v in np.add(line.box, (-reach, -reach, reach, reach))]
            window = np.s_[box[1] : box[3], box[0] : box[2]]
            mask = rasterise(line.font, line.glyphs, line.transforms.tolist(), box)
            ink[window] |= lettering.paint(pixels[window], mask, line.em)
            if rng.random() < 0.35:
                lettering = Lettering(rng, ground, busy)
        return pixels, ink

    def _backing(self, colour: Colour) -> np.ndarray:
        rng, (width, height) = self.rng, self.size
        stops = [
            mix(colour, any_colour(rng), rng.uniform(0, 0.22)) for _ in range(rng.randint(2, 4))
        ]
        pixels = gradient(rng, stops, width, height)
        if rng.random() < 0.35:
            # Stone, or wood and brushed metal where the grain is drawn out.
            grain = noise(rng, width // rng.choice((1, 1, 12)) + 1, height, rng.uniform(1.5, 6))
            grain = cv2.cvtColor(cv2.resize(grain, self.size), cv2.COLOR_GRAY2BGRA)
            strength = rng.uniform(0.08, 0.4)
            pixels = cv2.addWeighted(pixels, 1, grain, strength, -128 * strength)
        if rng.random() < 0.12:
            joint = (*mix(colour, (0, 0, 0), rng.uniform(0.15, 0.5)), 255)
            planks = pixels if rng.random() < 0.5 else pixels.swapaxes(0, 1)
            planks[:: max(4, int(self.em * rng.uniform(0.2, 1.2)))] = joint
        trim = (*contrasting(rng, colour, 40), 255)
        stroke = max(1, int(self.em * rng.uniform(0.02, 0.12)))
        inset = rng.choice((0, stroke))
        if self.round:
            middle, radius = (width // 2, height // 2), width // 2 - 1
            if rng.random() < 0.7:
                cv2.circle(pixels, middle, radius - inset, trim, stroke, cv2.LINE_AA)
            disc = cv2.circle(
                np.zeros((height, width), np.uint8), middle, radius, 255, -1, cv2.LINE_AA
            )
            return cv2.multiply(pixels, cv2.merge([disc] * 4), scale=1 / 255)
        if rng.random() < 0.45:
            cv2.rectangle(
                pixels, (inset, inset), (width - 1 - inset, height - 1 - inset), trim, stroke
            )
        return pixels
