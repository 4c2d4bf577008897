"""A few drawn images and a model of a few channels, for exercising the training machinery."""

import json
from pathlib import Path

import cv2
import numpy as np
from mmengine.config import Config

from polyoffset_mmocr.paths import CONFIGS

DEFAULT = CONFIGS / 'polyoffset' / 'polyoffset_resnet18_fpnc_12k_icdar2015.py'


def draw_data(folder: Path, count: int = 5) -> Path:
    """Write ``count`` images of one word each, and list them all in each split."""
    folder.mkdir(parents=True, exist_ok=True)
    rng, images = np.random.default_rng(0), []
    for number in range(count):
        image = rng.integers(0, 80, (64, 96, 3), np.uint8)
        x, y = rng.integers(4, 28, 2).tolist()
        cv2.putText(image, 'text', (x, y + 20), cv2.FONT_HERSHEY_SIMPLEX, 1, (255, 255, 255), 2)
        cv2.imwrite(str(folder / f'{number}.png'), image)
        word = dict(
            polygon=[x, y, x + 60, y, x + 60, y + 24, x, y + 24],
            bbox=[x, y, x + 60, y + 24],
            bbox_label=0,
            ignore=False,
        )
        images.append(dict(img_path=f'{number}.png', height=64, width=96, instances=[word]))
    for split in ('train', 'val', 'test'):
        labels = dict(metainfo=dict(task_name='textdet'), data_list=images)
        (folder / f'textdet_{split}.json').write_text(json.dumps(labels))
    return folder


def tiny_config(data: Path, work_dir: Path, base: Path = DEFAULT) -> Config:
    """Return a shipped config with only its sizes and its data changed."""
    cfg = Config.fromfile(base)
    cfg.work_dir, cfg.load_from = str(work_dir), None
    width = 8 if cfg.model.backbone.depth < 50 else 2
    widest = width * (8 if cfg.model.backbone.depth < 50 else 32)
    cfg.model.backbone.update(base_channels=width, stem_channels=width)
    del cfg.model.backbone.init_cfg
    cfg.model.neck.update(
        in_channels=[widest // 8, widest // 4, widest // 2, widest],
        lateral_channels=8,
        out_channels=2,
    )
    cfg.model.det_head.update(in_channels=8, channels=(8, 8))
    cfg.model.data_preprocessor.size = 96
    cfg.train_dataloader.update(batch_size=min(4, cfg.train_dataloader.batch_size), num_workers=0)
    cfg.train_dataloader.dataset.crop_size = 64
    for source in cfg.train_dataloader.dataset.sources:
        source.dataset.data_root = str(data)
        source.update(size=96, scale=(0.8, 1.2))
    for loader in (cfg.val_dataloader, cfg.test_dataloader):
        if loader:
            loader.num_workers, loader.dataset.data_root = 0, str(data)
    return cfg


def shrinking_options(cfg: Config) -> dict:
    """Return options that keep a config's transforms, at a small size and with no download."""
    options = {
        'model.backbone.init_cfg': None,
        'train_dataloader.batch_size': 2,
    }
    for split in ('train', 'val', 'test'):
        options[f'{split}_dataloader.num_workers'] = 0
        options[f'{split}_dataloader.persistent_workers'] = False
        for index, step in enumerate(cfg[f'{split}_dataloader'].dataset.get('pipeline', [])):
            for key in {'scale', 'size', 'target_size', 'short_size'} & set(step):
                value = 64 if key == 'short_size' else (64, 64)
                options[f'{split}_dataloader.dataset.pipeline.{index}.{key}'] = value
    return options
