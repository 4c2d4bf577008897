"""Draws training samples beside the targets that the loss makes of them."""

from typing import Any

import cv2
import numpy as np
import torch
from mmengine.runner import set_random_seed

from ...datasets.crops import CropDataset, CropKey, collate_crops
from ...evaluation.pictures import caption
from ...geometry.instances import IGNORED, POINTS
from ...models.targets import PolyOffsetTargetGenerator

_PANEL = 512
_WORD, _IGNORED = (80, 255, 80), (200, 80, 255)
_LEVELS = np.array([(60, 200, 255), (255, 190, 60), (110, 230, 110), (90, 90, 255)])


def _sample(dataset: Any, number: int) -> tuple[np.ndarray, Any, list[tuple[Any, bool]]]:
    """Return a sample's BGR pixels, its labels as the loss takes them, and its polygons."""
    if isinstance(dataset, CropDataset):
        crop = dataset[CropKey(0, 0, number)]
        pixels = cv2.transform(crop.pixels, crop.colour[::-1].copy())
        words = [(row[POINTS], bool(row[IGNORED])) for row in crop.words]
        return pixels, collate_crops([crop])['words'].numpy(), words
    set_random_seed(number)
    packed = dataset[int(np.random.default_rng(number).integers(len(dataset)))]
    pixels = packed['inputs'].expand(3, -1, -1).permute(1, 2, 0).clamp(0, 255).to(torch.uint8)
    labels = packed['data_samples'].gt_instances
    ignored = labels.ignored.tolist() if 'ignored' in labels else [False] * len(labels.polygons)
    return (
        pixels.numpy(),
        [packed['data_samples']],
        list(zip(labels.polygons, ignored, strict=True)),
    )


def _paint(canvas: np.ndarray, weight: np.ndarray, colour: Any) -> np.ndarray:
    return canvas + weight[..., None] * (colour - canvas)


def draw_sample(dataset: Any, generator: PolyOffsetTargetGenerator, number: int) -> np.ndarray:
    """Return one augmented sample with its words, then its text, border and offset maps."""
    pixels, labels, words = _sample(dataset, number)
    height, width = pixels.shape[:2]
    shape = -(-height // generator.stride), -(-width // generator.stride)
    text, border, distance, _, valid = (maps[0].numpy() for maps in generator(labels, (1, *shape)))
    grey = cv2.cvtColor(cv2.resize(pixels, shape[::-1]), cv2.COLOR_BGR2GRAY)
    ground = _paint(np.dstack([grey] * 3) / np.float32(4), (1 - valid[0]) / 2, _IGNORED)

    levels = np.argsort(generator.signed_alphas)[::-1]  # The widest first, so that each one shows.
    texts = borders = ground
    for level, colour in zip(levels, np.resize(_LEVELS, (len(levels), 3)), strict=True):
        texts, borders = _paint(texts, text[level], colour), _paint(borders, border[level], colour)
    widest = levels[0]
    top = float((distance[widest] * (text[widest] > 0)).max())
    heat = cv2.convertScaleAbs(distance[widest], alpha=255 / max(top, 1))
    offsets = _paint(ground, text[widest], cv2.applyColorMap(heat, cv2.COLORMAP_TURBO))

    zoom = max(_PANEL / width, 1)
    size = round(width * zoom), round(height * zoom)
    outlined = cv2.resize(pixels, size)
    for polygon, ignored in words:
        points = np.rint(np.reshape(polygon, (-1, 2)) * zoom).astype(np.int32)
        cv2.polylines(outlined, [points], True, _IGNORED if ignored else _WORD, 1, cv2.LINE_AA)
    alphas = ', '.join(f'{abs(alpha):.3g}' for alpha in np.take(generator.signed_alphas, levels))
    panels = {
        f'{width}x{height} sample: words green, ignored pink': outlined,
        f'text, at alpha {alphas}': texts,
        'border': borders,
        f'offset: blue 0 to red {top:.0f} px': offsets,
    }
    columns = [
        np.vstack([caption(size[0], title), cv2.resize(panel.astype(np.uint8), size)])
        for title, panel in panels.items()
    ]
    return np.hstack(columns)
