"""Starts a backbone from ImageNet weights."""

from mmengine.registry import WEIGHT_INITIALIZERS
from torch import nn

from ..runtime.weights import load_weights, read_weights
from .timm_backbone import CLASSIFIER_PARTS


@WEIGHT_INITIALIZERS.register_module(name='PretrainedBackbone')
class PretrainedBackboneInit:
    """An ``init_cfg`` like ``Pretrained``, for which weights that do not match are an error.

    Args:
        checkpoint: Anything that ``read_weights`` takes.
        prefix: Take only the keys under this prefix, such as ``'backbone.'``.
    """

    # What an ImageNet classifier has beyond its backbone, in torchvision and timm.
    CLASSIFIER = (*CLASSIFIER_PARTS, 'bn2', 'norm', 'norm_pre')

    def __init__(self, checkpoint: str, prefix: str = '') -> None:
        self.checkpoint, self.prefix = checkpoint, prefix

    def __call__(self, module: nn.Module) -> None:
        target = getattr(module, 'timm_model', module)
        own = target.state_dict()
        weights = {
            key.removeprefix(self.prefix).removeprefix('timm_model.'): tensor
            for key, tensor in read_weights(self.checkpoint).items()
            if key.startswith(self.prefix)
        }
        weights = {
            key: tensor
            for key, tensor in weights.items()
            if key in own or key.partition('.')[0] not in self.CLASSIFIER
        }
        load_weights(target, weights, self.checkpoint)
        # MMEngine goes on to initialise the children, unless they say that they are done.
        for child in module.children():
            child.is_init = True
