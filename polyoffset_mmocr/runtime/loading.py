"""Builds the torch detector from a bundled name, a work dir, weights, or a config with them."""

import os
from typing import Any

import torch
from mmengine.config import Config
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import init_default_scope
from mmocr.registry import MODELS

from ..decoding.decoder import Decoder
from ..decoding.layout import LAYOUT_SETTINGS
from ..errors import InputError
from ..paths import BUNDLED, is_bundled, pretrained, training_config
from .configs import load_config
from .hardware import default_device
from .stored_config import for_detection, stored_setting, unknown_parts
from .weights import WeightsMismatch, load_weights, read_checkpoint

DETECTION_SETTINGS = (
    *('two_sizes', 'data_preprocessor.size', 'det_head.postprocessor'),
    *(f'det_head.{name}' for name in LAYOUT_SETTINGS),
)
CHOSEN_SETTINGS = {  # each with its value in a model that does not set it
    'data_preprocessor.size': None,
    **{
        f'det_head.postprocessor.{name}': getattr(Decoder(), name)
        for name in ('score_thr', 'rescorer', 'proofreader', 'page_bonus', 'split_thr')
    },
}
STOCK_DETECTORS = ('SingleStageTextDetector', 'DBNet', 'PSENet', 'PANet', 'TextSnake', 'FCENet')


def load_detector(
    model: str | os.PathLike | Config | dict | None = None,
    weights: str | os.PathLike | None = None,
    device: str | None = None,
) -> Any:
    """Return a ``PolyOffset`` in evaluation mode, with its config as ``cfg``."""
    target = _device(device)
    init_default_scope('mmocr')
    cfg, weights, checkpoint = open_model(model, weights)
    try:
        detector = MODELS.build(cfg.model)
    except (TypeError, ValueError, KeyError, AssertionError, RuntimeError) as error:
        raise InputError(f'The model of {model or weights} cannot be built: {error}') from error
    if not isinstance(detector, MODELS.get('PolyOffset')):
        raise InputError(
            f'The config has a {type(detector).__name__} without a PolyOffsetHead. '
            "MMOCR's TextDetInferencer runs it as it is."
        )
    try:
        load_weights(detector, checkpoint['state_dict'], weights)
    except WeightsMismatch as error:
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


def is_config(model: Any) -> bool:
    """Tell whether a model is given by a config, which needs weights, and not as a whole."""
    is_path = isinstance(model, str | os.PathLike)
    return os.fspath(model).endswith('.py') if is_path else model is not None


def open_model(model: Any, weights: Any) -> tuple[Config, str, dict]:
    """Return a config that detects with the model, the name of its weights, and their content."""
    if is_config(model):
        if weights is None:
            raise InputError('A config needs its weights too (--weights).')
        cfg = load_config(model) if isinstance(model, str | os.PathLike) else Config(dict(model))
        if 'model' not in cfg:
            raise InputError('The config defines no model.')
        checkpoint = read_checkpoint(weights)
        if is_fine_tuning(cfg):  # its values are only where it started
            take_chosen_settings(cfg.model, checkpoint)
        elif stored_setting(checkpoint, 'model.det_head.alphas'):
            # Which way a level was offset is a fact of the weights.
            outward = stored_setting(checkpoint, 'model.det_head.outward')
            cfg.merge_from_dict({'model.det_head.outward': outward is not False})
        cfg.model = _with_our_detector(cfg.model)
    elif is_bundled(model) and weights is None:
        config, weights = pretrained(model or 'default')
        cfg, checkpoint = load_config(config), read_checkpoint(weights)
    else:
        is_whole = not is_bundled(model)
        if is_whole:
            _check_whole(model, weights)
            model, weights = None, model
        cfg = load_config(training_config(model or 'default'))
        checkpoint = read_checkpoint(weights)
        stored = stored_setting(checkpoint, 'model')
        stored = _with_our_detector(for_detection(stored)) if isinstance(stored, dict) else {}
        unknown = next(unknown_parts(stored), None)
        if unknown and is_whole:
            raise InputError(
                f'{weights} asks for {unknown!r}, which only a config may name. Give the config '
                'that it was trained with as the model, and this as the weights.'
            )
        if 'backbone' in stored and not unknown:
            cfg.model = stored
        else:
            _take_stored_settings(cfg, checkpoint)
    return cfg, str(weights), checkpoint


def _check_whole(model: Any, weights: Any) -> None:
    if '://' not in str(model) and not os.path.exists(os.path.expanduser(model)):
        raise InputError(
            f'{model} is not a bundled model ({", ".join(BUNDLED)}), and there is no such work '
            'dir, file of weights or config.'
        )
    if weights is not None:
        raise InputError(f'{model} holds both the model and its weights: give it alone.')


def _take_stored_settings(cfg: Config, checkpoint: dict) -> None:
    """Detect as the checkpoint's own config did. It may set values, but not choose classes."""
    for key in DETECTION_SETTINGS:
        value = stored_setting(checkpoint, f'model.{key}')
        if isinstance(value, dict):
            own = {k: v for k, v in value.items() if k not in ('type', '_scope_')}
            value = {**(_at(cfg.model, key) or {}), **own}
        if value is not None:
            _put(cfg.model, key, value)


def is_fine_tuning(cfg: Config) -> bool:
    return str(cfg.get('runner_type')).endswith('FineTuneRunner')


def take_chosen_settings(model: dict, checkpoint: dict) -> None:
    """Give a fine-tuning config's model the settings of these weights, where none is set."""
    stored, start = stored_setting(checkpoint, 'model'), load_config(pretrained()[0]).model
    if not isinstance(stored, dict):
        return
    for key, unset in CHOSEN_SETTINGS.items():
        if _at(model, key) == _at(start, key):
            _put(model, key, _at(stored, key) or unset)


def _at(config: Any, key: str) -> Any:
    for name in key.split('.'):
        config = (config or {}).get(name)
    return config


def _put(config: Any, key: str, value: Any) -> None:
    """Set a dotted key. Merging would refuse to put a dict in the place of None."""
    *path, last = key.split('.')
    for name in path:
        config = config[name]
    config[last] = value


def _with_our_detector(model: dict) -> dict:
    """Return a stock detector that has our head as a ``PolyOffset`` with the same weights."""
    if (model.get('det_head') or {}).get('type') != 'PolyOffsetHead':
        return model
    given = model.get('data_preprocessor') or dict(type='PolyOffsetDataPreprocessor')
    if given.get('type') == 'TextDetDataPreprocessor':
        if not (given.get('bgr_to_rgb') or given.get('rgb_to_bgr')):
            raise InputError(
                "The model takes BGR images, so only MMOCR's TextDetInferencer runs it. Train "
                'with bgr_to_rgb=True.'
            )
        mean, std = given.get('mean') or (0, 0, 0), given.get('std') or (1, 1, 1)
        given = dict(type='PolyOffsetDataPreprocessor', mean=mean, std=std)
    kind = 'PolyOffset' if model.get('type') in STOCK_DETECTORS else model.get('type')
    return dict(model, type=kind, data_preprocessor=given)
