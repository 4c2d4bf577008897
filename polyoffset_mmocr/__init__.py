"""Scene text detection with polygon offsetting and border augmentation, for MMOCR.

Importing it loads no torch. Its parts join OpenMMLab's registries once those are imported.
"""

import importlib
from typing import TYPE_CHECKING, Any

from . import compat
from .errors import InputError
from .paths import pretrained

if TYPE_CHECKING:
    from .apis.inferencer import PolyOffsetInferencer
    from .apis.ocr_inferencer import PolyOffsetOCRInferencer
    from .files.inputs import find_images
    from .inference.predictor import Predictor
    from .inference.reader import Reader

__all__ = [
    'InputError',
    'PolyOffsetInferencer',
    'PolyOffsetOCRInferencer',
    'Predictor',
    'Reader',
    'find_images',
    'pretrained',
]
# Imported on first use: some load NumPy and OpenCV, and the inferencers MMOCR.
_LAZY = {
    'Reader': '.inference.reader',
    'find_images': '.files.inputs',
    'PolyOffsetOCRInferencer': '.apis.ocr_inferencer',
    'Predictor': '.inference.predictor',
    'PolyOffsetInferencer': '.apis.inferencer',
}

compat.install()


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
    return getattr(importlib.import_module(_LAZY[name], __name__), name)
