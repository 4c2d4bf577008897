"""Gives the model the network that its anchored crops are compared with."""

import copy

from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmocr.registry import HOOKS
from torch import nn

from ..errors import InputError
from ..models.anchor import Anchor
from ..runtime.loading import load_detector
from ..runtime.weights import Weights, load_weights, read_weights
from .start import bare_model


def _meaning(model: nn.Module) -> tuple:
    """Return all that decides what a model's inputs and maps mean."""
    inputs = model.data_preprocessor
    return inputs.mean.tolist(), inputs.std.tolist(), vars(model.det_head.layout)


@HOOKS.register_module()
class AnchorHook(Hook):
    """On crops of an ``anchored`` source, the model learns to give the maps of other weights.

    Args:
        weights: Weights of this model, or their file. By default they are ``load_from``.
        teacher: In their place, any other model with the same maps: its work dir or its weights.
    """

    def __init__(self, weights: str | Weights | None = None, teacher: str | None = None) -> None:
        self.weights, self.teacher = weights, teacher

    def before_train(self, runner: Runner) -> None:
        model = bare_model(runner)
        other = self._teacher(model) if self.teacher else self._start(model, runner)
        model.anchor = Anchor(other.network(), model.det_head.layout, model.compile_network)

    def _start(self, model: nn.Module, runner: Runner) -> nn.Module:
        source = self.weights or runner.cfg.get('load_from')
        if not source:
            raise InputError('An anchored source needs weights to start from: set load_from.')
        start = copy.deepcopy(model)
        load_weights(start, source if isinstance(source, dict) else read_weights(source))
        return start.eval()

    def _teacher(self, model: nn.Module) -> nn.Module:
        teacher = load_detector(self.teacher, device=str(model.data_preprocessor.device))
        if _meaning(teacher) != _meaning(model):
            raise InputError(
                f'{self.teacher} cannot teach this model. Their heads must have the same alphas, '
                'border and offsets, and their preprocessors the same mean and std.'
            )
        return teacher
