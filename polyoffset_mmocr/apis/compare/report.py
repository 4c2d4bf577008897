"""Writes a comparison's table, plot and pictures."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...evaluation import Sample, Scorer
from ...evaluation.pictures import caption, draw_outcomes, legend, numbered_pictures, tally
from ...evaluation.plots import plot_progress
from ...evaluation.protocols import get_protocol
from ...evaluation.truth import true_words
from ...files.images import read_image
from ...files.ledger import Ledger
from .job import Job
from .table import Results, as_code, format_table

TILE_SIDE = 960


def _notes(jobs: Sequence[Job], results: Results) -> list[str]:
    job, notes = jobs[0], []
    for each in (job, *job.on_other_sets()):
        labels = each.labels(each.scored_split())
        choice = 'the best on the validation split'
        if not each.has_validation():
            choice = "its config's own, since there is no validation split besides"
        notes.append(
            f'Scored by {job.protocol} on {len(each.records(each.scored_split()))} images of '
            f'{as_code(labels)}. Each threshold is {choice}.'
        )
    if seeds := max(len(x.get('seeds', {}).get('hmean', ())) for x in results.values()):
        notes.append(f'Figures are means over {seeds} seeds, and ± is their standard deviation.')
    notes.append(
        'Latency is from a file to its polygons, one image at a time. Peak memory is that of '
        'training, or for a model that was not trained here that of detecting the first image.'
    )
    for job, (name, result) in zip(jobs, results.items(), strict=True):
        origin = f'has the weights {as_code(job.weights)}'
        if not job.weights:
            data, start = (
                ', '.join(map(as_code, result[key])) for key in ('training_data', 'start')
            )
            origin = f'trained on {data}, from {start or "random weights"}'
        options = f', with {as_code(" ".join(job.options))}' if job.options else ''
        notes.append(f'{as_code(name)} ran on {result["device"]}, and {origin}{options}.')
    return notes


def _draw_side_by_side(
    records: list[dict[str, Any]], protocol: str, results: Results, count: int
) -> dict[str, bytes]:
    """Draw the images on which the models' numbers of mistakes differ most."""
    truth = [true_words(record, get_protocol(protocol)) for record in records]
    samples = {
        name: [Sample(*words, *found) for words, found in zip(truth, r['detections'], strict=True)]
        for name, r in results.items()
    }
    outcomes = {
        name: Scorer(samples[name], protocol).outcomes(results[name]['score_thr'])
        for name in results
    }
    mistakes = [[tally(*names).total() for names in images] for images in outcomes.values()]

    def draw(index: int) -> np.ndarray:
        image = read_image(records[index]['img_path'], records[index].get('orientation', 1))
        tiles = [
            np.vstack(
                [
                    caption(TILE_SIDE, f'{name}   mistakes: {counts[index]}'),
                    draw_outcomes(image, samples[name][index], outcomes[name][index], TILE_SIDE),
                ]
            )
            for name, counts in zip(results, mistakes, strict=True)
        ]
        tiles += [np.full_like(tiles[0], 32)] * (len(tiles) % 2)
        rows = [np.hstack(tiles[start : start + 2]) for start in range(0, len(tiles), 2)]
        return np.vstack([*rows, legend(2 * TILE_SIDE)])

    chosen = np.argsort(-np.ptp(mistakes, axis=0), kind='stable')[: max(count, 0)]
    return numbered_pictures((records[index]['img_path'], draw(index)) for index in chosen)


def write_comparison(jobs: Sequence[Job], results: Results, out: Path, pictures: int) -> str:
    """Write the files of the report, and return the text of ``table.md``."""
    job, records = jobs[0], jobs[0].records(jobs[0].scored_split())
    notes = ''.join(f'- {note}\n' for note in _notes(jobs, results))
    text = f'{format_table(results)}\n\n{notes}'
    figures = {
        name: {key: value for key, value in result.items() if key != 'detections'}
        for name, result in results.items()
    }
    files = {'table.md': text.encode(), 'table.json': json.dumps(figures, indent=2).encode()}
    curves = {name: result['curve'] for name, result in results.items() if 'steps' in result}
    if curves:
        split = 'validation' if job.has_validation() else 'test'
        files['progress.png'] = plot_progress(curves, f'{job.protocol}, {split} images')
    drawn = _draw_side_by_side(records, job.protocol, results, pictures)
    files |= {f'side_by_side/{name}': data for name, data in drawn.items()}
    # Refusing now would waste the training.
    Ledger(out, 'compare', [job.data, jobs[0].config]).write(files, set_aside=True)
    return text
