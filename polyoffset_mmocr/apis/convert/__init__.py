"""Converts labels to MMOCR's JSON, with a config that trains on them."""

import itertools
import os
import shlex
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...datasets.formats import LabelSet, mmocr
from ...datasets.formats.files import SPLITS, LabelFile
from ...errors import InputError
from ...files.atomic import staged
from .config import config_text, is_edited
from .splits import cut_validation, find_leaks
from .spool import Entry, Spool

_LISTED = 20


@dataclass
class Conversion:
    """What ``convert`` wrote, and in ``notes`` what it left out or set aside.

    Attributes:
        counts: The images, words and ignored words of each split.
    """

    format: str
    out: Path
    counts: dict[str, tuple[int, int, int]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    config: Path | None = None

    def __str__(self) -> str:
        lines = [*self.notes, f'Converted {self.format} labels into {self.out}']
        for split, (images, words, ignored) in self.counts.items():
            lines.append(
                f'  {_json_name(split):<19} {images} images, {words} words, {ignored} ignored'
            )
        if self.config:
            lines += ['To fine-tune on them:', f'  mim train mmocr {shlex.quote(str(self.config))}']
        return '\n'.join(lines)


def _json_name(split: str) -> str:
    return f'textdet_{split}.json'


def _listing(title: str, items: list[str], limit: int | None = None) -> str:
    shown = items[:limit]
    if len(shown) < len(items):
        shown.append(f'and {len(items) - len(shown)} more')
    return '\n  '.join([f'{title} ({len(items)}):', *shown])


def _left_out(labels: LabelSet, spool: Spool) -> Iterator[str]:
    """Yield a note on each kind of file in the source that was not converted."""
    if labels.unread:
        paths = [str(file.path) for file in labels.unread]
        yield _listing(f'Files that are not {labels.format.name} labels, not read', paths, _LISTED)
    if labels.source.path.is_dir():
        labelled = {entry.image for entry in spool.entries}
        if paths := [path for path in labels.images.paths() if path not in labelled]:
            yield _listing('Images without labels, left out', paths, _LISTED // 4)
    if spool.unusable:
        yield _listing('Labels without a usable image, skipped', spool.unusable)


def _settle_splits(
    entries: list[Entry], val_fraction: float, seed: int, notes: list[str]
) -> dict[str, list[Entry]]:
    if val_fraction:
        cut_validation(entries, val_fraction, seed)
    if leaks := find_leaks(entries):
        pairs = [f'{a.image} ({a.split}) repeats {b.image} ({b.split})' for a, b in leaks]
        notes.append(_listing('Copies of held-out images, left out', pairs))
    copies = {copy.offset for copy, _ in leaks}
    splits = {s: [e for e in entries if e.split == s and e.offset not in copies] for s in SPLITS}
    return {split: kept for split, kept in splits.items() if kept}


def _in_the_way(out: Path, splits: dict[str, list[Entry]]) -> Iterator[tuple[Path, str]]:
    """Yield each earlier file that must be neither overwritten nor used, with the reason."""
    for split in SPLITS:
        if not (path := out / _json_name(split)).exists():
            continue
        file = LabelFile(path)
        if split in splits:
            if not file.head().startswith(mmocr.FIRST_LINE.decode()):
                yield path, 'another program wrote it'
            continue
        images = {entry.image for entries in splits.values() for entry in entries}
        if any(os.path.join(out, label.image) in images for label in mmocr.FORMAT.read(file)):
            yield path, 'its images are now in another split'


def _set_aside(path: Path) -> Path:
    names = (path.with_name(f'{path.name}.old{n or ""}') for n in itertools.count())
    return path.rename(next(name for name in names if not name.exists()))


def _stage_config(
    stage: Path, out: Path, splits: dict[str, list[Entry]], notes: list[str]
) -> Path | None:
    """Return where the config will be, or None if there is nothing to train on."""
    path = out / 'config.py'
    if not any(entry.words > entry.ignored for entry in splits.get('train', [])):
        notes.append('Wrote no config: there is no training image with a word that is not ignored.')
        return None
    if is_edited(path):
        notes.append(f'Kept {path}, which has been edited. Delete it to get a new one.')
    else:
        (stage / path.name).write_text(config_text(out, splits), encoding='utf-8')
    return path


def convert(
    source: str | os.PathLike,
    out: str | os.PathLike,
    *,
    val_fraction: float = 0,
    seed: int = 0,
    skip_missing: bool = False,
    images: str | os.PathLike | None = None,
    format: str | None = None,
    split: str | None = None,
    frame: str | None = None,
) -> Conversion:
    """Write ``textdet_<split>.json`` for each split of the source, and ``config.py``, in ``out``.

    The arguments are those of ``polyoffset convert``. Nothing in ``out`` changes until every new
    file is whole.
    """
    if not 0 <= val_fraction < 1:
        raise InputError(f'--val-fraction must be at least 0 and below 1, not {val_fraction}.')
    labels = LabelSet(source, format, images, frame)
    out = Path(os.path.abspath(os.path.expanduser(out)))
    targets = {(out / _json_name(name)).resolve() for name in SPLITS}
    for file in labels.files:
        if file.suffix == '.json' and file.path.resolve() in targets:
            raise InputError(f'{file.path} would be overwritten. Choose another --out.')
    result = Conversion(labels.format.name, out)
    # The spool is in `out`, since /tmp may be held in memory.
    with staged(out) as stage, tempfile.TemporaryFile(dir=out) as stream:
        spool = Spool(stream, labels, out, split)
        if spool.unusable and not (skip_missing and spool.entries):
            hint = 'Pass --images if the images are elsewhere'
            hint += ', or --skip-missing to go on without these.' if spool.entries else '.'
            raise InputError(f'{_listing("Labels without a usable image", spool.unusable)}\n{hint}')
        if not spool.entries:
            raise InputError(f'{labels.source.path} labels no images.')
        result.notes += _left_out(labels, spool)
        splits = _settle_splits(spool.entries, val_fraction, seed, result.notes)
        for name, entries in splits.items():
            with (stage / _json_name(name)).open('wb') as output:
                mmocr.write(output, spool.lines(entries))
            words, ignored = sum(e.words for e in entries), sum(e.ignored for e in entries)
            result.counts[name] = len(entries), words, ignored
        result.config = _stage_config(stage, out, splits, result.notes)
        for path, reason in list(_in_the_way(out, splits)):
            result.notes.append(f'Renamed {path} to {_set_aside(path).name}: {reason}.')
    return result
