"""Score rendered prose of every size and page shape, and time large pages beside RapidOCR.

"One look" is a short side of 800, with the long side at most 1600.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

from matplotlib.figure import Figure

from polyoffset_mmocr import Predictor
from polyoffset_mmocr.evaluation import Sample, Score, Scorer
from polyoffset_mmocr.inference.sizing import SizeRule

from . import _rendered as rendered
from ._timing import in_turns, rapid_detectors

HEIGHTS = (12, 16, 24, 40, 70, 120, 200, 350, 600, 1000)
LAYOUTS = {rendered.block: 3, rendered.crop: 10, rendered.scan: 3}  # pages at each height
COLUMNS = {  # width, height and type size
    'phone screenshot': (720, 20000, 26),
    'web page': (1440, 20000, 15),
    'banner': (20000, 36, 22),
    'strip': (64, 20000, 15),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--fonts', nargs='+', required=True, help='.ttf or .otf files')
    parser.add_argument('--model')
    parser.add_argument('--seed', type=int, default=0)
    parser.add_argument('--plot', type=Path, help='draw recall against height into this file')
    parser.add_argument('--parts', nargs='+', choices=PARTS, default=list(PARTS))


def score_pages(predictors: dict[str, Predictor], pages: Iterable[rendered.Page]) -> list[Score]:
    samples: list[list[Sample]] = [[] for _ in predictors]
    for page in pages:
        for own, predictor in zip(samples, predictors.values(), strict=True):
            found = predictor(page.pixels())
            own.append(Sample(page.boxes, [False] * len(page.boxes), found.polygons, found.scores))
    return [Scorer(own).score() for own in samples]


def report(name: str, scores: list[Score]) -> None:
    cells = (f'P {x.precision:6.1%} R {x.recall:6.1%} F {x.hmean:6.1%}' for x in scores)
    print(f'{name:<30}', ' | '.join(cells), flush=True)


def heights(predictors: dict[str, Predictor], args: argparse.Namespace) -> None:
    recalls = []
    for size in HEIGHTS:
        rows = []
        for layout, count in LAYOUTS.items():
            pages = (layout(size, args.fonts, args.seed + size + n) for n in range(count))
            rows.append(score_pages(predictors, pages))
            report(f'{size} px, {layout.__name__}', rows[-1])
        recalls.append(
            [100 * sum(x.recall for x in own) / len(rows) for own in zip(*rows, strict=True)]
        )
    if args.plot:
        figure = Figure((6.4, 3.2), layout='constrained')
        axes = figure.subplots()
        axes.plot(HEIGHTS, recalls, marker='o', label=list(predictors))
        axes.set(xscale='log', xlabel='Type size, in pixels', ylabel='Recall, %', ylim=(0, 103))
        axes.set_xticks(HEIGHTS, map(str, HEIGHTS))
        axes.minorticks_off()
        axes.legend()
        figure.savefig(args.plot, dpi=110)


def shapes(predictors: dict[str, Predictor], args: argparse.Namespace) -> None:
    posters = (rendered.poster(args.fonts, args.seed + n) for n in range(4))
    report('poster, 12 to 700 px', score_pages(predictors, posters))
    for name, (width, height, size) in COLUMNS.items():
        page = rendered.column(width, height, size, args.fonts, args.seed + width)
        report(f'{name}, {width}x{height}', score_pages(predictors, [page]))


def times(predictors: dict[str, Predictor], args: argparse.Namespace) -> None:
    ours = {'default': predictors['default']}
    for count, calls in ((1, ours | rapid_detectors()), (10, ours)):
        pages = [
            rendered.a4(args.fonts, args.seed + n, count) for n in range(6 if count == 1 else 3)
        ]
        report(f'{count} x A4 at 300 dpi', score_pages(ours, pages))
        for name, ms in in_turns(calls, [page.pixels() for page in pages]).items():
            print(f'  {name:<24}{ms:8.0f} ms, from an array')


PARTS = {part.__name__: part for part in (heights, shapes, times)}


def run(args: argparse.Namespace) -> None:
    predictors = {
        'default': Predictor(args.model),
        'one look': Predictor(args.model, size=SizeRule()),
    }
    print(f'{"":<30}', ' | '.join(f'{name:<26}' for name in predictors))
    for part in args.parts:
        PARTS[part](predictors, args)
