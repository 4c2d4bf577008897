"""Remembers what a command wrote in a folder, so that it replaces nothing else."""

import contextlib
import hashlib
import itertools
import json
import os
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import InputError
from .atomic import hidden_folder, write_whole

LEDGER = '.polyoffset-written.json'


def file_digest(path: str | os.PathLike) -> str:
    """Return a file's SHA-256, or nothing where there is no file."""
    if not os.path.isfile(path):
        return ''
    digest = hashlib.sha256()
    with open(path, 'rb') as stream:
        for block in iter(partial(stream.read, 1 << 20), b''):
            digest.update(block)
    return digest.hexdigest()


def _set_aside(path: Path) -> Path:
    names = (path.with_name(f'{path.name}.old{n or ""}') for n in itertools.count())
    return path.rename(next(name for name in names if not os.path.lexists(name)))


class Ledger:
    """The digest and the origin of each file that was written under ``out``.

    Args:
        command: The command, with any options that choose another part of the same inputs.
        inputs: The paths that it reads. They stay the same inputs when moved along with ``out``.
    """

    def __init__(self, out: str | Path, command: str, inputs: Iterable[str | os.PathLike]) -> None:
        self.out = Path(os.path.abspath(os.path.expanduser(out)))
        paths = [os.path.realpath(os.path.expanduser(path)) for path in inputs]
        self._origin = dict(command=command, inputs=paths, relative=list(map(self._near, paths)))
        self._files: dict[str, dict[str, Any]] = {}
        # Without a readable ledger no file is ours, which loses nothing.
        with contextlib.suppress(
            FileNotFoundError, ValueError, AttributeError, TypeError, KeyError
        ):
            self._files = {
                name: {d: {key: o[key] for key in self._origin} for d, o in versions.items()}
                for name, versions in json.loads((self.out / LEDGER).read_bytes()).items()
                if not Path(name).anchor and '..' not in Path(name).parts
            }

    def _near(self, path: str) -> str:
        try:
            return Path(os.path.relpath(path, os.path.realpath(self.out))).as_posix()
        except ValueError:  # It is on another Windows drive.
            return path

    def _origin_of(self, name: str) -> dict[str, Any] | None:
        return self._files[name].get(file_digest(self.out / name)) if self.knows(name) else None

    def knows(self, name: str) -> bool:
        return name in self._files

    def is_unedited(self, name: str) -> bool:
        return self._origin_of(name) is not None

    def owns(self, name: str) -> bool:
        """Tell whether this command wrote the file as it is now, and from these inputs."""
        # Asking this first spares reading every other command's files.
        is_mine = any(map(self._is_mine, self._files.get(name, {}).values()))
        return is_mine and self._is_mine(self._origin_of(name))

    def _is_mine(self, origin: dict[str, Any] | None) -> bool:
        if not origin or origin['command'] != self._origin['command']:
            return False
        if origin['inputs'] == self._origin['inputs']:
            return True
        # A copy of `out` alone may have other data at the same distance.
        moved = not all(map(os.path.exists, origin['inputs']))
        return moved and origin['relative'] == self._origin['relative']

    def history(self, name: str) -> str:
        """Say where a file that is not owned has come from."""
        if origin := self._origin_of(name):
            return f'was written from {" and ".join(origin["inputs"])} by {origin["command"]}'
        return (
            'has been edited' if self.knows(name) else 'is not on record as written by polyoffset'
        )

    def refusal(self, name: str) -> InputError:
        return InputError(
            f'{self.out / name} {self.history(name)}, so nothing was written. '
            'Choose another --out, or delete that file.'
        )

    def write(self, files: Mapping[str, bytes], set_aside: bool = False) -> dict[str, str]:
        """Put these files in place of all that are owned.

        Any other file in the way stops it before it changes anything or, with ``set_aside``, is
        renamed. The new names are returned.
        """
        with hidden_folder(self.out) as stage:
            for name, data in files.items():
                (stage / name).parent.mkdir(parents=True, exist_ok=True)
                (stage / name).write_bytes(data)
            return self.commit(stage, aside=files if set_aside else ())

    def commit(
        self,
        stage: Path,
        also: Collection[str] = (),
        aside: Collection[str] = (),
        keep: Collection[Path] = (),
    ) -> dict[str, str]:
        """Move the staged files into ``out`` in place of all that are owned, or refuse first.

        Args:
            also: Files that count as owned.
            aside: Files to rename, unless they are written again just as they are. Their new names
                are returned.
            keep: Files that others depend on, which are not removed even if they are owned.
        """
        names = [path.relative_to(stage).as_posix() for path in stage.rglob('*') if path.is_file()]
        new = {name: file_digest(stage / name) for name in names}
        old = {*also, *filter(self.owns, self._files)}
        in_the_way = [
            name
            for name in sorted({*new, *aside} - old)
            if os.path.lexists(self.out / name) and file_digest(self.out / name) != new.get(name)
        ]
        if foreign := [name for name in in_the_way if name not in aside]:
            raise self.refusal(foreign[0])
        # Until the last file has moved, both versions are on record: a killed run can be repeated.
        for name, digest in new.items():
            self._files.setdefault(name, {})[digest] = self._origin
        self._save()
        renamed = {name: _set_aside(self.out / name).name for name in in_the_way}
        for name in {*old, *renamed} - set(new):
            if self.out / name not in keep:
                (self.out / name).unlink(missing_ok=True)
                self._files.pop(name, None)
        for name in sorted(new, key=lambda name: '/' not in name):  # labels after their images
            (self.out / name).parent.mkdir(parents=True, exist_ok=True)
            (stage / name).replace(self.out / name)
            self._files[name] = {new[name]: self._origin}
        self._save()
        return renamed

    def _save(self) -> None:
        write_whole(self.out / LEDGER, json.dumps(self._files, indent=1).encode())
