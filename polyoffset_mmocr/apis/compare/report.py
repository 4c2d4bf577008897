"""Writes a comparison's table, plot and pictures."""

import json
from collections.abc import Callable, Sequence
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

Results = dict[str, dict[str, Any]]

TILE_SIDE = 960
COLUMNS: dict[str, tuple[str, Callable[[Any], str]]] = {
    'precision': ('Precision', '{:.1%}'.format),
    'recall': ('Recall', '{:.1%}'.format),
    'hmean': ('F', '{:.1%}'.format),
    'ap': ('AP', '{:.1%}'.format),
    'score_thr': ('Threshold', lambda value: 'none' if value is None else f'{value:g}'),
    'long_side': ('Long side', str),
    'minutes': ('Minutes', '{:.2f}'.format),
    'steps': ('Steps', str),
    'images_per_second': ('Train img/s', '{:.1f}'.format),
    'megapixels_per_second': ('Train Mpx/s', '{:.2f}'.format),
    'latency_ms': ('Latency (ms)', '{:.1f}'.format),
    'peak_gib': ('Peak (GiB)', '{:.2f}'.format),
    'parameters': ('Params (M)', lambda value: f'{value / 1e6:.1f}'),
}


def _code(text: object) -> str:
    """Quote a name so that Markdown shows it as text, also within a table."""
    return '`' + ' '.join(str(text).replace('`', "'").replace('|', r'\|').splitlines()) + '`'


def format_table(results: Results) -> str:
    keys = [key for key in COLUMNS if all(key in result for result in results.values())]
    rows = [['Model', *(COLUMNS[key][0] for key in keys)]]
    for name, result in results.items():
        rows.append([_code(name), *(COLUMNS[key][1](result[key]) for key in keys)])
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ['-' * widths[0], *('-' * (width - 1) + ':' for width in widths[1:])])
    return '\n'.join(
        f'| {name.ljust(widths[0])} | {" | ".join(map(str.rjust, cells, widths[1:]))} |'
        for name, *cells in rows
    )


def _notes(jobs: Sequence[Job], results: Results, images: int) -> list[str]:
    job = jobs[0]
    notes = [f'Scored by {job.protocol} on {images} images of {_code(job.labels("test"))}.']
    if job.labels('val').exists():
        notes.append('Each threshold is the best on the validation split.')
    else:
        notes.append("There is no validation split, so each threshold is its config's own.")
    notes.append(
        'Latency is from a file to its polygons, one image at a time. '
        f'Peak memory is that of {"detecting the first image" if job.weights else "training"}.'
    )
    for job, (name, result) in zip(jobs, results.items(), strict=True):
        origin = f'has the weights {_code(job.weights)}'
        if not job.weights:
            data, start = (', '.join(map(_code, result[key])) for key in ('training_data', 'start'))
            origin = f'trained on {data}, from {start or "random weights"}'
        options = f', with {_code(" ".join(job.options))}' if job.options else ''
        notes.append(f'{_code(name)} ran on {result["device"]}, and {origin}{options}.')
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
    job, records = jobs[0], jobs[0].records('test')
    notes = ''.join(f'- {note}\n' for note in _notes(jobs, results, len(records)))
    text = f'{format_table(results)}\n\n{notes}'
    figures = {
        name: {key: value for key, value in result.items() if key != 'detections'}
        for name, result in results.items()
    }
    files = {'table.md': text.encode(), 'table.json': json.dumps(figures, indent=2).encode()}
    if not job.weights:
        split = 'validation' if job.labels('val').exists() else 'test'
        curves = {name: result['curve'] for name, result in results.items()}
        files['progress.png'] = plot_progress(curves, f'{job.protocol}, {split} images')
    drawn = _draw_side_by_side(records, job.protocol, results, pictures)
    files |= {f'side_by_side/{name}': data for name, data in drawn.items()}
    # Refusing now would waste the training.
    Ledger(out, 'compare', [job.data, jobs[0].config]).write(files, set_aside=True)
    return text
