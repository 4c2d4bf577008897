"""Fit a rescorer to a trained detector, on crops of its config's training data.

Compare on validation with `benchmark.py levels --rescorer FILE`, which also finds the threshold.
"""

import argparse
import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from safetensors.numpy import save_file
from torch import nn
from torch.utils.data import DataLoader
from tqdm import tqdm

from polyoffset_mmocr.apis.loading import load_detector
from polyoffset_mmocr.datasets.crops import CropDataset, CropKey
from polyoffset_mmocr.evaluation.overlaps import Sample, iou, measure
from polyoffset_mmocr.evaluation.protocols import PROTOCOLS, on_ignored_words
from polyoffset_mmocr.geometry.instances import IGNORED, POINTS, RATIO, VERTICES
from polyoffset_mmocr.machine import usable_cores
from polyoffset_mmocr.models.data_preprocessor import distort_and_normalise
from polyoffset_mmocr.models.rescorer import FEATURES, PATCH, describe
from polyoffset_mmocr.models.runtime import FastNetwork

# Words keep their own tilt and surroundings, as they will in detection.
CROPS = dict(mosaic=0, rotation=[(1, 3)], on_word=0.7, cache_gib=0)
WIDTH, BATCH = 64, 128


@torch.no_grad()
def detections(model: nn.Module, crops: int) -> Iterator[tuple[Sample, np.ndarray]]:
    """Yield the labels and every detection of each crop that has any, with their features."""
    options = {**model.cfg.train_dataloader.dataset.to_dict(), **CROPS}
    del options['type']
    keys = [CropKey(seed=1, rank=0, number=number) for number in range(crops)]
    workers = min(usable_cores() - 1, 14)
    loader = DataLoader(
        CropDataset(**options), 32, sampler=keys, num_workers=workers, collate_fn=list
    )
    network, preprocessor = FastNetwork(model.network()), model.data_preprocessor
    least_ratio = model.det_head.module_loss.target_generator.min_ratio
    decoder = model.det_head.postprocessor
    decoder.rescorer, decoder.score_thr, decoder.text_repr_type = None, 0, 'poly'
    for pixels, words, colour in itertools.chain.from_iterable(tqdm(loader, disable=None)):
        batch = (torch.from_numpy(x)[None].to(network.device) for x in (pixels, colour))
        maps = network(distort_and_normalise(*batch, preprocessor.mean, preprocessor.std))
        pending = decoder.launch(maps[0], pixels.shape)
        polygons, scores = decoder.collect(pending)
        if polygons:
            truth = [row[POINTS][: 2 * int(row[VERTICES])] for row in words]
            ignored = (words[:, IGNORED] > 0) | (words[:, RATIO] < least_ratio)
            features = describe(pending.maps, [x.reshape(-1, 2) for x in polygons], scores)
            yield Sample(truth, ignored, polygons, scores), features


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
    torch.manual_seed(0)
    x, y = torch.from_numpy(features), torch.from_numpy(targets).float()
    # A word that is mirrored in its frame is as good a word.
    patch, facts = torch.arange(FEATURES).tensor_split([np.prod(PATCH)])
    mirrors = [
        torch.cat([patch.view(PATCH).flip(axes).flatten(), facts])
        for axes in ([], [1], [2], [1, 2])
    ]
    mean, scale = x.mean(0), 2.5
    layers = [nn.Linear(*sides) for sides in itertools.pairwise((FEATURES, WIDTH, WIDTH, 1))]
    network = nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.3)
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
    parser.add_argument('--crops', type=int, default=5000, help='default: %(default)s')
    parser.add_argument('--out', type=Path, required=True, help='a new .safetensors file')
    args = parser.parse_args()
    if args.out.exists():
        parser.error(f'{args.out} exists')
    found = list(detections(load_detector(args.model, args.weights), args.crops))
    if not found:
        parser.error('the model finds no text in its training data')
    samples, features = zip(*found, strict=True)
    targets, judged = targets_of(list(samples))
    args.out.parent.mkdir(parents=True, exist_ok=True)
    save_file(fit(np.concatenate(features)[judged], targets[judged]), args.out)
    print(f'{args.out}: fitted to {judged.sum()} detections')


if __name__ == '__main__':
    main()
