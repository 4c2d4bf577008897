"""Converts labels to MMOCR's JSON."""

import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from ..datasets.formats import LabelSet, mmocr
from ..datasets.formats.files import SPLITS
from ..errors import InputError
from .convert_splits import Entry, cut_validation, find_leaks


@dataclass
class Conversion:
    """What ``convert`` wrote, and what it left out."""

    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return '\n'.join(self.notes)


def convert(
    source: str | os.PathLike,
    out: str | os.PathLike,
    *,
    format: str | None = None,
    val_fraction: float = 0,
    seed: int = 0,
    skip_missing: bool = False,
) -> Conversion:
    """Write ``textdet_<split>.json`` in ``out`` for each split of the source."""
    labels, out, result = LabelSet(source, format), Path(out), Conversion()
    out.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=out, prefix='.') as stage,
        tempfile.TemporaryFile() as spool,
    ):
        entries, missing = [], []
        for sample in labels:
            if not sample.image:
                missing.append(f'{sample.label.image} ({sample.file.path})')
                continue
            words = sample.label.instances
            ignored = sum(word['ignore'] for word in words)
            entries.append(Entry(sample.image, sample.split, spool.tell(), len(words), ignored))
            spool.write(mmocr.encode(sample.record()) + b'\n')
        if missing and not skip_missing:
            raise InputError('These images are missing:\n  ' + '\n  '.join(missing))
        result.notes += [f'Skipped, as the image is missing: {name}' for name in missing]
        if val_fraction:
            cut_validation(entries, val_fraction, seed)
        leaks = find_leaks(entries)
        result.notes += [f'Left out {copy.image}, a copy of {kept.image}' for copy, kept in leaks]
        left_out = {copy.offset for copy, _ in leaks}

        def line(entry: Entry) -> bytes:
            spool.seek(entry.offset)
            return spool.readline()[:-1]

        for split in SPLITS:
            if kept := [e for e in entries if e.split == split and e.offset not in left_out]:
                with Path(stage, f'textdet_{split}.json').open('wb') as stream:
                    mmocr.write(stream, map(line, kept))
                result.notes.append(
                    f'{split}: {len(kept)} images, {sum(e.words for e in kept)} words'
                )
        for path in Path(stage).iterdir():
            path.replace(out / path.name)
    return result
