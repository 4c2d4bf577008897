"""Puts a network in the channels-last layout, in which convolutions are fastest."""

import functools

import torch
from torch import Tensor, nn


def _subsample(stride: tuple[int, int], conv: nn.Module, inputs: tuple[Tensor]) -> Tensor:
    return inputs[0][..., :: stride[0], :: stride[1]]


def to_channels_last(network: nn.Module) -> None:
    nn.Module.to(network, memory_format=torch.channels_last)
    for conv in network.modules():
        # In this layout, torch's CPU gradient of a strided 1×1 convolution of under 16 channels
        # writes out of bounds. Skipping the pixels beforehand gives the same result.
        pointwise = type(conv) is nn.Conv2d and (conv.kernel_size, conv.padding) == ((1, 1), (0, 0))
        if pointwise and conv.in_channels < 16 and conv.stride != (1, 1):
            conv.register_forward_pre_hook(functools.partial(_subsample, conv.stride))
            conv.stride = (1, 1)
