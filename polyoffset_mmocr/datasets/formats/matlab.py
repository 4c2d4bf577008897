"""Reads MATLAB files, which Total-Text and SynthText use."""

from typing import Any

from .files import LabelFile


def load_variables(file: LabelFile, names: list[str]) -> dict[str, Any]:
    """Return those of the named variables that the file has."""
    from scipy.io import loadmat  # Slow to import, and most formats do without it.

    with file.open() as stream:
        try:
            variables = loadmat(stream, variable_names=names)
        except Exception as error:  # A damaged file raises any of a dozen types.
            raise file.error(f'not a readable MATLAB file ({error})') from error
    return {name: variables[name] for name in names if name in variables}
