"""Stores labelled strips, and trains the proofreader's network on them."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from polyoffset_mmocr.decoding.strip_network import LAYERS, standardise
from polyoffset_mmocr.geometry.strips import CONTEXT, ROWS, STEP
from polyoffset_mmocr.runtime.hardware import training_dtype, tune_for_cpu

from .examples import UNKNOWN, Example

COLUMNS = 8192  # in a batch
SPACE_WEIGHT = 8


def save_examples(examples: Iterable[Example | None], folder: Path) -> int:
    pixels, spaces, legible = zip(*filter(None, examples), strict=True)
    folder.mkdir(parents=True)
    np.save(folder / 'pixels.npy', np.concatenate([x.ravel() for x in pixels]))
    np.savez(
        folder / 'labels.npz',
        spaces=np.concatenate(spaces),
        legible=np.float32(legible),
        ends=np.cumsum([0, *map(len, spaces)]),
    )
    return len(pixels)


class Examples:
    """A folder from ``save_examples``. Its pixels stay on the disk."""

    def __init__(self, folder: Path) -> None:
        labels = np.load(folder / 'labels.npz')
        self._spaces, self._legible, self._ends = (labels[x] for x in ('spaces', 'legible', 'ends'))
        pixels = np.asarray(np.load(folder / 'pixels.npy', mmap_mode='r'))
        self._pixels = pixels.reshape(len(self._spaces), -1)

    def draw(self, rng: np.random.Generator) -> Example:
        """Return one at random, recoloured, and at times upside down."""
        place, turn, swap, invert, gain = rng.random(5)
        index = int(place * len(self._legible))
        own = slice(*self._ends[index : index + 2])
        spaces = self._spaces[own]
        pixels = self._pixels[own].reshape(ROWS, STEP * len(spaces), -1)
        if pixels.shape[2] == 1:
            pixels = cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)
        elif swap < 0.5:
            pixels = cv2.transform(pixels, np.eye(3)[rng.permutation(3)])
        if turn < 0.06:
            pixels, spaces = cv2.flip(pixels, -1), spaces[::-1]
        gain = (0.8 + 0.4 * gain) * (-1 if invert < 0.35 else 1)
        return Example(standardise(pixels) * np.float32(gain), spaces, self._legible[index])


class Network(nn.ModuleList):
    """``LAYERS`` in torch, with a batch norm after each."""

    def __init__(self) -> None:
        super().__init__()
        for inputs, x in zip((3, *(x.channels for x in LAYERS)), LAYERS, strict=False):
            pairs = (pair[::-1] for pair in (x.kernel, x.stride, x.padding, (x.dilation, 1)))
            conv = nn.Conv2d(inputs, x.channels, *pairs, bias=x is LAYERS[-1])
            norm = nn.Identity() if x is LAYERS[-1] else nn.BatchNorm2d(x.channels)
            self.append(nn.Sequential(conv, norm))

    def forward(self, ribbon: torch.Tensor) -> torch.Tensor:
        # Convolutions are far faster with the long side last.
        x = ribbon.permute(2, 1, 0)[None].contiguous(memory_format=torch.channels_last)
        for layer, block in zip(LAYERS[:-1], self, strict=False):
            x = x + block(x).relu() if layer.is_residual else block(x).relu()
        return self[-1](x)[0, :, 0].T

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = {}
        for number, (conv, norm) in enumerate(self.eval()):
            conv = conv if isinstance(norm, nn.Identity) else fuse_conv_bn_eval(conv, norm)
            arrays[f'weight{number}'] = conv.weight.permute(3, 2, 1, 0).flatten(0, 2)
            arrays[f'bias{number}'] = conv.bias
        return {name: x.detach().half().contiguous().numpy() for name, x in arrays.items()}


def _batch(
    sources: Sequence[Examples], shares: np.ndarray, rng: np.random.Generator
) -> list[torch.Tensor]:
    """Return a ribbon, its spaces, the number of the word at each step, and which are legible."""
    ribbon, legible, at = np.zeros((COLUMNS, ROWS, 3), np.float32), [], 0
    spaces, owners = np.full(COLUMNS // STEP, UNKNOWN, np.float32), np.zeros(COLUMNS // STEP, int)
    for which in rng.choice(len(sources), 256, p=shares):
        example = sources[which].draw(rng)
        if (end := at + len(example.spaces)) > len(spaces):
            break
        ribbon[at * STEP : end * STEP], spaces[at:end] = example.pixels, example.spaces
        legible.append(example.legible)
        owners[at + CONTEXT // STEP : end - CONTEXT // STEP], at = len(legible), end
    return [torch.from_numpy(x) for x in (ribbon, spaces, owners, np.float32(legible))]


def train(network: Network, shares: dict[Path, float], minutes: float, rate: float) -> None:
    sources, rng = [Examples(folder) for folder in shares], np.random.default_rng(0)
    odds = np.array([*shares.values()]) / sum(shares.values())
    network.to(memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    tune_for_cpu()
    dtype, start, losses = training_dtype(torch.device('cpu')), time.monotonic(), []
    while (done := (time.monotonic() - start) / 60 / minutes) < 1:
        optimiser.param_groups[0]['lr'] = rate * min(done / 0.02 + 0.01, (1 - done) / 0.7, 1)
        ribbon, spaces, owners, legible = _batch(sources, odds, rng)
        with torch.autocast('cpu', enabled=dtype == torch.bfloat16):
            logits = network(ribbon).float()
        known = spaces != UNKNOWN
        means = torch.zeros(len(legible) + 1).index_add(0, owners, logits[:, 1]) / owners.bincount()
        space_loss = F.binary_cross_entropy_with_logits(logits[known, 0], spaces[known])
        legible_loss = F.binary_cross_entropy_with_logits(means[1:], legible)
        optimiser.zero_grad()
        (SPACE_WEIGHT * space_loss + legible_loss).backward()
        optimiser.step()
        losses.append((space_loss.item(), legible_loss.item()))
        if len(losses) % 5000 == 0:
            print(f'Step {len(losses)}, {done:.0%}:', np.mean(losses[-5000:], 0), flush=True)
