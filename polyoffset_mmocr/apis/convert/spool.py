"""Holds converted labels on disk until their splits are settled, so that memory stays small."""

import hashlib
import os
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from tqdm import tqdm

from ...datasets.formats import LabelSet, mmocr
from ...datasets.formats.files import LabelFile
from ...datasets.formats.label_set import UnusableImage
from ...datasets.formats.pairing import LabelledImage, closeness
from ...datasets.formats.records import Instance
from ...errors import InputError
from ...files.atomic import write_whole
from ...inference.sizing import SizeRule

_EMBEDDED = 'embedded_images'


@dataclass(slots=True)
class Entry:
    """What stays in memory of an image, which ``file`` calls ``name``.

    Attributes:
        pixels: Where the image is now. One taken out of its label is not yet at ``image``.
        offset: Where its line is in the spool.
        longest: The length of its longest word, in pixels at the default size for detection.
        ignored: For each word that is ignored, the reason.
        curved: How many of the words that are not ignored have more than four points.
    """

    image: str
    name: str
    file: LabelFile
    split: str
    pixels: str
    offset: int = -1
    longest: float = 0
    words: int = 0
    ignored: tuple[str, ...] = ()
    curved: int = 0

    @property
    def learnt(self) -> int:
        return self.words - len(self.ignored)

    def measure(
        self, words: list[Instance], size: tuple[int, int] | None, reasons: list[Instance]
    ) -> None:
        """Describe the words, given in pixels and as the format's reader gave them."""
        kept = [word for word in words if not word['ignore']]
        boxes = (word['bbox'] for word in kept)
        longest = max((max(x1 - x0, y1 - y0) for x0, y0, x1, y1 in boxes), default=0)
        self.longest = longest * (SizeRule().scale(size[1], size[0]) if size else 1)
        self.words = len(words)
        self.ignored = tuple(sys.intern(w['ignored_for']) for w in reasons if w['ignore'])
        self.curved = sum(len(word['polygon']) > 8 for word in kept)


def ignore_reasons(entries: list[Entry]) -> Counter[str]:
    return Counter(reason for entry in entries for reason in entry.ignored)


class Spool:
    """The usable images of a source, and a sentence on each of the others.

    Args:
        stage: The folder for new files, which gets any image that is found only in its label.
    """

    def __init__(
        self, stream: IO[bytes], labels: LabelSet, out: Path, stage: Path, split: str | None
    ) -> None:
        self._stream, self._labels, self._out, self._stage = stream, labels, out, stage
        self._entries: dict[tuple[str, str], Entry] = {}
        self.unusable: list[str] = []
        for sample in tqdm(labels, unit=' images', delay=2, leave=False, disable=None):
            try:
                self._keep(self._write(sample, split or sample.split))
            except UnusableImage as error:
                self.unusable.append(str(error))
        self.entries = list(self._entries.values())

    def _write(self, sample: LabelledImage, split: str) -> Entry:
        label, record = sample.label, self._labels.record(sample)
        image = pixels = record['img_path']
        if label.embedded and not sample.images:
            name = self._extract(sample.file, label.embedded)
            image, pixels = str(self._out / name), str(self._stage / name)
        # Images inside the output folder stay found when it is moved, to another system too.
        inside = image.removeprefix(os.path.join(self._out, ''))
        record['img_path'] = image if inside == image else inside.replace(os.sep, '/')
        entry = Entry(image, label.image, sample.file, split, pixels, self._stream.tell())
        entry.measure(record['instances'], (record['width'], record['height']), label.instances)
        self._stream.write(mmocr.encode(record) + b'\n')
        return entry

    def _extract(self, file: LabelFile, data: bytes) -> Path:
        """Stage an image under a name that no other pixels get. labelme embeds JPEG or PNG."""
        suffix = '.png' if data.startswith(b'\x89PNG') else '.jpg'
        digest = hashlib.sha256(data).hexdigest()[:12]
        name = Path(_EMBEDDED, f'{file.path.stem}.{digest}{suffix}')
        (self._stage / name).parent.mkdir(parents=True, exist_ok=True)
        write_whole(self._stage / name, data)
        return name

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
