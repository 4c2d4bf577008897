"""Builds a detector from a bundled name, a config with weights, or an exported ONNX file."""

import os
from typing import Any, TypeAlias

import torch
from mmengine.config import Config
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import init_default_scope

# Not the whole plugin: MMOCR's data sets take seconds to import, and detection needs none.
from .. import models  # noqa: F401

# isort: split
from mmocr.registry import MODELS

from ..engine.weights import load_weights, read_weights
from ..errors import InputError
from ..geometry.sizing import FULL_RESOLUTION, SizeRule
from ..models.data_preprocessor import PolyOffsetDataPreprocessor
from ..models.detector import PolyOffset
from ..paths import BUNDLED, pretrained, training_config
from .onnx_model import load_onnx

MAX_SIDE = 8192  # of the network's input, whose memory grows with its area
TILE_SIDES = range(128, MAX_SIDE + 1)

ModelSpec: TypeAlias = str | os.PathLike | Config | dict | None


def load_detector(
    model: ModelSpec = None,
    weights: str | os.PathLike | None = None,
    device: str | None = None,
    size: int | dict | None = None,
    quad: bool | None = None,
    score_thr: float | None = None,
    tile: int | None = None,
    trusted: bool = False,
    two_sizes: bool | None = None,
) -> PolyOffset:
    """Return a detector that is ready to run, with its config as ``cfg``.

    Args:
        model: A bundled model's name, a config or its path, or an ONNX file from ``export``.
        weights: A path or URL. A config needs it. Nothing in the file is run.
        device: By default a GPU, if there is one.
        size: The long side at which the network sees an image, or a dict of ``SizeRule``.
        quad: Whether to give four corners for each word, or a polygon.
        score_thr: The lowest score kept.
        tile: The side of the tiles that images will come in. They are then not resized.
        trusted: Open a checkpoint even on a torch before 2.6, where it can run code.
        two_sizes: Whether to detect at about half the size too, and average the maps.

    An option that is ``None`` keeps the config's value.
    """
    _check_options(size, score_thr, tile)
    target = _device(device)
    init_default_scope('mmocr')
    model, weights = _expand(model), _expand(weights)
    onnx = [path for path in (model, weights) if isinstance(path, str) and _is_onnx(path)]
    if onnx:
        if model is not None and weights is not None:
            raise InputError(f'{onnx[0]} holds both the model and its weights: give it alone.')
        detector, cfg = load_onnx(onnx[0], target), Config.fromfile(pretrained()[0])
    else:
        cfg, weights = _config_and_weights(model, weights)
        detector = _build(cfg)
        tensors = read_weights(weights, trusted)
        try:
            load_weights(detector, tensors, weights)
        except InputError as error:
            raise InputError(f'{error}. Give the config that they were trained with.') from error
        detector = revert_sync_batchnorm(detector).to(target)
    detector.cfg = cfg
    if size is not None or tile:
        detector.data_preprocessor.size = FULL_RESOLUTION if tile else size
    if two_sizes is not None:
        detector.two_sizes = two_sizes
    decoder = detector.det_head.postprocessor
    if quad is not None:
        decoder.text_repr_type = 'quad' if quad else 'poly'
    if score_thr is not None:
        decoder.score_thr = score_thr
    return detector.eval()


def _check_options(size: int | dict | None, score_thr: float | None, tile: int | None) -> None:
    if size is not None and tile is not None:
        raise InputError('Tiles are at full resolution: give a size or tiles, not both.')
    if not isinstance(size, int | float | dict | SizeRule | None):
        raise InputError(f'The size is one number, the long side, not {size!r}.')
    if isinstance(size, int | float) and not 32 <= size <= MAX_SIDE:
        raise InputError(f'The size must be from 32 to {MAX_SIDE}, not {size}. Beyond, use tiles.')
    if tile is not None and tile not in TILE_SIDES:
        raise InputError(f'A tile side must be from {TILE_SIDES[0]} to {MAX_SIDE}, not {tile}.')
    if score_thr is not None and not 0 <= score_thr <= 1:
        raise InputError(f'The score threshold must be from 0 to 1, not {score_thr}.')


def _device(name: str | None) -> torch.device:
    try:
        device = torch.device(name or ('cuda' if torch.cuda.is_available() else 'cpu'))
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).partition('\n')[0]
        raise InputError(f'The device {name!r} cannot be used: {cause}') from error
    return device


def _expand(value: Any) -> Any:
    return os.path.expanduser(value) if isinstance(value, str | os.PathLike) else value


def _is_onnx(path: str) -> bool:
    return path.lower().endswith('.onnx')


def _config_and_weights(model: Any, weights: Any) -> tuple[Config, str]:
    if model is None or isinstance(model, str) and model in BUNDLED:
        name = model or 'default'
        model, weights = (training_config(name), weights) if weights else pretrained(name)
    if isinstance(model, str) and not (model.endswith('.py') and os.path.isfile(model)):
        raise InputError(
            f'{model} is not a bundled model ({", ".join(BUNDLED)}), a config file (.py) or an '
            'ONNX file. A checkpoint is given as the weights, beside its config.'
        )
    if weights is None:
        raise InputError('A config needs its weights too (--weights).')
    return Config.fromfile(model) if isinstance(model, str) else Config(dict(model)), weights


def _build(cfg: Config) -> PolyOffset:
    if 'model' not in cfg:
        raise InputError(f'{cfg.filename or "The config"} defines no model.')
    detector = MODELS.build(cfg.model)
    parts = (detector, PolyOffset), (detector.data_preprocessor, PolyOffsetDataPreprocessor)
    for part, kind in parts:
        if not isinstance(part, kind):
            raise InputError(
                f'The config has a {type(part).__name__} where a {kind.__name__} is needed. '
                "MMOCR's TextDetInferencer runs it as it is."
            )
    return detector
