"""Takes the true words from an image's entry in MMOCR's labels."""

from typing import Any

from .protocols import Protocol


def true_words(record: dict[str, Any], protocol: Protocol) -> tuple[list[Any], list[bool]]:
    """Return the polygons, and which are don't-care.

    On Total-Text, DetEval goes by a word's orientation tag and IoU by its transcription.
    """
    words = record['instances']
    ignored = [
        word['orientation_tag'] == '#'
        if protocol.is_deteval and 'orientation_tag' in word
        else bool(word['ignore'])
        for word in words
    ]
    return [word['polygon'] for word in words], ignored
