"""Lists the files under a folder."""

import os
from collections.abc import Iterator


def is_clutter(name: str) -> bool:
    return name.startswith('.') or name in ('__MACOSX', 'lost+found', 'System Volume Information')


def walk(folder: str, strict: bool = True) -> Iterator[str]:
    """Yield the files under a folder in a fixed order, through links but never twice.

    If ``strict``, a folder that cannot be listed is an error.
    """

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
        yield from (os.path.join(parent, name) for name in sorted(names) if not is_clutter(name))
