"""Cuts a validation split, and keeps copies of held-out images out of training."""

import hashlib
import os
import zlib
from collections import defaultdict
from pathlib import Path

from ...datasets.formats.files import SPLITS
from ...datasets.formats.pairing import stem_key
from ...errors import InputError
from .spool import Entry


def cut_validation(entries: list[Entry], fraction: float, seed: int) -> None:
    """Move a share of the training images to ``val``, chosen by the seed and their names alone."""
    if any(entry.split == 'val' for entry in entries):
        raise InputError('The labels already have a validation split: leave out --val-fraction.')
    train = [entry for entry in entries if entry.split == 'train']
    if len(train) < 2:
        raise InputError(f'--val-fraction needs 2 training images or more, not {len(train)}.')
    train.sort(key=lambda e: hashlib.sha256(os.fsencode(f'{seed}/{stem_key(e.image)}')).digest())
    for entry in train[: min(max(round(fraction * len(train)), 1), len(train) - 1)]:
        entry.split = 'val'


def _fingerprint(path: str) -> int:
    """Tell nearly all files apart from their size and their end, without reading them."""
    with open(path, 'rb') as stream:
        size = stream.seek(0, os.SEEK_END)
        stream.seek(max(size - 1024, 0))
        return size << 32 | zlib.crc32(stream.read())


def find_leaks(entries: list[Entry]) -> list[tuple[Entry, Entry]]:
    """Pair each image with a byte-identical one in a later split, of train, val and test."""
    if len({entry.split for entry in entries}) < 2:
        return []
    alike = defaultdict(list)
    for entry in entries:
        alike[_fingerprint(entry.image)].append(entry)
    identical = defaultdict(list)
    for group in alike.values():
        if len({entry.split for entry in group}) > 1:
            for entry in group:
                identical[hashlib.sha256(Path(entry.image).read_bytes()).digest()].append(entry)
    leaks = []
    for group in identical.values():
        kept = max(group, key=lambda entry: SPLITS.index(entry.split))
        leaks += [(entry, kept) for entry in group if entry.split != kept.split]
    return leaks
