"""Score numbers, lone characters, symbols, codes and Chinese, on rendered images."""

import argparse
from functools import partial

from polyoffset_mmocr import Predictor
from polyoffset_mmocr.evaluation import Sample, Scorer

from . import _hard_cases as cases

LATIN = (cases.numbers, cases.lone_characters, cases.qr_codes)
CHINESE = (cases.chinese_columns, cases.chinese_headings)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--model')
    parser.add_argument('--fonts', nargs='+', required=True)
    parser.add_argument('--symbol-fonts', nargs='+', help='without them, pictograms are left out')
    parser.add_argument('--chinese-fonts', nargs='+', help='without them, Chinese is left out')
    parser.add_argument('--images', type=int, default=10, help='of each kind')


def run(args: argparse.Namespace) -> None:
    predictor = Predictor(args.model)
    kinds = {kind: partial(kind, args.fonts) for kind in LATIN}
    if args.symbol_fonts:
        kinds[cases.pictograms] = partial(
            cases.pictograms, args.fonts, symbol_fonts=args.symbol_fonts
        )
    if args.chinese_fonts:
        kinds |= {kind: partial(kind, args.chinese_fonts) for kind in CHINESE}
    for kind, render in kinds.items():
        pages = list(map(render, range(args.images)))
        scorer = Scorer(
            Sample(page.boxes, [False] * len(page.boxes), found.polygons, found.scores)
            for page, found in zip(pages, predictor([x.pixels() for x in pages]), strict=True)
        )
        print(f'{kind.__name__:18} F {scorer.score().hmean:6.1%}', scorer.errors())
