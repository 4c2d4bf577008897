"""A comparison's table: one row for each model, with the spread over its seeds."""

import statistics
from collections.abc import Callable, Sequence
from typing import Any

Results = dict[str, dict[str, Any]]

COLUMNS: dict[str, tuple[str, Callable[[Any], str]]] = {
    'precision': ('Precision', '{:.1%}'.format),
    'recall': ('Recall', '{:.1%}'.format),
    'hmean': ('F', '{:.1%}'.format),
    'merges': ('Merged words', '{:.0f}'.format),
    'ap': ('AP', '{:.1%}'.format),
    'score_thr': ('Threshold', lambda value: 'none' if value is None else f'{value:.2g}'),
    'long_side': ('Long side', str),
    'minutes': ('Minutes', '{:.2f}'.format),
    'steps': ('Steps', '{:.0f}'.format),
    'images_per_second': ('Train img/s', '{:.1f}'.format),
    'megapixels_per_second': ('Train Mpx/s', '{:.2f}'.format),
    'latency_ms': ('Latency (ms)', '{:.1f}'.format),
    'peak_gib': ('Peak (GiB)', '{:.2f}'.format),
    'parameters': ('Params (M)', lambda value: f'{value / 1e6:.1f}'),
}


def as_code(text: object) -> str:
    """Quote a name so that Markdown shows it as text, also within a table."""
    return '`' + ' '.join(str(text).replace('`', "'").replace('|', r'\|').splitlines()) + '`'


def over_seeds(runs: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Return the first run's result with the means of all, and each run's figures as ``seeds``."""
    if len(runs) == 1:
        return runs[0]
    numbers = [key for key in COLUMNS if isinstance(runs[0].get(key), int | float)]
    seeds = {key: [run[key] for run in runs] for key in numbers}
    means = {key: statistics.mean(values) for key, values in seeds.items()}
    others = {
        name: over_seeds([run['also'][name] for run in runs]) for name in runs[0].get('also', ())
    }
    return runs[0] | means | dict(seeds=seeds, also=others)


def _cell(result: dict[str, Any], key: str) -> str:
    show = COLUMNS[key][1]
    if key in ('hmean', 'merges') and 'seeds' in result:
        return f'{show(result[key])} ± {show(statistics.stdev(result["seeds"][key]))}'
    return show(result[key])


def format_table(results: Results) -> str:
    keys = [key for key in COLUMNS if all(key in result for result in results.values())]
    first = next(iter(results.values()))
    others = [(name, key) for name in first.get('also', ()) for key in ('hmean', 'merges')]
    titles = [f'{as_code(name)}: {COLUMNS[key][0]}' for name, key in others]
    rows = [['Model', *(COLUMNS[key][0] for key in keys), *titles]]
    for model, result in results.items():
        own = [_cell(result, key) for key in keys]
        rows.append([as_code(model), *own, *(_cell(result['also'][x], key) for x, key in others)])
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ['-' * widths[0], *('-' * (width - 1) + ':' for width in widths[1:])])
    return '\n'.join(
        f'| {name.ljust(widths[0])} | {" | ".join(map(str.rjust, cells, widths[1:]))} |'
        for name, *cells in rows
    )
