"""Fit a network of the proofreader: cut folders of labelled strips, then train on a mix of them.

docs/model_zoo.md has the commands that made the bundled ones.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from random import Random

import cv2
import torch
from proofreading import detected, examples, rendered, training
from safetensors.numpy import save_file

from polyoffset_mmocr.datasets.formats import read_labels
from polyoffset_mmocr.datasets.synth.fonts import FontBook
from polyoffset_mmocr.datasets.synth.generator import TextImageGenerator
from polyoffset_mmocr.decoding.strip_network import NETWORKS


def cut_examples(args: argparse.Namespace) -> Iterator[examples.Example | None]:
    rng = Random(args.seed)
    if args.kind == 'photos':
        return detected.from_photos(rng, args.labels, args.count)
    if args.kind == 'clutter':
        return detected.from_clutter(rng, args.count)
    if kinds := detected.SYNTH_KINDS.get(args.kind):
        generator = TextImageGenerator(704, args.fonts, args.labels, args.seed, None, kinds, 0)
        return detected.from_synth(rng, generator, args.count)
    book = FontBook(args.fonts)
    if args.kind == 'screens':
        return rendered.from_screens(rng, book, args.count)
    (records,) = read_labels(args.labels).values()
    # Reduced so far that their own text is mostly a texture.
    grounds = [cv2.imread(x['img_path'], cv2.IMREAD_REDUCED_COLOR_4) for x in records]
    if args.kind == 'signs':
        return rendered.from_signs(rng, book, grounds, args.count)
    if not book.icons:
        raise SystemExit('Glyphs need an icon font among --fonts.')
    return rendered.from_glyphs(rng, book, grounds, args.count)


def cut(args: argparse.Namespace) -> None:
    cv2.setNumThreads(1)
    print(f'{args.out}: {training.save_examples(cut_examples(args), args.out)} strips')


def train(args: argparse.Namespace) -> None:
    torch.manual_seed(0)
    network = training.Network(args.network)
    if args.start:
        network.load_state_dict(torch.load(args.start, weights_only=True))
    shares = {Path(x.rpartition('=')[0]): float(x.rpartition('=')[2]) for x in args.shares}
    training.train(network, shares, args.minutes, args.rate)
    torch.save(network.state_dict(), f'{args.out}.pth')
    save_file(network.arrays(), args.out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    own = commands.add_parser('cut')
    own.set_defaults(run=cut)
    own.add_argument(
        'kind', choices=('photos', *detected.SYNTH_KINDS, 'screens', 'signs', 'glyphs', 'clutter')
    )
    own.add_argument('--count', type=int, default=10000, help='of images (default: %(default)s)')
    own.add_argument('--labels', type=Path, help='of the photos, or of the backgrounds')
    own.add_argument('--fonts', nargs='+', default=['data/fonts'])
    own.add_argument('--seed', type=int, default=0)
    own.add_argument('--out', type=Path, required=True, help='a new folder')
    own = commands.add_parser('train')
    own.set_defaults(run=train)
    own.add_argument('network', choices=NETWORKS)
    own.add_argument('shares', nargs='+', metavar='FOLDER=SHARE')
    own.add_argument('--minutes', type=float, default=30)
    own.add_argument('--rate', type=float, default=4e-3)
    own.add_argument('--start', type=Path, help='the .pth file that was written beside a result')
    own.add_argument('--out', type=Path, required=True, help='a new .safetensors file')
    args = parser.parse_args()
    if args.out.exists():
        parser.error(f'{args.out} exists')
    args.run(args)


if __name__ == '__main__':
    main()
