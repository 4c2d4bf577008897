"""Lists the files under a folder."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path


def is_clutter(name: str) -> bool:
    return name.startswith('.') or name in ('__MACOSX', 'lost+found', 'System Volume Information')


def walk(folder: str, strict: bool = True) -> Iterator[str]:
    """Yield the files under a folder in a fixed order, through links but never twice.

    If ``strict``, a folder that cannot be listed is an error.
    """
    for parent, names in _listings(folder, strict):
        yield from (os.path.join(parent, name) for name in sorted(names) if not is_clutter(name))


def matches(pattern: str) -> Iterator[str]:
    """Yield what a glob matches. Unlike ``glob``'s own, its ``**`` enters no folder twice."""
    parts = Path(pattern).parts
    if '**' not in parts:
        yield from glob.glob(pattern)
        return
    index = parts.index('**')
    for root in glob.glob(str(Path(*parts[:index]))):
        for parent, _ in _listings(root, strict=False) if parts[index + 1 :] else [(root, [])]:
            yield from matches(os.path.join(glob.escape(parent), *parts[index + 1 :]))


def _listings(folder: str, strict: bool) -> Iterator[tuple[str, list[str]]]:
    def fail(error: OSError) -> None:
        if strict:
            raise error

    seen = set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        real = os.path.realpath(parent)
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        yield parent, names
