"""Cuts validation and test splits, and keeps an image out of a second split."""

import hashlib
import os
import zlib
from collections import defaultdict
from collections.abc import Sequence

from ...datasets.formats.files import SPLITS
from ...datasets.formats.pairing import stem_key
from ...errors import InputError
from ...files.ledger import file_digest
from .spool import Entry


def cut_splits(entries: list[Entry], val: float, test: float, seed: int) -> None:
    """Move shares of the training images to ``val`` and ``test``, by the seed and names alone.

    The two come from opposite ends of one order, so that neither share changes the other's images.
    """
    shares = {split: share for split, share in [('val', val), ('test', test)] if share}
    if not shares:
        return
    if taken := sorted(set(shares) & {entry.split for entry in entries}):
        raise InputError(
            f'The labels already have a {taken[0]} split: leave out --{taken[0]}-fraction.'
        )
    train = [entry for entry in entries if entry.split == 'train']
    if len(train) <= len(shares):
        options = ' with '.join(f'--{split}-fraction' for split in shares)
        raise InputError(
            f'{options} needs {len(shares) + 1} training images or more, not {len(train)}.'
        )
    train.sort(key=lambda e: hashlib.sha256(os.fsencode(f'{seed}/{stem_key(e.image)}')).digest())
    spare = len(train) - 1 - len(shares)
    for split, share in shares.items():
        more = min(max(round(share * len(train)) - 1, 0), spare)
        spare -= more
        for entry in (train if split == 'val' else train[::-1])[: more + 1]:
            entry.split = split


def _fingerprint(path: str) -> int:
    """Tell nearly all files apart from their size and their end, without reading them."""
    with open(path, 'rb') as stream:
        size = stream.seek(0, os.SEEK_END)
        stream.seek(max(size - 1024, 0))
        return size << 32 | zlib.crc32(stream.read())


def find_leaks(new: list[Entry], kept: Sequence[Entry] = ()) -> list[tuple[Entry, Entry]]:
    """Pair each new image that must go with a byte-identical one in another split.

    An image stays in the split of a file that is ``kept``, or else in the last of train, val, test.
    """
    entries = [*new, *(entry for entry in kept if os.path.isfile(entry.pixels))]
    if len({entry.split for entry in entries}) < 2:
        return []
    alike = defaultdict(list)
    for entry in entries:
        alike[_fingerprint(entry.pixels)].append(entry)
    identical = defaultdict(list)
    for group in alike.values():
        if len({entry.split for entry in group}) > 1:
            for entry in group:
                identical[file_digest(entry.pixels)].append(entry)
    fixed, leaks = set(map(id, kept)), []
    for group in identical.values():
        stays = max(group, key=lambda entry: (id(entry) in fixed, SPLITS.index(entry.split)))
        leaks += [(e, stays) for e in group if e.split != stays.split and id(e) not in fixed]
    return leaks
