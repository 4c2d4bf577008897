"""Restores ``pkgutil.find_loader``, which Python 3.14 removed and MMEngine and mmcv still call."""

import importlib.util
import pkgutil
from importlib.abc import Loader


def _find_loader(name: str) -> Loader | None:
    spec = importlib.util.find_spec(name)
    return spec.loader if spec else None


def install() -> None:
    vars(pkgutil)['find_loader'] = _find_loader
