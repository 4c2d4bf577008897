"""Writes an evaluation's precision-recall plot and the pictures of its worst images."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ...datasets.formats.pairing import ImageFinder, stem_key
from ...errors import InputError
from ...evaluation.pictures import caption, draw_outcomes, legend, numbered_pictures, tally
from ...files.images import read_image
from ...files.ledger import Ledger
from . import Evaluation


def _image_path(evaluation: Evaluation, index: int, images: ImageFinder | None) -> str:
    labelled, result = evaluation.records[index]['img_path'], evaluation.results[index]
    for path in (labelled, result and result.source):
        if path and os.path.isfile(path):
            return path
    named = images.by_stem.get(stem_key(labelled), []) if images else []
    if len(named) != 1:
        raise InputError(
            f'Found {len(named)} images for {labelled}. To draw the worst images, give the folder '
            'of this split with --images; to go without them, pass --worst 0.'
        )
    return named[0]


def write_report(
    evaluation: Evaluation, out: str | Path, worst: int = 20, images: str | Path | None = None
) -> None:
    """Write ``precision_recall.png``, and the images with the most mistakes under ``worst/``.

    They replace only the unedited report on the same labels and results.

    Args:
        images: The folder of the images, if neither the labels nor the results lead to them.
    """
    scorer, summary = evaluation.scorer, evaluation.summary
    plot = {}
    if find_spec('matplotlib'):  # the install without torch has none
        from ...evaluation.plots import plot_precision_recall

        plot['precision_recall.png'] = plot_precision_recall(
            scorer.sweep(),
            scorer.score(summary['score_thr']),
            '{protocol}: {images} images, {words} words'.format_map(summary),
        )
    else:
        print(
            'polyoffset: the plot is left out. For it, run: pip install matplotlib', file=sys.stderr
        )
    outcomes = scorer.outcomes(summary['score_thr'])
    mistakes = [tally(*names) for names in outcomes]
    ranked = sorted(range(len(outcomes)), key=lambda index: -mistakes[index].total())
    finder = ImageFinder(Path(images).expanduser()) if images else None
    paths = {i: _image_path(evaluation, i, finder) for i in ranked[: max(worst, 0)] if mistakes[i]}

    def draw(index: int) -> np.ndarray:
        image = read_image(paths[index], evaluation.records[index].get('orientation', 1))
        picture = draw_outcomes(image, scorer.samples[index], outcomes[index])
        text = '   '.join(f'{name} {count}' for name, count in mistakes[index].most_common())
        width = picture.shape[1]
        return np.vstack([caption(width, text.replace('_', ' ')), picture, legend(width)])

    pictures = numbered_pictures((path, draw(index)) for index, path in paths.items())
    files = {f'worst/{name}': data for name, data in pictures.items()}
    ledger = Ledger(out, f'eval ({evaluation.split})', evaluation.inputs)
    ledger.write(plot | files)
