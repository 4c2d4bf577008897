"""Any timm model as a backbone."""

from typing import Any

from mmengine.model import BaseModule
from mmocr.registry import MODELS
from torch import Tensor, nn

from .depthwise import use_fast_depthwise

CLASSIFIER_PARTS = ('fc', 'head', 'classifier', 'conv_head', 'norm_head')


@MODELS.register_module()
class TimmBackbone(BaseModule):
    """Gives the features of strides 4, 8, 16 and 32 of a timm model.

    Args:
        name: The architecture. Weights come from ``init_cfg``, as for any other backbone.
        frozen: Whether training leaves it as it is, with its normalisation's statistics.
        **kwargs: Passed to ``timm.create_model``.
    """

    def __init__(
        self, name: str, init_cfg: dict | None = None, frozen: bool = False, **kwargs: Any
    ) -> None:
        import timm  # slow, and of no use to the other backbones

        super().__init__(init_cfg)
        self.timm_model = timm.create_model(name, **kwargs)
        self.timm_model.is_init = True  # timm has initialised it
        info = self.timm_model.feature_info
        last_of_stride = {level['reduction']: i for i, level in enumerate(info)}
        self.indices = [last_of_stride[stride] for stride in (4, 8, 16, 32)]
        self.timm_model.prune_intermediate_layers(self.indices, prune_norm=True, prune_head=True)
        # What pruning leaves of the classifier differs between timm's releases. Weights must not.
        for part in CLASSIFIER_PARTS:
            if hasattr(self.timm_model, part):
                setattr(self.timm_model, part, nn.Identity())
        use_fast_depthwise(self.timm_model)
        self.frozen = frozen
        self.requires_grad_(not frozen)

    def train(self, mode: bool = True) -> 'TimmBackbone':
        return super().train(mode and not self.frozen)

    def forward(self, x: Tensor) -> list[Tensor]:
        return self.timm_model.forward_intermediates(x, self.indices, intermediates_only=True)
