"""Scores any detector's result files against labels in any format."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...datasets.formats import read_labels
from ...errors import InputError
from ...evaluation import Sample, Scorer
from ...evaluation.pairing import pair_results
from ...evaluation.protocols import Protocol, get_protocol
from ...evaluation.result_files import read_results
from ...evaluation.results import Result, check_scores
from ...evaluation.truth import true_words


@dataclass
class Evaluation:
    """A scored set. ``records``, ``results`` and ``scorer.samples`` have an entry for each image.

    Attributes:
        summary: The scores and counts, as ``polyoffset eval --json`` prints them.
        unpaired: The result files that are about no labelled image.
        inputs: The paths of the labels and of the results.
    """

    summary: dict[str, Any]
    scorer: Scorer
    records: list[dict[str, Any]]
    results: list[Result | None]
    unpaired: list[Result]
    inputs: tuple[str | Path, str | Path]
    split: str

    def notes(self) -> list[str]:
        """Say which images had no result, and which results no image."""
        absent = [
            record['img_path']
            for record, result in zip(self.records, self.results, strict=True)
            if result is None
        ]
        cases = [
            ('labelled images with no result file, whose words count as missed', absent),
            ('results of no labelled image, left out', [r.source or r.path for r in self.unpaired]),
        ]
        return [f'{case}: {len(paths)}, such as {paths[0]}' for case, paths in cases if paths]

    def __str__(self) -> str:
        summary, threshold = self.summary, self.summary['score_thr']
        lines = [
            '{protocol}: {images} images, {words} words, '.format_map(summary)
            + ('every detection' if threshold is None else f'scores from {threshold:g}'),
            '  '.join(
                f'{key} {summary[key]:.4f}'
                for key in ('precision', 'recall', 'hmean', 'ap')
                if key in summary
            ),
            '  '.join(f'{key.replace("_", " ")} {n}' for key, n in summary['errors'].items()),
        ]
        if 'best_hmean' in summary:
            lines.append('best hmean {best_hmean:.4f} at {best_score_thr:g}'.format_map(summary))
        return '\n'.join(lines)


def _choose_split(gt: str | Path, splits: Collection[str], split: str | None) -> str:
    if split is None and len(splits) == 1:
        return next(iter(splits))
    if split not in splits:
        raise InputError(
            f'{gt}: choose a split with --split. It has: {", ".join(splits) or "none"}.'
        )
    return str(split)


def _sample(record: dict[str, Any], result: Result | None, protocol: Protocol) -> Sample:
    """Pair an image's words with its detections, which are brought into the labels' frame."""
    if result is None:
        return Sample(*true_words(record, protocol), [], [])
    size = (record['width'], record['height']) if 'width' in record else None
    if result.as_viewed:
        result = result.completed(record['img_path'], result.source)
    if orientation := record.get('orientation', 1):
        result = result.turned(orientation, size)
    if size and result.size and size != result.size:
        raise InputError(
            '{} is of an image of {}x{}, but the labels of {} are for {}x{}.'.format(
                result.path, *result.size, record['img_path'], *size
            )
        )
    scores = np.ones(len(result.polygons)) if result.scores is None else result.scores
    return Sample(*true_words(record, protocol), result.polygons, scores)


def evaluate(
    gt: str | Path,
    pred: str | Path,
    protocol: str = 'icdar2015',
    *,
    split: str | None = None,
    score_thr: float | None = None,
    search: bool = False,
    y_first: bool = False,
    images: str | Path | None = None,
    format: str | None = None,
    frame: str | None = None,
) -> Evaluation:
    """Score a folder or zip of results.

    Args:
        split: Which split to score, where the labels have several.
        score_thr: Leave out detections that score less. The benchmarks keep all.
        search: Also find the best threshold, which is for validation sets.
        y_first: The text files list y before x, as Total-Text's official ones do.
        images, format, frame: How to read the labels, as in ``convert``.
    """
    rules = get_protocol(protocol)
    splits = read_labels(gt, format, images, frame)
    split = _choose_split(gt, splits, split)
    records, found = splits[split], read_results(pred, y_first)
    if score_thr is not None or search:
        check_scores(found, 'A threshold')
    results = pair_results([record['img_path'] for record in records], found)
    paired = {id(result) for result in results}
    unpaired = [result for result in found if id(result) not in paired]
    if len(unpaired) == len(found):
        raise InputError(
            f'No result in {pred} is of a labelled image. They are of images such as '
            f'{found[0].source or found[0].path.stem}, and the labels of images such as '
            f'{records[0]["img_path"]}.'
        )
    scorer = Scorer(
        [_sample(*pair, rules) for pair in zip(records, results, strict=True)], protocol
    )
    if not scorer.word_count:
        raise InputError(f"{gt}: every word is don't-care, so there is nothing to score.")
    summary = {
        **scorer.summary(score_thr, search),
        'protocol': protocol,
        'score_thr': score_thr,
        'images': len(records),
        'words': scorer.word_count,
        'errors': scorer.errors(score_thr),
        'images_without_result': sum(result is None for result in results),
        'results_without_image': len(unpaired),
    }
    if any(result.scores is None for result in found):
        summary.pop('ap', None)  # there is nothing to rank by
    return Evaluation(summary, scorer, records, results, unpaired, (gt, pred), split)
