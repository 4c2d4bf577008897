"""Gives the model the network that its anchored crops are compared with."""

import copy

from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmocr.registry import HOOKS

from ..errors import InputError
from ..models.anchor import Anchor
from ..runtime.weights import Weights, load_weights, read_weights
from .start import bare_model


@HOOKS.register_module()
class AnchorHook(Hook):
    """On crops of an ``anchored`` source, the model learns to give the maps of other weights.

    Args:
        weights: Those weights, or their file. By default they are the config's ``load_from``.
    """

    def __init__(self, weights: str | Weights | None = None) -> None:
        self.weights = weights

    def before_train(self, runner: Runner) -> None:
        source = self.weights or runner.cfg.get('load_from')
        if not source:
            raise InputError('An anchored source needs weights to start from: set load_from.')
        model = bare_model(runner)
        start = copy.deepcopy(model)
        load_weights(start, source if isinstance(source, dict) else read_weights(source))
        model.anchor = Anchor(start.eval().network(), model.det_head.layout)
