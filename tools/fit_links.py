"""Fit the network that tells a space within a line from the gap between two cells.

It learns from the default model's words on a training set that is labelled by lines, and on
rendered prose, in which every gap is a space.
"""

import argparse
import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import shapely
import torch
from benchmarks import _rendered as rendered
from fit_rescorer import fit_perceptron
from matplotlib import get_data_path
from safetensors.numpy import save_file

from polyoffset_mmocr import Predictor
from polyoffset_mmocr.datasets.formats import read_labels
from polyoffset_mmocr.decoding.directions import follow_long_words
from polyoffset_mmocr.decoding.lines import edges_of
from polyoffset_mmocr.decoding.links import LINK_WEIGHTS, Gaps, find_gaps
from polyoffset_mmocr.decoding.text import Text
from polyoffset_mmocr.geometry.centerline import to_points

PROSE_PAGES = 24
FONTS = [
    f'{get_data_path()}/fonts/ttf/{name}.ttf'
    for name in ('DejaVuSans', 'DejaVuSansMono', 'cmtt10', 'STIXGeneral')
]


def gaps_of(text: Text) -> Gaps:
    outlines = [polygon.reshape(-1, 2) for polygon in text.polygons]
    return find_gaps(edges_of(outlines, follow_long_words(outlines)[0]))


def labelled_gaps(text: Text, lines: list) -> tuple[np.ndarray, np.ndarray]:
    """Return the features of the gaps between words of known lines, and which are spaces."""
    gaps, line_of = gaps_of(text), np.full(len(text.polygons), -1)
    shapes = shapely.STRtree([shapely.Polygon(np.reshape(line, (-1, 2))) for line in lines])
    word, line = shapes.query(shapely.points(to_points(gaps.ends.mean(1))), 'within')
    line_of[word] = line
    first, second = line_of[gaps.before], line_of[gaps.after]
    is_known = (first >= 0) & (second >= 0)
    return gaps.describe()[is_known], (first == second)[is_known]


def examples(labels: Path, images: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    predictor, (records,) = Predictor(), read_labels(labels).values()
    records = records[:: max(len(records) // images, 1)]
    for record, text in zip(records, predictor(x['img_path'] for x in records), strict=True):
        yield labelled_gaps(text, [line['polygon'] for line in record['instances']])
    for seed, size in zip(range(PROSE_PAGES), itertools.cycle((18, 28, 44, 64)), strict=False):
        features = gaps_of(predictor(rendered.block(size, FONTS, seed).pixels())).describe()
        yield features, np.ones(len(features), bool)


def fit_links(features: np.ndarray, targets: np.ndarray) -> dict[str, np.ndarray]:
    x = torch.from_numpy(features)
    return fit_perceptron(x, targets, 1 / x.std(0), width=24, steps=3000, decay=0.1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--labels', type=Path, default=Path('data/sroie/textdet_train.json'))
    parser.add_argument('--images', type=int, default=470)
    args = parser.parse_args()
    features, targets = map(np.concatenate, zip(*examples(args.labels, args.images), strict=True))
    save_file(fit_links(features, targets), LINK_WEIGHTS)
    print(
        f'{LINK_WEIGHTS}: fitted to {len(targets)} gaps, of which {targets.mean():.0%} are spaces'
    )


if __name__ == '__main__':
    main()
