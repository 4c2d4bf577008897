"""Finds the text in files and folders, and writes the results."""

import errno
import os
import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from tqdm import tqdm

from ...errors import InputError
from ...files.inputs import ImageFile, Inputs, find_images
from ...inference.predictor import Predictor
from ...inference.stream import Detection, detect_each
from .writer import Writer


@dataclass
class Summary:
    """How many images were finished, the words in them, and a message for each of the others."""

    images: int = 0
    words: int = 0
    failures: list[str] = field(default_factory=list)


def detect(
    inputs: Inputs,
    out: str | os.PathLike,
    outputs: Collection[str] = ('pictures',),
    tile: int | None = None,
    progress: bool = True,
    **model_options: Any,
) -> Summary:
    """Write ``out/<stem>.json`` and the chosen ``outputs`` for every image in ``inputs``.

    With ``tile``, images keep their size and go through in tiles of at most that side.
    ``model_options`` are those of ``Predictor``.
    """
    sources, writer = plan_results(inputs, out, outputs)
    return write_detections(Predictor(tile=tile, **model_options), sources, writer, progress)


def plan_results(
    inputs: Inputs, out: str | os.PathLike, outputs: Collection[str]
) -> tuple[list[ImageFile], Writer]:
    """List the images, and check that their results would replace nothing else."""
    sources = find_images(inputs)
    writer = Writer(out, outputs)
    writer.prepare(sources)
    return sources, writer


def write_detections(
    predictor: Predictor, sources: list[ImageFile], writer: Writer, progress: bool = True
) -> Summary:
    """Run a loaded model over the sources. One that fails is named at once, and skipped."""

    def finish(index: int, found: Detection) -> int:
        try:
            writer.write(sources[index], found)
        except OSError as error:
            if error.errno == errno.ENOSPC:  # every later image would fail too
                raise
            raise InputError(f'{sources[index].path}: {error}') from error
        return len(found.text.polygons)

    summary = Summary()
    results = detect_each(predictor.find_text, sources, finish)
    for result in tqdm(
        results, total=len(sources), unit='image', disable=None if progress else True
    ):
        if isinstance(result, InputError):
            summary.failures.append(str(result))
            tqdm.write(f'skipped: {result}', sys.stderr)
        else:
            summary.images += 1
            summary.words += result
    return summary
