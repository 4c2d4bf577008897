"""Writes results. It replaces only what it wrote itself, from the same image, and unedited."""

import itertools
import json
import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...files.atomic import write_whole
from ...files.inputs import ImageFile
from ...files.results import LABELME, checksum, is_unedited, read_result, signed
from ...inference.stream import Detection
from .outputs import NAMES, labelme_files, result_record, side_files

OUTPUT_KINDS = (*NAMES, 'labelme')
_LISTED = 5


class Writer:
    """Writes an image's JSON and the chosen kinds under one folder, from any thread.

    The JSON lists the files beside it with their checksums, and has a checksum of its own.
    """

    def __init__(self, out: str | os.PathLike, kinds: Collection[str]) -> None:
        if unknown := set(kinds) - set(OUTPUT_KINDS):
            choices = ', '.join(OUTPUT_KINDS)
            raise InputError(f'Unknown outputs {sorted(unknown)}. Choose from: {choices}.')
        self.out, self.kinds = Path(os.path.abspath(os.path.expanduser(out))), kinds

    def prepare(self, sources: Sequence[ImageFile]) -> None:
        """Refuse the whole run if any result would take the place of something else."""
        clashes = list(self._clashes(sources))
        if clashes:
            more = [f'and {len(clashes) - _LISTED} more'] if len(clashes) > _LISTED else []
            listing = '\n  '.join([*clashes[:_LISTED], *more])
            raise InputError(
                f'Nothing was written, since these files would be lost:\n  {listing}\n'
                'Choose another folder for the results, or move them away.'
            )

    def write(self, source: ImageFile, found: Detection) -> None:
        path = self._json(source)
        folder, record = path.parent, result_record(source, found)
        files = side_files(path.stem, found, self.kinds)
        listed = {name: checksum(data) for name, data in files.items()}
        earlier = read_result(path) or {'files': {}}
        if 'files' not in earlier:
            self._set_aside(path)
        elif all(earlier.get(key) == value for key, value in record.items()):
            listed = earlier['files'] | listed  # they show the same words, so they stay
        else:
            for name, own in _present(folder, earlier).items():
                if own:
                    (folder / name).unlink()
        # The list comes first, so that a killed run leaves no file that is not on it.
        for name in files:
            (folder / name).unlink(missing_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps(signed({**record, 'files': listed})).encode())
        if 'crops' in self.kinds:
            (folder / NAMES['crops'].format(path.stem)).mkdir(exist_ok=True)
        for name, data in files.items():
            write_whole(folder / name, data)
        if 'labelme' in self.kinds:
            self._write_labelme(source, found)

    def _json(self, source: ImageFile) -> Path:
        return self.out / f'{source.name}.json'

    def _targets(self, path: Path) -> list[Path]:
        """Return the files and folders that this run writes beside a result."""
        return [path.with_name(NAMES[x].format(path.stem)) for x in self.kinds if x in NAMES]

    def _clashes(self, sources: Sequence[ImageFile]) -> Iterator[str]:
        inputs, planned = {os.path.realpath(source.path) for source in sources}, set()
        for source in sources:
            path = self._json(source)
            earlier, targets = read_result(path), self._targets(path)
            for target in targets:
                if str(target).casefold() in planned:
                    yield f'{target} would be written for two images'
                planned.add(str(target).casefold())
            if earlier is None and os.path.lexists(path):
                yield f'{path} is no result of this command, or has been edited'
            elif earlier is not None and not _is_of(earlier, source):
                yield f'{path} is the result of another image, {earlier["source"]}'
            elif earlier is not None and 'checksum' in earlier and not is_unedited(earlier):
                yield f'{path} has been edited'
            elif earlier is None or 'files' in earlier:
                own = _present(path.parent, earlier or {'files': {}})
                for file in itertools.chain.from_iterable(map(_files_at, targets)):
                    if os.path.realpath(file) in inputs:
                        yield f'{file} is an input'
                    elif not own.get(file.relative_to(path.parent).as_posix()):
                        yield f'{file} is no result of this command, or has been edited'

    def _set_aside(self, path: Path) -> None:
        """Keep a result of format version 1, which cannot tell whether it has been edited."""
        others = (path.with_name(pattern.format(path.stem)) for pattern in NAMES.values())
        targets = self._targets(path)
        earlier = [path, *(x for x in others if x.exists() and (x in targets or x.is_dir()))]
        for number in itertools.count(1):
            folder = path.with_name(f'.earlier{number}')
            if not any(os.path.lexists(folder / file.name) for file in earlier):
                break
        folder.mkdir(exist_ok=True)
        for file in reversed(earlier):
            file.rename(folder / file.name)

    def _write_labelme(self, source: ImageFile, found: Detection) -> None:
        path = self.out / LABELME / f'{source.name}.json'
        (image, pixels), (_, labels) = labelme_files(path.stem, source, found).items()
        earlier = _read_labelme(path)
        if path.exists() and not is_unedited(earlier):
            raise InputError(f'{path} has been edited, so it was kept. Delete it to get a new one.')
        copy = path.with_name(image)
        if copy.exists() and earlier.get('imageChecksum', checksum(pixels)) != checksum(
            copy.read_bytes()
        ):
            raise InputError(f'{copy} is no copy that this command made, so it was kept.')
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(copy, pixels)
        write_whole(path, labels)


def _is_of(record: dict[str, Any], source: ImageFile) -> bool:
    is_same = os.path.realpath(str(record['source'])) == os.path.realpath(source.path)
    return is_same and record.get('frame', 0) == source.page


def _files_at(target: Path) -> list[Path]:
    """Return the file, or the numbered crops in the folder."""
    if target.is_dir():
        return sorted(target.glob('[0-9][0-9][0-9][0-9]*.png'))
    return [target] if os.path.lexists(target) else []


def _present(folder: Path, record: dict[str, Any]) -> dict[str, bool]:
    """Return the files on a result's list that exist, and whether each is as it was written."""
    files = {name: folder / name for name in record['files'] if '..' not in Path(name).parts}
    return {
        name: checksum(file.read_bytes()) == record['files'][name]
        for name, file in files.items()
        if file.is_relative_to(folder) and file.is_file()
    }


def _read_labelme(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}
