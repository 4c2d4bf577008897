"""Reads the text in files and folders, and writes it."""

import os
from collections.abc import Collection
from typing import Any

from ..files.inputs import Inputs
from ..inference.reader import Reader
from .detect import Summary, plan_results, write_detections


def read(
    inputs: Inputs,
    out: str | os.PathLike,
    outputs: Collection[str] = (),
    rec: str | None = None,
    rec_weights: str | None = None,
    progress: bool = True,
    **model_options: Any,
) -> Summary:
    """Write ``out/<stem>.txt``, and ``detect``'s JSON with ``texts``, for every image.

    ``rec`` names an MMOCR recogniser or its config, in place of RapidOCR's.
    """
    sources, writer = plan_results(inputs, out, ['text', *outputs])
    recogniser = None
    if rec or rec_weights:
        from .recogniser import MMOCRRecogniser

        recogniser = MMOCRRecogniser(rec, rec_weights, model_options.get('device'))
    return write_detections(
        Reader(recogniser=recogniser, **model_options), sources, writer, progress
    )
