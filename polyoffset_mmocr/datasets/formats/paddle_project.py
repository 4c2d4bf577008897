"""Sorts out a PaddleOCR project, where predictions and copies look just like the labels."""

import filecmp
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from .files import LabelFile, split_of
from .pairing import LabelledImage, stem_key
from .ppocr import is_label_txt

_TEXT = re.compile(r'"transcription"\s*:\s*(?!""|\s)|"difficult"')


def label_lists(files: list[LabelFile], folder: Path) -> list[LabelFile]:
    """Return the lists that people made. A detector leaves every transcription empty."""
    written = [f for f in files if is_label_txt(f) or _TEXT.search(f.text())]
    if written:
        files = [f for f in files if f in written or not f.has_key('points')]
    if not any(map(is_label_txt, files)):
        return files
    return [f for f in files if is_label_txt(f) or split_of(str(f.path.relative_to(folder)))]


def _is_copy(copy: LabelledImage, original: LabelledImage) -> bool:
    if copy.images and original.images:
        return filecmp.cmp(copy.images[0], original.images[0], shallow=False)
    return copy.label.instances == original.label.instances


def without_copies(samples: Iterable[LabelledImage]) -> tuple[list[LabelledImage], set[str]]:
    """Return each sample once, in the split that it was copied to, and the paths of the copies.

    PPOCRLabel's script copies each image and its line into ``det/``. Corrections made after that
    are in ``Label.txt`` alone, so its words are the ones to keep.
    """
    samples = list(samples)
    originals = defaultdict(list)
    for sample in samples:
        if is_label_txt(sample.file):
            originals[stem_key(sample.label.image)].append(sample)
    kept, copies = [], set()
    for sample in samples:
        if not is_label_txt(sample.file):
            namesakes = originals.get(stem_key(sample.label.image), [])
            if original := next((each for each in namesakes if _is_copy(sample, each)), None):
                original.split = sample.split
                copies.update(sample.images)
                continue
        kept.append(sample)
    return kept, copies
