"""Decides what becomes of the splits that are already in the output folder."""

import os

from ...datasets.formats import mmocr
from ...datasets.formats.files import SPLITS, LabelFile
from ...datasets.formats.pairing import stem_key
from ...files.ledger import Ledger
from .spool import Entry


def json_name(split: str) -> str:
    return f'textdet_{split}.json'


def _entries(file: LabelFile, split: str) -> list[Entry]:
    entries = []
    for label in mmocr.FORMAT.read(file):
        image = os.path.normpath(file.path.parent / label.image)
        entries.append(Entry(image, label.image, file, split, image))
        entries[-1].measure(label.instances, label.size, label.instances)
    return entries


def _are_of(old: list[Entry], source: list[Entry]) -> bool:
    """Tell whether these are the source's images. Those that are gone may have moved to it."""

    def traits(entry: Entry) -> tuple[str, int, float]:
        return stem_key(entry.image), entry.words, entry.longest

    if present := {os.path.realpath(entry.image) for entry in old if os.path.exists(entry.image)}:
        return present <= {os.path.realpath(entry.image) for entry in source}
    return not set(map(traits, old)).isdisjoint(map(traits, source))


def sort_earlier(ledger: Ledger, source: list[Entry]) -> tuple[dict[str, list[Entry]], list[str]]:
    """Return the splits that stay as they are, and the names of files to set aside.

    The first are another source's, or edited. The second are of this source's images, but cannot
    be proved unedited and its own: the images have moved, or the folder has no ledger.
    """
    kept, doubtful = {}, []
    for split in SPLITS:
        name = json_name(split)
        file = LabelFile(ledger.out / name)
        if not file.path.is_file() or ledger.owns(name):
            continue
        old = _entries(file, split)
        if ledger.knows(name):
            moved = not all(os.path.exists(entry.image) for entry in old)
            may_be_ours = moved and ledger.is_unedited(name)
        else:
            may_be_ours = file.first_line() == mmocr.FIRST_LINE.decode().strip()
        if may_be_ours and _are_of(old, source):
            doubtful.append(name)
        else:
            kept[split] = old
    return kept, doubtful
