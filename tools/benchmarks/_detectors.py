"""The detectors that the benchmarks time, and the ideal maps that stand in for training."""

import itertools
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors.torch import save_file

from polyoffset_mmocr import plugin  # noqa: F401

# isort: split
import mmocr
from mmengine.config import Config
from mmengine.structures import InstanceData
from mmocr.apis import TextDetInferencer
from mmocr.structures import TextDetDataSample

from polyoffset_mmocr.evaluation import Sample
from polyoffset_mmocr.models.targets import PolyOffsetTargetGenerator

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


def decode_ideal_maps(model: Any, images: Sequence[Labelled], device: str) -> None:
    """Let an untrained PolyOffset run its network, then decode these images' maps in turn."""
    decoder = model.det_head.postprocessor
    maps = [ideal_maps(decoder.layout, image, device) for image in images]
    turn = itertools.cycle([x.half() if x.is_cuda else x for x in maps])
    launch = decoder.launch
    decoder.launch = lambda _, *args: launch(next(turn), *args)


def stock_config(name: str, depth: int) -> Config:
    folder = Path(mmocr.__file__).parent / '.mim' / 'configs' / 'textdet'
    return set_depth(Config.fromfile(folder / STOCK_CONFIGS[name]), depth)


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


def rapid_ocr() -> Callable:
    """Return RapidOCR with its default models, on as many threads as torch has."""
    from rapidocr import RapidOCR

    engine = 'EngineConfig.onnxruntime.'
    return RapidOCR(
        params={
            'Global.log_level': 'error',
            f'{engine}intra_op_num_threads': torch.get_num_threads(),
            f'{engine}enable_cpu_mem_arena': True,  # faster than its default
        }
    )


def has_compiled_ops() -> bool:
    return sys.modules['mmcv._ext'].__spec__.origin is not None


def save_weights(model: torch.nn.Module, path: Path) -> None:
    save_file({name: tensor.contiguous() for name, tensor in model.state_dict().items()}, path)
