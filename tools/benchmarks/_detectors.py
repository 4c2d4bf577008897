"""The detectors that the benchmarks time, and the ideal maps that stand in for training."""

import itertools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import mmocr
import numpy as np
import torch
from mmengine.config import Config
from mmengine.registry import init_default_scope
from mmengine.structures import InstanceData
from mmocr.apis import TextDetInferencer
from mmocr.registry import MODELS
from mmocr.structures import TextDetDataSample

from polyoffset_mmocr import Predictor
from polyoffset_mmocr.evaluation import Sample
from polyoffset_mmocr.models.targets import PolyOffsetTargetGenerator
from polyoffset_mmocr.paths import training_config
from polyoffset_mmocr.runtime.configs import load_config

STOCK_CONFIGS = {
    'DBNet': 'dbnet/dbnet_resnet18_fpnc_1200e_icdar2015.py',
    'PSENet': 'psenet/psenet_resnet50_fpnf_600e_icdar2015.py',
}
CERTAIN = 8  # a logit


class Labelled(NamedTuple):
    path: str
    shape: tuple[int, int]
    instances: list[dict]

    @property
    def words(self) -> list[np.ndarray]:
        return [np.float32(word['polygon']) for word in self.instances if not word['ignore']]

    def sample(self, polygons: Sequence, scores: Sequence[float]) -> Sample:
        truth, ignored = ([word[key] for word in self.instances] for key in ('polygon', 'ignore'))
        return Sample(truth, ignored, polygons, np.float32(scores))


def read_set(labels: str, limit: int | None = None) -> list[Labelled]:
    records = json.loads(Path(labels).read_bytes())['data_list'][:limit]
    folder = Path(labels).resolve().parent
    return [
        Labelled(str(folder / r['img_path']), (r['height'], r['width']), r['instances'])
        for r in records
    ]


def default_device() -> str:
    return 'cuda' if torch.cuda.is_available() else 'cpu'


def set_depth(cfg: Config, depth: int) -> Config:
    """Give a model another ResNet."""
    cfg.model.backbone.update(depth=depth, norm_cfg=dict(type='BN'), init_cfg=None)
    cfg.model.neck.in_channels = [(256 if depth >= 50 else 64) << stage for stage in range(4)]
    return cfg


def ideal_maps(layout: Any, image: Labelled, device: str = 'cpu') -> torch.Tensor:
    """Return what a perfect PolyOffset network would give at the image's own size."""
    labels = TextDetDataSample(gt_instances=InstanceData(polygons=image.words))
    shape = 1, image.shape[0] // 2, image.shape[1] // 2
    targets = PolyOffsetTargetGenerator(layout.alphas)([labels], shape, device)
    logits = [targets.text, targets.border] if layout.border else [targets.text]
    offsets = targets.ratio.log().expand_as(targets.text) if layout.log_offset else targets.distance
    return torch.cat([*(CERTAIN * (2 * maps - 1) for maps in logits), offsets], 1)[0]


def untrained_predictor(depth: int, images: Sequence[Labelled], device: str) -> Predictor:
    """Return a predictor that runs an untrained network, then decodes these images' ideal maps."""
    cfg = set_depth(load_config(training_config()), depth)
    if depth >= 50:
        cfg.model.neck.update(lateral_channels=256, out_channels=64)
        cfg.model.det_head.in_channels = 256
    init_default_scope('mmocr')
    predictor = Predictor(MODELS.build(cfg.model).to(device).eval(), size=max(images[0].shape))
    network, layout = predictor.network, predictor.decoder.layout
    turn = itertools.cycle([ideal_maps(layout, image).numpy() for image in images])

    def ideal(pixels: np.ndarray) -> np.ndarray:
        network(pixels)
        return next(turn)

    vars(ideal).update(mean=network.mean, on_gpu=network.on_gpu)
    predictor.network = ideal
    return predictor


def stock_config(name: str, depth: int) -> Config:
    folder = Path(mmocr.__file__).parent / '.mim' / 'configs' / 'textdet'
    return set_depth(load_config(folder / STOCK_CONFIGS[name]), depth)


def stock_ideal_maps(loss: Any, image: Labelled) -> torch.Tensor:
    """Return a perfect output of DBNet's head (probabilities) or PSENet's (logits, stride 4)."""
    shape = tuple(-(-side // 32) * 32 for side in image.shape)
    ratios = np.atleast_1d(loss.shrink_ratio)
    kernels = np.stack([loss._generate_kernels(shape, image.words, ratio)[0] for ratio in ratios])
    kernels = torch.from_numpy(kernels).float()
    return kernels[0] if len(kernels) == 1 else CERTAIN * (2 * kernels[:, ::4, ::4] - 1)


def stock_inferencer(
    name: str, depth: int, images: Sequence[Labelled], device: str
) -> TextDetInferencer:
    """Return a stock model that runs its network, then decodes these images' ideal maps in turn."""
    cfg = stock_config(name, depth)
    for step in cfg.test_dataloader.dataset.pipeline:
        if step['type'] == 'Resize':
            step['scale'] = images[0].shape[::-1]
    inferencer = TextDetInferencer(cfg, device=device)
    head = inferencer.model.det_head
    turn = itertools.cycle([stock_ideal_maps(head.module_loss, x).to(device) for x in images])
    head.register_forward_hook(lambda _, __, maps: torch.stack([next(turn) for _ in maps]))
    return inferencer
