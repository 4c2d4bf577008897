"""Fits a fine-tuning config to the machine and to the labels."""

import torch
from mmengine.config import Config
from mmengine.device import get_device

ANCHORED_SHARE = 0.25  # of the crops
_GPU_BYTES_PER_PIXEL = 2000  # of a batch, with room to spare


def fit_to_device(cfg: Config) -> None:
    """Change the batch and the length, unless the user has set them."""
    planned, loader, loop = cfg.get('fine_tuning', {}), cfg.train_dataloader, cfg.train_cfg
    if get_device() == 'cuda' and loader.batch_size == planned.get('batch_size'):
        # The card's whole memory, since what is free changes, and a resumed run needs its batch.
        room = torch.cuda.get_device_properties(0).total_memory / _GPU_BYTES_PER_PIXEL
        fits = room // (loader.batch_size * loader.dataset.crop_size**2)
        loader.batch_size *= int(min(4, max(1, fits)))
    if loop.get('max_iters') == planned.get('steps') and loop.get('max_minutes') is None:
        loop.max_minutes = planned.get('minutes')
        loop.max_iters *= 3 if get_device() == 'cuda' else 1


def anchored_source(labelled_weight: float) -> dict:
    """Return synthetic scenes, on which the model is held to its start."""
    return dict(
        dataset=dict(type='SyntheticTextDataset', size=640, kinds=dict(scene=1), scripts=['latin']),
        weight=labelled_weight * ANCHORED_SHARE / (1 - ANCHORED_SHARE),
        size=640,
        scale=(0.6, 1.6),
        anchored=True,
    )
