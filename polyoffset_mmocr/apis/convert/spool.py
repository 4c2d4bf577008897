"""Holds converted labels on disk until their splits are settled, so that memory stays small."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from tqdm import tqdm

from ...datasets.formats import LabelSet, mmocr
from ...datasets.formats.files import LabelFile
from ...datasets.formats.label_set import LabelledImage, UnusableImage
from ...datasets.formats.pairing import closeness
from ...errors import InputError
from ...inference.sizing import SizeRule


@dataclass(slots=True)
class Entry:
    """What stays in memory of an image, which ``file`` calls ``name``.

    Attributes:
        offset: Where its line is in the spool.
        longest: The length of its longest word, in pixels at the default size for detection.
        curved: How many of the words that are not ignored have more than four points.
    """

    image: str
    name: str
    file: LabelFile
    split: str
    offset: int
    longest: float
    words: int
    ignored: int
    curved: int


class Spool:
    """The usable images of a source, and a sentence on each of the others."""

    def __init__(self, stream: IO[bytes], labels: LabelSet, out: Path, split: str | None) -> None:
        self._stream, self._labels, self._out = stream, labels, os.path.join(out, '')
        self._entries: dict[tuple[str, str], Entry] = {}
        self.unusable: list[str] = []
        for sample in tqdm(labels, unit=' images', delay=2, leave=False, disable=None):
            try:
                self._keep(self._write(sample, split or sample.split))
            except UnusableImage as error:
                self.unusable.append(str(error))
        self.entries = list(self._entries.values())

    def _write(self, sample: LabelledImage, split: str) -> Entry:
        record, words = self._labels.record(sample), sample.label.instances
        image, offset = record['img_path'], self._stream.tell()
        # Images inside the output folder stay found when that folder is moved.
        record['img_path'] = image.removeprefix(self._out)
        self._stream.write(mmocr.encode(record) + b'\n')
        boxes = [word['bbox'] for word in words if not word['ignore']]
        lengths = [max(x1 - x0, y1 - y0) for x0, y0, x1, y1 in boxes]
        return Entry(
            image,
            sample.label.image,
            sample.file,
            split,
            offset,
            longest=max(lengths, default=0) * SizeRule().scale(record['height'], record['width']),
            words=len(words),
            ignored=sum(word['ignore'] for word in words),
            curved=sum(len(word['polygon']) > 8 and not word['ignore'] for word in words),
        )

    def _keep(self, entry: Entry) -> None:
        """Keep one label for each image: another has matched it by name for want of its own."""
        rival = self._entries.setdefault((entry.split, entry.image), entry)
        if rival is entry:
            return
        ranks = [closeness(each.name, each.file, each.image) for each in (entry, rival)]
        if ranks[0] == ranks[1]:
            raise InputError(
                f'{entry.image} is labelled twice, in {rival.file.path} and in {entry.file.path}. '
                'Remove one of the two, or convert the folder or file that you want.'
            )
        winner, loser = (entry, rival) if ranks[0] > ranks[1] else (rival, entry)
        self._entries[entry.split, entry.image] = winner
        raise UnusableImage(
            f'{loser.name} in {loser.file.path} is missing '
            f'({entry.image} is labelled by {winner.file.path})'
        )

    def lines(self, entries: list[Entry]) -> Iterator[bytes]:
        for entry in entries:
            self._stream.seek(entry.offset)
            yield self._stream.readline()[:-1]
