"""What a ``Predictor`` needs of a model."""

from typing import NamedTuple, Protocol

import numpy as np

from ..decoding.decoder import Decoder
from .sizing import SizeRule


class Network(Protocol):
    """Takes 8-bit BGR pixels, whose sides are multiples of 32, to (channels, height, width) maps.

    Any thread may call it, and may change the maps that it gets.
    """

    mean: tuple[float, ...]  # the RGB colour that stands for "no image"
    on_gpu: bool

    def __call__(self, pixels: np.ndarray) -> np.ndarray: ...


class ModelParts(NamedTuple):
    """A model's network and decoder, and the way of looking that it was saved with."""

    network: Network
    decoder: Decoder
    size: SizeRule | None = None
    two_sizes: bool = False
