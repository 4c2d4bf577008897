"""Packs results into the zip that a competition's server takes."""

import zipfile
from pathlib import Path

from ..errors import InputError
from ..evaluation.results import Result, check_scores, read_results
from ..evaluation.submission import file_name, file_text
from ..files.atomic import staged

COMPETITIONS = ('icdar2015', 'mlt')


def submit(
    pred: str | Path,
    out: str | Path,
    competition: str = 'icdar2015',
    score_thr: float | None = None,
) -> int:
    """Write the zip ``out`` from a folder or zip of results, and return the number of images."""
    if competition not in COMPETITIONS:
        raise InputError(f'No competition is named {competition!r}. Choose from: {COMPETITIONS}.')
    out = Path(out).expanduser()
    if out.suffix.lower() != '.zip':
        raise InputError(f'{out}: the name of the submission must end in .zip.')
    if out.resolve() == Path(pred).expanduser().resolve():
        raise InputError(f'{out} is the input. Choose another name for the submission.')
    results = read_results(pred)
    if score_thr is not None:
        check_scores(results, 'A threshold')
    named: dict[str, Result] = {}
    for result in results:
        if (first := named.setdefault(name := file_name(result), result)) is not result:
            raise InputError(f'{first.path} and {result.path} would both be {name}.')
    with (
        staged(out.parent) as stage,
        zipfile.ZipFile(stage / out.name, 'w', zipfile.ZIP_DEFLATED) as archive,
    ):
        for name, result in named.items():
            archive.writestr(name, file_text(result, competition == 'mlt', score_thr))
    return len(named)
