"""The loss of section 3.3, and the stronger default.

Maps have shape (images, levels, height, width). Every term is pooled over the batch for each
level, then averaged over the levels.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmocr.registry import MODELS
from torch import Tensor, nn

from ..decoding.layout import ALPHAS, MapLayout
from ..runtime.hardware import compiled, no_autocast
from .targets import Field, Labels

TERM_WEIGHTS = {
    'default': dict(text=1.0, text_bce=2.0, border=0.5, border_bce=1.0, offset=1.0),
    'paper': dict(text=1.0, border=1.0, offset=0.1),  # λ1, λ2, λ3
}
_SAMPLE_SIZE = 2**15
_LEAST_NEGATIVES = 1e-3  # share of the pixels, so that a batch without text still teaches


def _pooled(maps: Tensor) -> Tensor:
    return maps.sum((0, 2, 3))


def dice_loss(logits: Tensor, target: Tensor, mask: Tensor) -> Tensor:
    """Equations 2 and 3, read as one minus the dice coefficient."""
    output = logits.sigmoid()
    common = _pooled(output * target * mask)
    return (1 - (2 * common + 1) / (_pooled((output**2 + target**2) * mask) + 1)).mean()


def offset_loss(output: Tensor, target: Tensor, weight: Tensor, beta: float) -> Tensor:
    """Equation 4, as a weighted mean over text pixels."""
    error = F.smooth_l1_loss(output, target.expand_as(output), beta=beta, reduction='none')
    return (_pooled(error * weight) / _pooled(weight).clamp(min=1e-3)).mean()


def weighted_terms(terms: dict[str, Tensor], weights: dict[str, float]) -> dict[str, Tensor]:
    """Equation 5. MMEngine adds up the values whose names hold ``loss``."""
    return {f'loss_{name}': weights[name] * term for name, term in terms.items()}


def bce_loss(logits: Tensor, target: Tensor, mask: Tensor) -> Tensor:
    error = F.binary_cross_entropy_with_logits(logits, target, reduction='none')
    return (_pooled(error * mask) / _pooled(mask).clamp(min=1)).mean()


def hard_negative_cutoff(logits: Tensor, target: Tensor, valid: Tensor, ratio: float) -> Tensor:
    """Return the logit of each level above which there are ``ratio`` negatives to a positive.

    It is read off a regular sample of the pixels: sorting them all costs more than the network.
    """
    step = max(1, round((valid.numel() / _SAMPLE_SIZE) ** 0.5))
    sample, truth, usable = (maps[..., ::step, ::step] for maps in (logits, target, valid))
    negatives = sample.float().masked_fill((truth > 0) | (usable == 0), -torch.inf)
    ranked = negatives.transpose(0, 1).flatten(1).sort(descending=True).values
    share = (ratio * (target > 0).sum((0, 2, 3)) / valid.numel()).clamp(_LEAST_NEGATIVES, 1)
    return ranked.gather(1, (share * (ranked.shape[1] - 1)).long()[:, None])[..., None]


@MODELS.register_module()
class PolyOffsetModuleLoss(nn.Module):
    """The training loss.

    Args:
        recipe: ``'paper'`` is dice on the text pixels and their hard negatives, dice on the
            border, and smooth L1. ``'default'`` is dice on all pixels, plus cross-entropy with
            hard negatives, and smooth L1 weighted so that small words count. The paper's border
            is a ring, and the default's the gaps between words.
        weights: Replaces some of the recipe's ``TERM_WEIGHTS``.
        negative_ratio: Hard negatives to each positive pixel.
        target_generator: Config of the target generator.
        compile: Whether to compile on a GPU. It needs batches of one size.
        alphas, border, log_offset, outward: See ``MapLayout``. The head sets them.
    """

    def __init__(
        self,
        recipe: str = 'default',
        weights: dict[str, float] | None = None,
        negative_ratio: float = 3,
        target_generator: dict | None = None,
        compile: bool = False,
        alphas: Sequence[float] = ALPHAS,
        border: bool = True,
        log_offset: bool = True,
        outward: bool = True,
    ) -> None:
        super().__init__()
        if recipe not in TERM_WEIGHTS:
            raise ValueError(f'recipe must be one of {list(TERM_WEIGHTS)}, got {recipe!r}')
        self.weights = {**TERM_WEIGHTS[recipe], **(weights or {})}
        if len(self.weights) > len(TERM_WEIGHTS[recipe]):
            raise ValueError(
                f'weights may name {list(TERM_WEIGHTS[recipe])}, got {list(weights or ())}'
            )
        self.paper = recipe == 'paper'
        self.negative_ratio, self.compile_terms = negative_ratio, compile
        self.layout = MapLayout(alphas, border, log_offset, outward)
        defaults = dict(type='PolyOffsetTargetGenerator', border='ring' if self.paper else 'gap')
        self.target_generator = MODELS.build(
            {**defaults, **(target_generator or {}), 'alphas': alphas, 'outward': outward}
        )

    def forward(self, maps: Tensor, labels: Labels) -> dict[str, Tensor]:
        if maps.device.type == 'mps':  # it lacks the 64-bit operations that make the targets
            maps = maps.cpu()
        # Sums over a batch of maps overflow fp16.
        with no_autocast(maps.device):
            shape = (len(maps), *maps.shape[2:])
            field = self.target_generator.field(labels, shape, maps.device, self.compile_terms)
            terms = type(self).terms
            terms = compiled(terms, maps.device) if self.compile_terms else terms
            return terms(self, maps, field)

    def terms(self, maps: Tensor, field: Field) -> dict[str, Tensor]:
        targets = self.target_generator.maps(field)
        text, border, offset = self.layout.split(maps.float())
        terms = {}
        branches = [('text', text, targets.text), ('border', border, targets.border)]
        for name, logits, target in branches[: 1 + self.layout.border]:
            cutoff = hard_negative_cutoff(
                logits.detach(), target, targets.valid, self.negative_ratio
            )
            hard = targets.valid * ((target > 0) | (logits >= cutoff))
            mined = self.paper and name == 'text'
            terms[name] = dice_loss(logits, target, hard if mined else targets.valid)
            if not self.paper:
                terms[f'{name}_bce'] = bce_loss(logits, target, hard)

        weight = targets.text if self.paper else targets.text / targets.ratio
        if self.layout.log_offset:
            terms['offset'] = offset_loss(offset, targets.ratio.log(), weight, beta=0.05)
        else:
            terms['offset'] = offset_loss(offset, targets.distance, weight, beta=1.0)
        return weighted_terms(terms, self.weights)
