"""The images that judge a fine-tuning run, and how a detector does on them."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from mmocr.registry import DATASETS

from ...decoding.decoder import Decoder
from ...errors import InputError
from ...evaluation import Sample, Scorer
from ...files.images import read_image
from ...inference.mixing import text_of_looks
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


def _is_readable(record: dict[str, Any]) -> bool:
    try:
        read_image(record['img_path'], record.get('orientation', 1))
    except InputError:
        return False
    return True


def _draw(dataset: Any, count: int, *conditions: Callable[[dict], object]) -> list[int]:
    """Return the first indices, in a fixed random order, of images that meet the conditions."""
    order = np.random.default_rng(0).permutation(len(dataset)).tolist()
    usable = (x for x in order if all(meets(dataset.get_data_info(x)) for meets in conditions))
    return list(itertools.islice(usable, count))


def hold_out(training: dict, validation: dict | None) -> HeldOut:
    """Take images from the validation set or, if that has no words, from the training set."""
    if validation:
        dataset = DATASETS.build(dict(validation, pipeline=[]))
        if with_words := _draw(dataset, 1, _word_count, _is_readable):
            # Images without words count too, since they show false hits.
            indices = sorted({*_draw(dataset, MAX_IMAGES, _is_readable), *with_words})
            return HeldOut(list(map(dataset.get_data_info, indices)), 'validation', None)
    dataset = DATASETS.build(training)
    usable = len(_draw(dataset, round(MAX_IMAGES / SHARE), _word_count))
    count = usable if usable < MIN_TO_SPLIT else round(SHARE * usable)
    taken = _draw(dataset, count, _word_count, _is_readable)
    if not taken:
        raise InputError(f'{dataset.ann_file} has no readable image with a word to learn.')
    records = list(map(dataset.get_data_info, taken))
    if usable < MIN_TO_SPLIT:
        return HeldOut(records, 'training', None)
    return HeldOut(records, 'held-out', sorted(set(range(len(dataset))) - set(taken)))


def scorers(
    predictor: Predictor, decoders: Sequence[Decoder], records: Sequence[dict[str, Any]]
) -> list[Scorer]:
    """Run the network once on each image, and return a scorer for each way of decoding."""
    samples: list[list[Sample]] = [[] for _ in decoders]
    for record in records:
        image = read_image(record['img_path'], record.get('orientation', 1))
        looks, words = predictor.looks(image), record.get('instances', [])
        truth = [x['polygon'] for x in words], [x.get('ignore', False) for x in words]
        for own, decoder in zip(samples, decoders, strict=True):
            found = text_of_looks(looks, decoder, image)
            own.append(Sample(*truth, found.polygons, found.scores))
    return list(map(Scorer, samples))


def marks_words(start: Scorer, score_thr: float) -> bool:
    """Tell whether the labels cut text as the starting model does, not into lines or letters."""
    errors = start.errors(score_thr)
    return errors['splits'] <= 0.15 * start.word_count and errors['merges'] <= start.word_count / 2
