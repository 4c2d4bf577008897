"""SynthText: one ``gt.mat`` with the names, word boxes and texts of every image.

MMOCR's parser is not used: it loads the character boxes, which are most of the file, and holds
every parsed word in memory.
"""

from collections.abc import Iterator

import numpy as np

from .files import LabelFile
from .matlab import load_variables
from .records import Format, Label, instance

_VARIABLES = ['imnames', 'wordBB', 'txt']


def _label(name: np.ndarray, boxes: np.ndarray, texts: np.ndarray) -> Label:
    # A text holds several words, and MATLAB drops the last axis of a single box.
    words = ' '.join(texts.ravel().tolist()).split()
    if boxes.size != 8 * len(words) or (words and boxes.shape[:2] != (2, 4)):
        raise ValueError(f'{len(words)} words, but wordBB has the shape {boxes.shape}')
    quads = boxes.reshape(2, 4, len(words)).T.reshape(-1, 8).astype(np.float64).round(2).tolist()
    instances = [instance(quad, word, '') for quad, word in zip(quads, words, strict=True)]
    return Label(str(name.item()), instances)


def _read(file: LabelFile) -> Iterator[Label]:
    variables = load_variables(file, _VARIABLES)
    with file.reading():
        columns = [variables[name].ravel() for name in _VARIABLES]
    if len({len(column) for column in columns}) > 1:
        raise file.error('imnames, wordBB and txt differ in length')
    for number, cells in enumerate(zip(*columns, strict=True), 1):
        with file.reading(f'image {number}'):
            label = _label(*cells)
        yield label


FORMAT = Format('synthtext', ('.mat',), lambda file: file.path.stem.lower() == 'gt', _read)
