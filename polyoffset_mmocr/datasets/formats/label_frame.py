"""Decides whether a label fits an image as stored, or as its EXIF orientation turns it."""

from ...geometry.orientation import oriented_size
from .records import Label

Size = tuple[int, int]


def _overflows(label: Label, size: Size) -> bool:
    limits = [1.05 * side + 2 for side in size]
    return any(w['bbox'][2] > limits[0] or w['bbox'][3] > limits[1] for w in label.instances)


def label_orientation(label: Label, stored: Size, exif: int, frame: str) -> int | None:
    """Return the orientation that gives the labelled pixels, or None where nothing tells.

    A stated size that fits one frame only outranks the format's rule, since other programs write
    the annotation tools' formats too.
    """
    if label.orientation or exif == 1:
        return label.orientation or 1
    turned = oriented_size(stored, exif)
    if frame == 'browser' or label.size == turned != stored:
        return exif
    if frame == 'stored' or label.size == stored != turned:
        return None if _overflows(label, stored) and not _overflows(label, turned) else 1
    return exif if frame == 'viewer' or not label.instances else None
