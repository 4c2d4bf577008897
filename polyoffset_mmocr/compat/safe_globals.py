"""Lets ``torch.load`` open MMEngine's checkpoints with ``weights_only`` left on."""

import pickle
from typing import Any

import numpy as np

STATISTICS = ('min', 'max', 'mean', 'current')


def _history_statistic(owner: Any, name: str) -> Any:
    """Stand in for ``getattr``, by which pickle stores the methods of ``HistoryBuffer``."""
    from mmengine.logging import HistoryBuffer

    if owner is not HistoryBuffer or name not in STATISTICS:
        raise pickle.UnpicklingError(f'The checkpoint asks for the attribute {name!r}: refused.')
    return getattr(owner, name)


def install() -> None:
    import torch
    from mmengine.logging import HistoryBuffer

    array_builders = {
        '_reconstruct': np.zeros(0).__reduce__()[0],
        'scalar': np.float64(0).__reduce__()[0],
    }
    torch.serialization.add_safe_globals(
        [
            HistoryBuffer,
            np.ndarray,
            np.dtype,
            *{type(np.dtype(code)) for code in '?' + np.typecodes['AllInteger'] + 'efd'},
            (_history_statistic, 'builtins.getattr'),
            # A checkpoint names them as the NumPy that wrote it did.
            *[
                (builder, f'numpy.{core}.multiarray.{name}')
                for name, builder in array_builders.items()
                for core in ('core', '_core')
            ],
        ]
    )
