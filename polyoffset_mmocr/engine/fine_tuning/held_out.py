"""The images that judge a fine-tuning run, and how a detector does on them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from mmocr.registry import DATASETS

from ...decoding.decoder import Decoder
from ...decoding.text import arrange
from ...errors import InputError
from ...evaluation import Sample, Scorer
from ...files.images import read_image
from ...inference.mixing import words_of_looks
from ...inference.predictor import Predictor

SHARE = 0.2  # of the training images, where there is no validation split
MAX_IMAGES = 40
MIN_TO_SPLIT = 3  # images with words


class HeldOut(NamedTuple):
    records: list[dict[str, Any]]
    origin: str  # for the log
    training: list[int] | None  # the indices that are left to train on, if any were taken

    def word_count(self) -> int:
        return sum(map(_word_count, self.records))


def _word_count(record: dict[str, Any]) -> int:
    return sum(not word.get('ignore') for word in record.get('instances', ()))


def _with_words(dataset: Any, count: int) -> Iterator[int]:
    """Yield up to ``count`` indices of images that have words, in a fixed random order."""
    order = np.random.default_rng(0).permutation(len(dataset)).tolist()
    usable = (index for index in order if _word_count(dataset.get_data_info(index)))
    return (index for _, index in zip(range(count), usable, strict=False))


def hold_out(training: dict, validation: dict | None) -> HeldOut:
    """Take images from the validation set or, if that has no words, from the training set."""
    if validation:
        dataset = DATASETS.build(dict(validation, pipeline=[]))
        if next(_with_words(dataset, 1), None) is not None:
            # Images without words stay, since they show false hits.
            indices = np.random.default_rng(0).permutation(len(dataset))[:MAX_IMAGES].tolist()
            indices = sorted({*indices, *_with_words(dataset, 1)})
            return HeldOut(list(map(dataset.get_data_info, indices)), 'validation', None)
    dataset = DATASETS.build(training)
    usable = list(_with_words(dataset, round(MAX_IMAGES / SHARE)))
    if len(usable) < MIN_TO_SPLIT:
        return HeldOut(list(map(dataset.get_data_info, usable)), 'training', None)
    taken = sorted(usable[: max(1, round(SHARE * len(usable)))])
    rest = sorted(set(range(len(dataset))) - set(taken))
    return HeldOut(list(map(dataset.get_data_info, taken)), 'held-out', rest)


def scorers(
    predictor: Predictor, decoders: Sequence[Decoder], records: Sequence[dict[str, Any]]
) -> list[Scorer]:
    """Run the network once on each image, and return a scorer for each way of decoding."""
    samples: list[list[Sample]] = [[] for _ in decoders]
    for record in records:
        try:
            looks = predictor.looks(read_image(record['img_path'], record.get('orientation', 1)))
        except InputError:
            continue  # a damaged image must not end the run, and tells the models apart no more
        words = record.get('instances', [])
        truth = [x['polygon'] for x in words], [x.get('ignore', False) for x in words]
        for own, decoder in zip(samples, decoders, strict=True):
            found = arrange(words_of_looks(looks, decoder), decoder.follow_lines)
            own.append(Sample(*truth, found.polygons, found.scores))
    if not samples[0]:
        raise InputError(f'No held-out image can be read, such as {records[0]["img_path"]}.')
    return list(map(Scorer, samples))


def marks_words(start: Scorer, score_thr: float) -> bool:
    """Tell whether the labels cut text as the starting model does, not into lines or letters."""
    errors = start.errors(score_thr)
    return errors['splits'] <= 0.15 * start.word_count and errors['merges'] <= start.word_count / 2
