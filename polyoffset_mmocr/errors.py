"""The error that the command line reports without a traceback."""

import importlib
from typing import Any


class InputError(ValueError):
    """Something that the user supplied is wrong, and the message says what and where."""


def needed(package: str) -> Any:
    """Import an optional package, or say how to get it."""
    try:
        return importlib.import_module(package)
    except ImportError as error:
        raise InputError(f'This needs one more package. Run: pip install {package}') from error
