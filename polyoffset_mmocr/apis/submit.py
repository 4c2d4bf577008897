"""Packs results into the zip that a competition's server takes."""

import io
import zipfile
from pathlib import Path

from ..errors import InputError
from ..evaluation.result_files import read_results
from ..evaluation.results import Result, check_scores
from ..evaluation.submission import file_name, file_text
from ..files.ledger import Ledger

COMPETITIONS = ('icdar2015', 'mlt')


def submit(
    pred: str | Path,
    out: str | Path,
    competition: str = 'icdar2015',
    score_thr: float | None = None,
) -> int:
    """Write the zip ``out`` from a folder or zip of results, and return the number of images.

    An existing file is replaced only if it is the unedited submission of the same results.
    """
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
    with zipfile.ZipFile(stream := io.BytesIO(), 'w') as archive:
        for name, result in named.items():
            member = zipfile.ZipInfo(name)  # It has no date, so the same results give the same zip.
            member.external_attr = 0o644 << 16
            text = file_text(result, competition == 'mlt', score_thr)
            archive.writestr(member, text, zipfile.ZIP_DEFLATED)
    Ledger(out.parent, f'submit ({out.name})', [pred]).write({out.name: stream.getvalue()})
    return len(named)
