"""Writes files so that an interrupted run leaves no half of one."""

import contextlib
import os
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

PARTIAL_FILES = '.polyoffset-*.part'


def write_whole(path: str | os.PathLike, data: bytes, sync: bool = False) -> None:
    """Replace a file in one step. With ``sync``, it also survives a power cut."""
    folder, name = os.path.split(path)
    partial = os.path.join(folder, PARTIAL_FILES.replace('*', str(zlib.crc32(os.fsencode(name)))))
    try:
        with open(partial, 'wb') as file:
            file.write(data)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        os.replace(partial, path)
    except BaseException:
        Path(partial).unlink(missing_ok=True)
        raise


@contextlib.contextmanager
def hidden_folder(out: Path) -> Iterator[Path]:
    """Yield a scratch folder inside ``out``, since a rename is atomic on one disk only."""
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix='.polyoffset-') as folder:
        yield Path(folder)


@contextlib.contextmanager
def staged(out: Path) -> Iterator[Path]:
    """Yield a hidden folder, whose contents move into ``out`` if the block finishes."""
    with hidden_folder(out) as stage:
        yield stage
        for path in sorted(stage.iterdir(), key=Path.is_file):  # labels after their images
            path.replace(out / path.name)
