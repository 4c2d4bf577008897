"""Scene text detection with polygon offsetting and border augmentation, for MMOCR."""

import sys
from typing import Any

from .paths import pretrained

__all__ = ['PolyOffsetInferencer', 'pretrained']

if 'polyoffset_cli' not in sys.modules:
    from . import plugin


def __getattr__(name: str) -> Any:
    if name == 'PolyOffsetInferencer':
        from .apis.inferencer import PolyOffsetInferencer

        return PolyOffsetInferencer
    raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
