"""A torch module as the network of a ``Predictor``."""

import threading
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from ..errors import InputError
from .fast_network import FastNetwork, pad_to_multiple
from .hardware import upload
from .weights import check_finite


class TorchNetwork:
    """Runs layers that take normalised RGB to maps. Threads take turns.

    Args:
        mean, std: Of RGB values from 0 to 255.
        fast: Whether to run a frozen ``FastNetwork`` copy, and not the fp32 layers as they are.
    """

    def __init__(self, layers: nn.Module, mean: Tensor, std: Tensor, fast: bool = True) -> None:
        self.mean = tuple(mean.flatten().tolist())
        self.on_gpu = mean.is_cuda
        self._layers = layers
        self._run: Any = lambda x: layers(pad_to_multiple(x, 32))
        if fast:
            check_finite(layers.state_dict(), 'The weights')
            self._run = FastNetwork(layers)
        self._shift, self._factor = (-mean / std).flatten(), (1 / std).flatten()
        self._turn = threading.Lock()

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        height, width = pixels.shape[:2]
        rgb = upload(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB), self._shift.device)
        # Rows vectorise, where a last axis of 3 does not.
        shift, factor = self._shift.repeat(width), self._factor.repeat(width)
        rows = torch.addcmul(shift, rgb.view(height, -1), factor)
        return self.maps(rows.view(1, height, width, 3).permute(0, 3, 1, 2)).numpy()

    def maps(self, image: Tensor) -> Tensor:
        """Return the fp32 maps of one normalised (1, 3, height, width) image, on the host."""
        in_fp16 = getattr(self._run, 'dtype', None) == torch.float16
        maps = self._maps(image)
        if np.isfinite(maps.numpy().sum()):
            return maps
        if not in_fp16:
            raise InputError('The network overflows on this image: its maps are not finite.')
        with self._turn:  # its activations are beyond fp16's range
            self._run = FastNetwork(self._layers, torch.float32)
        return self.maps(image)

    @torch.no_grad()
    def _maps(self, image: Tensor) -> Tensor:
        with self._turn:
            maps = self._run(image)[0].float().contiguous()
            if not self.on_gpu:
                return maps.cpu()
            stream = torch.cuda.current_stream(maps.device)
            maps, copied = maps.to('cpu', non_blocking=True), stream.record_event()
        copied.synchronize()
        return maps
