"""Fit a rescorer to a trained detector, on the images of its config's training data.

Compare on validation with `benchmark.py levels --rescorer FILE`, which also finds the threshold.
"""

import argparse
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from safetensors.numpy import save_file
from torch import nn
from tqdm import trange

from polyoffset_mmocr import Predictor
from polyoffset_mmocr.datasets.crop_source import CropSource
from polyoffset_mmocr.decoding.rescorer import FEATURES, PATCH, describe
from polyoffset_mmocr.evaluation.overlaps import Sample, iou, measure
from polyoffset_mmocr.evaluation.protocols import PROTOCOLS, on_ignored_words
from polyoffset_mmocr.runtime.loading import load_detector

WIDTH, BATCH = 64, 128
MAX_WORDS = 30  # from one look, so that pages do not outweigh scenes
MAX_TILT = 6  # degrees


def labelled_images(cfg: dict, count: int) -> Iterator[tuple[np.ndarray, list, np.ndarray]]:
    """Yield training images, their words and which are ignored, in each source's share.

    A network makes few mistakes on the pixels that it trained on, so they are tilted and softened.
    """
    sources = [CropSource(**source) for source in cfg['train_dataloader']['dataset']['sources']]
    shares, rng = np.array([source.weight for source in sources]), np.random.default_rng(0)
    turns = [itertools.count() for _ in sources]
    for _ in trange(count, disable=None):
        which = rng.choice(len(sources), p=shares / shares.sum())
        pixels, size, words = sources[which].load(next(turns[which]) % len(sources[which].dataset))
        height, width = pixels.shape[:2]
        tilt, zoom = rng.uniform(-MAX_TILT, MAX_TILT), rng.uniform(0.75, 1)
        warp = cv2.getRotationMatrix2D((width / 2, height / 2), tilt, zoom)
        pixels = cv2.warpAffine(pixels, warp, (width, height), borderValue=(104, 116, 124))
        points = (words.points * (width, height) / size - 0.5) @ warp[:, :2].T + warp[:, 2] + 0.5
        truth = [x[:vertices] for x, vertices in zip(points, words.vertices, strict=True)]
        yield pixels, truth, words.ignored


def detections(model: nn.Module, images: int) -> Iterator[tuple[Sample, np.ndarray]]:
    """Yield the labels and every detection of each look that has any, with their features."""
    predictor = Predictor(model, quad=False, score_thr=0)
    predictor.decoder.rescorer, rng = None, np.random.default_rng(0)
    for pixels, truth, ignored in labelled_images(model.cfg.to_dict(), images):
        for view, maps in predictor.looks(pixels):
            words = predictor.decoder.decode(maps)
            words = words.take(rng.permutation(len(words.scores))[:MAX_WORDS])
            if words.polygons:
                features = describe(maps, [x.reshape(-1, 2) for x in words.polygons], words.scores)
                yield Sample(truth, ignored, *words.moved(view.zoom, view.box[:2])), features


def targets_of(samples: list[Sample]) -> tuple[np.ndarray, np.ndarray]:
    """Return how well each detection matches a word, from 0 to 1, and whether it is judged."""
    overlaps = measure(samples, hull_of_parts=True)
    ignored = np.concatenate([sample.ignored for sample in samples])
    best = np.zeros(len(overlaps.detections.area))
    np.maximum.at(best, overlaps.detection, iou(overlaps) * ~ignored[overlaps.word])
    judged = ~on_ignored_words(overlaps, ignored, PROTOCOLS['icdar2015'])
    return np.interp(best, (0.35, 0.65), (0, 1)), judged


def fit(features: np.ndarray, targets: np.ndarray, steps: int = 1500) -> dict[str, np.ndarray]:
    """Return the arrays of a ``Rescorer``."""
    # A word that is mirrored in its frame is as good a word.
    patch, facts = torch.arange(FEATURES).tensor_split([np.prod(PATCH)])
    mirrors = [
        torch.cat([patch.view(PATCH).flip(axes).flatten(), facts])
        for axes in ([], [1], [2], [1, 2])
    ]
    return fit_perceptron(torch.from_numpy(features), targets, 2.5, WIDTH, steps, 0.3, mirrors)


def fit_perceptron(
    x: torch.Tensor,
    targets: np.ndarray,
    scale: torch.Tensor | float,
    width: int,
    steps: int,
    decay: float,
    mirrors: Sequence = (slice(None),),
) -> dict[str, np.ndarray]:
    """Return the arrays of two hidden layers. Each batch has its columns in one of ``mirrors``."""
    torch.manual_seed(0)
    mean, y = x.mean(0), torch.from_numpy(targets).float()
    layers = [nn.Linear(*sides) for sides in itertools.pairwise((x.shape[1], width, width, 1))]
    network = nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=decay)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=steps)
    batches = torch.randint(len(x), (steps, BATCH))
    for batch, mirror in zip(batches, itertools.cycle(mirrors)):
        logits = network((x[batch][:, mirror] - mean) * scale)[:, 0]
        optimiser.zero_grad()
        F.binary_cross_entropy_with_logits(logits, y[batch]).backward()
        optimiser.step()
        schedule.step()
    network.requires_grad_(False)
    layers[0].bias -= layers[0].weight.mul_(scale) @ mean
    return {
        f'{name}{number}': tensor.half().numpy()
        for number, layer in enumerate(layers)
        for name, tensor in layer.named_parameters()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--model', help="a bundled model's name, or a config that has CropDataset")
    parser.add_argument('--weights')
    parser.add_argument('--images', type=int, default=1700, help='default: %(default)s')
    parser.add_argument('--out', type=Path, required=True, help='a new .safetensors file')
    args = parser.parse_args()
    if args.out.exists():
        parser.error(f'{args.out} exists')
    found = list(detections(load_detector(args.model, args.weights), args.images))
    if not found:
        parser.error('the model finds no text in its training data')
    samples, features = zip(*found, strict=True)
    targets, judged = targets_of(list(samples))
    args.out.parent.mkdir(parents=True, exist_ok=True)
    save_file(fit(np.concatenate(features)[judged], targets[judged]), args.out)
    print(f'{args.out}: fitted to {judged.sum()} detections')


if __name__ == '__main__':
    main()
