"""Stores labelled strips, and trains the proofreader's network on them."""

import re
import string
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from polyoffset_mmocr.decoding.strip_network import LAST, NETWORKS, standardise
from polyoffset_mmocr.geometry.strips import CONTEXT, ROWS, STEP
from polyoffset_mmocr.runtime.hardware import training_dtype, tune_for_cpu

from .examples import UNKNOWN, Example

COLUMNS = 8192  # in a batch
MARGIN = CONTEXT // STEP
REPORT = 2000  # steps
SPACE_WEIGHT, READING_WEIGHT = 8, 0.5
ALPHABET = (string.digits + string.ascii_lowercase).encode()


def _letters(text: str) -> bytes:
    """Return a word's letters and digits, in lower case. A word in another script has none."""
    return re.sub(r'\W|_', '', text.lower()).encode() if text.isascii() else b''


def save_examples(examples: Iterable[Example | None], folder: Path) -> int:
    pixels, spaces, legible, texts = zip(*filter(None, examples), strict=True)
    folder.mkdir(parents=True)
    np.save(folder / 'pixels.npy', np.concatenate([x.ravel() for x in pixels]))
    np.savez(
        folder / 'labels.npz',
        spaces=np.concatenate(spaces),
        legible=np.float32(legible),
        texts=[_letters(text) for text in texts],
        ends=np.cumsum([0, *map(len, spaces)]),
    )
    return len(pixels)


class Examples:
    """A folder from ``save_examples``. Its pixels stay on the disk."""

    def __init__(self, folder: Path) -> None:
        labels = np.load(folder / 'labels.npz')
        self._spaces, self._legible, self._ends = (labels[x] for x in ('spaces', 'legible', 'ends'))
        self._texts = labels['texts']
        pixels = np.asarray(np.load(folder / 'pixels.npy', mmap_mode='r'))
        self._pixels = pixels.reshape(len(self._spaces), -1)

    def draw(self, rng: np.random.Generator) -> Example:
        """Return one at random, recoloured, and at times upside down."""
        place, turn, swap, invert, gain = rng.random(5)
        index = int(place * len(self._legible))
        own = slice(*self._ends[index : index + 2])
        spaces, text = self._spaces[own], self._texts[index].decode()
        pixels = self._pixels[own].reshape(ROWS, STEP * len(spaces), -1)
        if pixels.shape[2] == 1:
            pixels = cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)
        elif swap < 0.5:
            pixels = cv2.transform(pixels, np.eye(3)[rng.permutation(3)])
        if turn < 0.06:
            pixels, spaces, text = cv2.flip(pixels, -1), spaces[::-1], ''
        gain = (0.8 + 0.4 * gain) * (-1 if invert < 0.35 else 1)
        return Example(standardise(pixels) * np.float32(gain), spaces, self._legible[index], text)


class Network(nn.ModuleList):
    """One of ``NETWORKS`` in torch, with a batch norm after each layer.

    Its last layer has more outputs, which spell the word. They teach it letters, and are not kept.
    """

    def __init__(self, kind: str) -> None:
        super().__init__()
        self._layers, inputs = NETWORKS[kind], 3
        for x in self._layers:
            pairs = (pair[::-1] for pair in (x.kernel, x.stride, x.padding, (x.dilation, 1)))
            outputs = x.channels + (x is LAST) * (1 + len(ALPHABET))
            conv = nn.Conv2d(inputs, outputs, *pairs, bias=x is LAST)
            self.append(
                nn.Sequential(conv, nn.Identity() if x is LAST else nn.BatchNorm2d(outputs))
            )
            inputs = outputs

    def forward(self, ribbon: torch.Tensor) -> torch.Tensor:
        # Convolutions are far faster with the long side last.
        x = ribbon.permute(2, 1, 0)[None].contiguous(memory_format=torch.channels_last)
        for layer, block in zip(self._layers[:-1], self, strict=False):
            x = x + block(x).relu_() if layer.is_residual else block(x).relu_()
        return self[-1](x)[0, :, 0].T

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = {}
        for number, ((conv, norm), layer) in enumerate(zip(self.eval(), self._layers, strict=True)):
            conv = conv if layer is LAST else fuse_conv_bn_eval(conv, norm)
            weight = conv.weight[: layer.channels].permute(3, 2, 1, 0).flatten(0, 2)
            arrays |= {f'weight{number}': weight, f'bias{number}': conv.bias[: layer.channels]}
        return {name: x.detach().half().contiguous().numpy() for name, x in arrays.items()}


def _draw(sources: Sequence[Examples], odds: np.ndarray, rng: np.random.Generator) -> list[Example]:
    """Return as many as fit in a batch."""
    batch, columns = [], 0
    for which in rng.choice(len(sources), 256, p=odds):
        example = sources[which].draw(rng)
        if (columns := columns + len(example.pixels)) > COLUMNS:
            break
        batch.append(example)
    return batch


def _losses(network: Network, batch: list[Example], dtype: torch.dtype) -> torch.Tensor:
    """Return the losses of spaces, of legibility and of reading."""
    pixels, spaces, legible, texts = zip(*batch, strict=True)
    ends = np.cumsum([len(x) for x in spaces])
    ribbon = np.zeros((COLUMNS, ROWS, 3), np.float32)
    np.concatenate(pixels, out=ribbon[: ends[-1] * STEP])
    with torch.autocast('cpu', enabled=dtype == torch.bfloat16):
        logits = network(torch.from_numpy(ribbon))[: ends[-1]].float()
    loss = F.binary_cross_entropy_with_logits

    truth = torch.from_numpy(np.concatenate(spaces)).float()
    is_known = truth != UNKNOWN
    space_loss = loss(logits[:, 0], truth, is_known, reduction='sum') / is_known.sum().clip(1)

    first, last = (torch.tensor(x) for x in (np.r_[0, ends[:-1]] + MARGIN, ends - MARGIN))
    sums = F.pad(logits[:, 1].cumsum(0), (1, 0))
    legible_loss = loss((sums[last] - sums[first]) / (last - first), torch.tensor(legible))

    known = [index for index, text in enumerate(texts) if text]
    if not known:
        return torch.stack([space_loss, legible_loss, torch.zeros(())])
    counts = (last - first)[known] + 2
    steps = (first[known] - 1 + torch.arange(counts.max())[:, None]).clip(max=len(logits) - 1)
    letters = torch.tensor([1 + ALPHABET.index(x) for x in ''.join(texts).encode()])
    chances = F.embedding(steps, logits[:, 2:].log_softmax(1))
    lengths = torch.tensor([len(texts[x]) for x in known])
    reading_loss = F.ctc_loss(chances, letters, counts, lengths, zero_infinity=True)
    return torch.stack([space_loss, legible_loss, reading_loss])


def _as_matrix(weight: torch.Tensor) -> torch.Tensor:
    """Return a view of a convolution's channels-last weight."""
    return weight.detach().permute(0, 2, 3, 1).view(len(weight), -1)


def train(network: Network, shares: dict[Path, float], minutes: float, rate: float) -> None:
    sources, rng = [Examples(folder) for folder in shares], np.random.default_rng(0)
    odds = np.array([*shares.values()]) / sum(shares.values())
    network.to(memory_format=torch.channels_last).train()
    inner = {conv.weight: _as_matrix(conv.weight) for conv, _ in list(network)[1:-1]}
    optimisers = (
        torch.optim.Muon(inner.values(), weight_decay=0.05, adjust_lr_fn='match_rms_adamw'),
        torch.optim.AdamW([x for x in network.parameters() if x not in inner], fused=True),
    )
    tune_for_cpu()
    dtype, start, history = training_dtype(torch.device('cpu')), time.monotonic(), []
    while (done := (time.monotonic() - start) / 60 / minutes) < 1:
        losses = _losses(network, _draw(sources, odds, rng), dtype)
        network.zero_grad()
        (losses @ torch.tensor([SPACE_WEIGHT, 1, READING_WEIGHT])).backward()
        for weight, matrix in inner.items():
            matrix.grad = _as_matrix(weight.grad)
        for optimiser in optimisers:
            optimiser.param_groups[0]['lr'] = rate * min(done / 0.02 + 0.01, (1 - done) / 0.7, 1)
            optimiser.step()
        history.append(losses.tolist())
        if len(history) % REPORT == 0:
            print(f'Step {len(history)}, {done:.0%}:', np.mean(history[-REPORT:], 0), flush=True)
