"""Holds a model to the maps of its own start, or of a teacher, on chosen images."""

from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..decoding.layout import MapLayout
from ..runtime.folding import folded_copy
from ..runtime.hardware import compiled, no_autocast, training_dtype

TEMPERATURE = 2  # so that the logits count where the start is sure, too
WEIGHT = 4  # of the masks' term, beside a loss on labels


class AnchoredLabels(NamedTuple):
    """The labels of a batch in which only the first ``labelled`` crops have any."""

    words: np.ndarray
    labelled: int


def anchor_loss(maps: Tensor, start: Tensor, layout: MapLayout) -> Tensor:
    """Return how far the maps are from the start's, for each pixel of text. Equal maps give 0."""
    masks = slice(0, -layout.levels)
    logits, wanted = maps[:, masks] / TEMPERATURE, start[:, masks] / TEMPERATURE
    target = wanted.sigmoid()
    now, least = (
        F.binary_cross_entropy_with_logits(x, target, reduction='sum') for x in (logits, wanted)
    )
    divergence = TEMPERATURE**2 * (now - least) / target.sum().clamp(min=1)
    text, _, offset = layout.split(start)
    error = F.smooth_l1_loss(layout.split(maps)[2], offset, beta=0.1, reduction='none')
    weight = text.sigmoid()
    return WEIGHT * divergence + (error * weight).sum() / weight.sum().clamp(min=1)


def _maps_of(network: nn.Module, inputs: Tensor) -> Tensor:
    return network(inputs).float()


class Anchor:
    """A frozen copy of a network. It is not a module, so no checkpoint or optimiser holds it."""

    def __init__(self, network: nn.Module, layout: MapLayout, compile: bool = False) -> None:
        self._dtype, self._layout = training_dtype(next(network.parameters()).device), layout
        self._start = folded_copy(network).to(self._dtype, memory_format=torch.channels_last)
        self._compile = compile

    def loss(self, inputs: Tensor, maps: Tensor) -> Tensor:
        run = compiled(_maps_of, maps.device) if self._compile else _maps_of
        with no_autocast(maps.device):
            with torch.no_grad():
                start = run(self._start, inputs.to(self._dtype))
            return anchor_loss(maps.float(), start, self._layout)
