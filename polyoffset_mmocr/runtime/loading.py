"""Builds the torch detector from a bundled name, or from a config and its weights."""

import os
from typing import Any

import torch
from mmengine.config import Config
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import init_default_scope
from mmocr.registry import MODELS

from ..errors import InputError
from ..paths import BUNDLED, is_bundled, pretrained, training_config
from .configs import load_config
from .hardware import default_device
from .stored_config import stored_setting
from .weights import check_finite, load_weights, read_checkpoint

STORED_SETTINGS = (
    *('two_sizes', 'data_preprocessor.size', 'det_head.postprocessor'),
    *('det_head.alphas', 'det_head.border', 'det_head.log_offset'),
)


def load_detector(
    model: str | os.PathLike | Config | dict | None = None,
    weights: str | os.PathLike | None = None,
    device: str | None = None,
    trusted: bool = False,
) -> Any:
    """Return a ``PolyOffset`` in evaluation mode, with its config as ``cfg``.

    With ``trusted``, a checkpoint is opened even on a torch before 2.6, where it can run code.
    """
    target = _device(device)
    init_default_scope('mmocr')
    lacks_config = weights and is_bundled(model)
    cfg, weights = _config_and_weights(model, weights)
    checkpoint = read_checkpoint(weights, trusted)
    if lacks_config:
        _take_stored_settings(cfg, checkpoint)
    detector, tensors = _build(cfg), checkpoint['state_dict']
    check_finite(tensors, str(weights))
    try:
        load_weights(detector, tensors, str(weights))
    except InputError as error:
        raise InputError(f'{error}. Give the config that they were trained with.') from error
    detector = revert_sync_batchnorm(detector).to(target)
    detector.cfg = cfg
    return detector.eval()


def _device(name: str | None) -> torch.device:
    try:
        device = torch.device(name or default_device())
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).partition('\n')[0]
        raise InputError(f'The device {name!r} cannot be used: {cause}') from error
    return device


def _config_and_weights(model: Any, weights: Any) -> tuple[Config, str]:
    if is_bundled(model):
        name = model or 'default'
        model, weights = (training_config(name), weights) if weights else pretrained(name)
    is_path = isinstance(model, str | os.PathLike)
    if is_path and not os.fspath(model).endswith('.py'):
        raise InputError(
            f'{model} is not a bundled model ({", ".join(BUNDLED)}), a config file (.py) or an '
            'ONNX file. A checkpoint is given as the weights, beside its config.'
        )
    if weights is None:
        raise InputError('A config needs its weights too (--weights).')
    return load_config(model) if is_path else Config(dict(model)), weights


def _take_stored_settings(cfg: Config, checkpoint: dict) -> None:
    """Detect as the checkpoint's own config did. It may set values, but not choose classes."""
    for key in STORED_SETTINGS:
        value = stored_setting(checkpoint, f'model.{key}')
        if isinstance(value, dict):
            value = {k: v for k, v in value.items() if k not in ('type', '_scope_')}
        if value is not None:
            cfg.merge_from_dict({f'model.{key}': value})


def _build(cfg: Config) -> Any:
    if 'model' not in cfg:
        raise InputError('The config defines no model.')
    detector = MODELS.build(cfg.model)
    parts = {'PolyOffset': detector, 'PolyOffsetDataPreprocessor': detector.data_preprocessor}
    for name, part in parts.items():
        if not isinstance(part, MODELS.get(name)):
            raise InputError(
                f'The config has a {type(part).__name__} where a {name} is needed. '
                "MMOCR's TextDetInferencer runs it as it is."
            )
    return detector
