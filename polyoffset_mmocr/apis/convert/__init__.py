"""Converts labels to MMOCR's JSON, with a config that trains on them."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...datasets.formats import LabelSet, mmocr
from ...datasets.formats.files import SPLITS
from ...errors import InputError
from ...files.atomic import hidden_folder
from ...files.ledger import Ledger
from .config import config_text, is_edited, loader_lines
from .earlier import json_name, sort_earlier
from .splits import cut_splits, find_leaks
from .spool import Entry, Spool, ignore_reasons

_LISTED = 20
_CONFIG = 'config.py'
Splits = dict[str, list[Entry]]


@dataclass
class Conversion:
    """What ``convert`` wrote, and in ``notes`` what it left out, kept or set aside.

    Attributes:
        counts: The images, words and ignored words of each split that was written.
        ignored: How many words were ignored for each reason.
    """

    format: str
    out: Path
    counts: dict[str, tuple[int, int, int]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    config: Path | None = None
    ignored: dict[str, int] = field(default_factory=dict)

    def __str__(self) -> str:
        done = 'Converted' if self.counts else 'No image is left to convert from the'
        lines = [*self.notes, f'{done} {self.format} labels into {self.out}']
        for split, (images, words, ignored) in self.counts.items():
            lines.append(
                f'  {json_name(split):<19} {images} images, {words} words, {ignored} ignored'
            )
        if self.ignored:
            reasons = ', '.join(f'{count} {reason}' for reason, count in self.ignored.items())
            lines.append(f'Ignored words are neither trained on nor scored: {reasons}.')
        if self.config:
            join = subprocess.list2cmdline if os.name == 'nt' else shlex.join
            lines += ['To fine-tune on them:', f'  mim train mmocr {join([str(self.config)])}']
        return '\n'.join(lines)


def _listing(title: str, items: list[str], limit: int | None = None) -> str:
    shown = items[:limit]
    if len(shown) < len(items):
        shown.append(f'and {len(items) - len(shown)} more')
    return '\n  '.join([f'{title} ({len(items)}):', *shown])


def _check_images(labels: LabelSet, spool: Spool, skip_missing: bool) -> None:
    if spool.unusable and not (skip_missing and spool.entries):
        hint = 'Unpack the zip if it holds the images. ' if labels.source.is_zip else ''
        hint += 'Pass --images if the images are elsewhere'
        hint += ', or --skip-missing to go on without these.' if spool.entries else '.'
        raise InputError(f'{_listing("Labels without a usable image", spool.unusable)}\n{hint}')
    if not spool.entries:
        raise InputError(f'{labels.source.path} labels no images.')


def _left_out(labels: LabelSet, spool: Spool) -> Iterator[str]:
    """Yield a note on each kind of file in the source that was not converted."""
    if labels.unread:
        paths = [str(file.path) for file in labels.unread]
        yield _listing(f'Files that are not {labels.format.name} labels, not read', paths, _LISTED)
    if labels.source.path.is_dir():
        labelled = {entry.image for entry in spool.entries} | labels.copies
        if paths := [path for path in labels.images.paths() if path not in labelled]:
            yield _listing('Images without labels, left out', paths, _LISTED // 4)
    if spool.unusable:
        yield _listing('Labels without a usable image, skipped', spool.unusable)


def _without_leaks(entries: list[Entry], kept: Splits, notes: list[str]) -> Splits:
    if leaks := find_leaks(entries, [entry for split in kept.values() for entry in split]):
        pairs = [f'{a.image} ({a.split}) repeats {b.image} ({b.split})' for a, b in leaks]
        notes.append(_listing('Copies of images in another split, left out', pairs))
    if blocking := {b.split for a, b in leaks if SPLITS.index(a.split) > SPLITS.index(b.split)}:
        notes.append(
            f'To hold them out instead, delete {" and ".join(map(json_name, sorted(blocking)))}, '
            'repeat this command, and then convert the other source again.'
        )
    copies = {copy.offset for copy, _ in leaks}
    splits = {s: [e for e in entries if e.split == s and e.offset not in copies] for s in SPLITS}
    return {split: images for split, images in splits.items() if images}


def _stage_config(stage: Path, splits: Splits, result: Conversion) -> None:
    """Stage the config for all the folder's splits, or say what an edited one lacks."""
    path = result.out / _CONFIG
    if not any(entry.learnt for entry in splits.get('train', [])):
        result.notes.append(
            'Wrote no config: there is no training image with a word that is not ignored.'
        )
    elif not is_edited(path):
        (stage / _CONFIG).write_bytes(config_text(result.out, splits).encode())
        result.config = path
    else:
        result.notes.append(f'Kept {path}, which has been edited. Delete it to get a new one.')
        text = path.read_text('utf-8', 'replace') if path.is_file() else ''
        if json_name('train') in text:
            result.config = path
            if lacking := [line for line in loader_lines(splits) if line not in text]:
                result.notes.append(_listing('To use the present splits, it needs', lacking))


def convert(
    source: str | os.PathLike,
    out: str | os.PathLike,
    *,
    val_fraction: float = 0,
    test_fraction: float = 0,
    seed: int = 0,
    skip_missing: bool = False,
    images: str | os.PathLike | None = None,
    format: str | None = None,
    split: str | None = None,
    frame: str | None = None,
) -> Conversion:
    """Write ``textdet_<split>.json`` for each split of the source, and ``config.py``, in ``out``.

    The arguments are those of ``polyoffset convert``. Nothing in ``out`` changes until every new
    file is whole, and only the unedited files of the same source are replaced.
    """
    if not (val_fraction >= 0 and test_fraction >= 0 and val_fraction + test_fraction < 1):
        raise InputError(
            '--val-fraction and --test-fraction must be at least 0 and add up to less than 1, '
            f'not {val_fraction} and {test_fraction}.'
        )
    labels = LabelSet(source, format, images, frame)
    # The readings of ICDAR's lines are one source, but two formats in one folder are two.
    kind = 'icdar2015' if labels.format.name.startswith('icdar') else labels.format.name
    ledger = Ledger(Path(out), f'convert ({kind})', filter(None, [source, images]))
    out = ledger.out
    targets = {(out / json_name(name)).resolve() for name in SPLITS}
    for file in labels.files:
        if file.suffix == '.json' and file.path.resolve() in targets:
            raise InputError(f'{file.path} would be overwritten. Choose another --out.')
    result = Conversion(labels.format.name, out)
    # The spool is in `out`, since /tmp may be held in memory.
    with hidden_folder(ledger.out) as stage, tempfile.TemporaryFile(dir=out) as stream:
        spool = Spool(stream, labels, out, stage, split)
        _check_images(labels, spool, skip_missing)
        result.notes += _left_out(labels, spool)
        cut_splits(spool.entries, val_fraction, test_fraction, seed)
        kept, doubtful = sort_earlier(ledger, spool.entries)
        for name in kept:
            if any(entry.split == name for entry in spool.entries):
                raise ledger.refusal(json_name(name))
            result.notes.append(f'Kept {json_name(name)}, which {ledger.history(json_name(name))}.')
        splits = _without_leaks(spool.entries, kept, result.notes)
        for name, entries in splits.items():
            with (stage / json_name(name)).open('wb') as output:
                mmocr.write(output, spool.lines(entries))
            words, learnt = sum(e.words for e in entries), sum(e.learnt for e in entries)
            result.counts[name] = len(entries), words, words - learnt
        result.ignored = dict(ignore_reasons([e for entries in splits.values() for e in entries]))
        _stage_config(stage, kept | splits, result)
        # The config belongs to the folder and not to a source, and it signs itself.
        config = [] if is_edited(out / _CONFIG) else [_CONFIG]
        in_use = {Path(entry.image) for entries in kept.values() for entry in entries}
        renamed = ledger.commit(stage, also=config, aside=doubtful, keep=in_use)
    result.notes += [f'Renamed the earlier {name} to {new}.' for name, new in renamed.items()]
    return result
