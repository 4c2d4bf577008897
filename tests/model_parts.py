"""Shapes, ideal maps and a tiny detector, for the tests of the model."""

import numpy as np
import shapely
import torch
from mmengine import init_default_scope
from mmengine.structures import InstanceData
from mmocr.registry import MODELS
from mmocr.structures import TextDetDataSample

from polyoffset_mmocr.decoding.decoder import Decoder
from polyoffset_mmocr.models import PolyOffsetTargetGenerator


def box(x, y, width, height, degrees=0):
    """A rectangle about the centre (x, y)."""
    corners = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2
    points = (corners.real * width + 1j * corners.imag * height) * np.exp(1j * np.radians(degrees))
    return np.stack([points.real + x, points.imag + y], 1).astype(np.float32)


def arc(x, y, radius, height, degrees=150, vertices=12):
    angles = np.radians(np.linspace(-degrees / 2, degrees / 2, vertices) - 90)
    ray = np.stack([np.cos(angles), np.sin(angles)], 1)
    return np.float32([*(ray * (radius + height)), *(ray[::-1] * radius)]) + np.float32([x, y])


def iou(a, b):
    a, b = (shapely.Polygon(np.reshape(points, (-1, 2))) for points in (a, b))
    return a.intersection(b).area / a.union(b).area


def sample(polygons, ignored=None):
    return TextDetDataSample(
        gt_instances=InstanceData(
            polygons=[np.float32(polygon).ravel() for polygon in polygons],
            ignored=torch.tensor(ignored or [False] * len(polygons), dtype=torch.bool),
        )
    )


def ideal_maps(polygons, shape, alphas=(0.9, 0.75, 0.6), border='gap', log_offset=True):
    generator = PolyOffsetTargetGenerator(alphas, border)
    targets = generator([sample(polygons)], (1, shape[0] // 2, shape[1] // 2))
    offsets = targets.ratio.log().expand_as(targets.text) if log_offset else targets.distance
    return torch.cat([16 * targets.text - 8, 16 * targets.border - 8, offsets], 1)[0]


def decode(maps, scale=(1, 1), **settings):
    return Decoder(**settings).decode(maps.numpy()).moved(scale)


def tiny_config(**head):
    return dict(
        type='PolyOffset',
        backbone=dict(type='mmdet.ResNet', depth=18, base_channels=16, norm_eval=False),
        neck=dict(
            type='PolyOffsetNeck',
            in_channels=[16, 32, 64, 128],
            lateral_channels=16,
            out_channels=8,
        ),
        det_head=dict(type='PolyOffsetHead', in_channels=32, channels=(16, 8), **head),
    )


def build(config):
    init_default_scope('mmocr')
    torch.manual_seed(0)
    return MODELS.build(config)
