"""A stand-in for ``mmcv._ext``, which MMDetection and MMOCR import and mmcv-lite lacks."""

import importlib.machinery
import importlib.util
import sys
import types
from collections.abc import Callable
from typing import Any, NoReturn

from .contour_expand import contour_expand

NAME = 'mmcv._ext'


def _missing_op(name: str) -> Callable[..., NoReturn]:
    if name.startswith('__'):
        raise AttributeError(name)

    def op(*args: Any, **kwargs: Any) -> NoReturn:
        raise RuntimeError(
            f'The compiled op {name!r} is not part of mmcv-lite. This model needs an environment '
            'with the full mmcv.'
        )

    return op


def install() -> None:
    if importlib.util.find_spec('mmcv') is None:
        raise ImportError(
            'polyoffset-mmocr needs mmcv. Run: pip install mmcv-lite==2.0.1 openmim '
            'opendatalab==0.0.9 "setuptools>=80,<81" (the same as installing with [lite])'
        )
    if importlib.util.find_spec(NAME) is None:
        module = types.ModuleType(NAME)
        module.__spec__ = importlib.machinery.ModuleSpec(NAME, None)
        vars(module).update(__getattr__=_missing_op, contour_expand=contour_expand)
        sys.modules[NAME] = module
