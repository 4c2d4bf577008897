"""Gives this package's repairs to loader workers started by ``spawn``.

Such a worker does not replay ``custom_imports``: it imports only what its pickled data set names.
So the pickle names a function of this module before the data set's class.
"""

import sys
from typing import Any

from .mmcv_ext import NAME


def _blank(cls: type) -> Any:
    return object.__new__(cls)


def _reduce(self: Any) -> tuple:
    return _blank, (type(self),), getattr(self, '__getstate__', lambda: vars(self))()


def install() -> None:
    from mmengine import dataset

    if NAME not in sys.modules or sys.modules[NAME].__spec__.loader is not None:  # type: ignore[union-attr]
        return  # with compiled mmcv, workers start as they are
    for name in ('BaseDataset', 'ConcatDataset', 'RepeatDataset', 'ClassBalancedDataset'):
        getattr(dataset, name).__reduce__ = _reduce
