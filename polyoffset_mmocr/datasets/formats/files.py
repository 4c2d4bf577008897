"""The files of a data set, in a folder or a zip, and the split that their names suggest."""

import json
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree

from ...errors import InputError
from ...files.folders import is_clutter, walk

SPLITS = ('train', 'val', 'test')
_SPLIT_WORDS = {
    **dict.fromkeys(['train', 'training'], 'train'),
    **dict.fromkeys(['val', 'valid', 'validation'], 'val'),
    **dict.fromkeys(['test', 'testing'], 'test'),
}
_HEAD_BYTES = 4096
_LABEL_SUFFIXES = ('.txt', '.csv', '.json', '.mat', '.xml')


def split_of(name: str) -> str | None:
    """Return the split that the innermost part of a path names, as in ``ch4_test_images``."""
    for word in reversed(re.findall('[A-Z]?[a-z]+|[A-Z]+(?![a-z])', name)):
        if word.lower() in _SPLIT_WORDS:
            return _SPLIT_WORDS[word.lower()]
    return None


@dataclass
class LabelFile:
    """A file that may hold labels. ``path`` runs through the zip for a member of one."""

    path: Path
    member: tuple[zipfile.ZipFile, str] | None = None

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def image_stem(self) -> str:
        """The name of the image that a file such as ``gt_img_1.txt`` is named after."""
        return re.sub('^(poly_)?gt_', '', self.path.stem, flags=re.IGNORECASE)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if self.member is None:
            with self.path.open('rb') as stream:
                yield stream
            return
        try:
            with self.member[0].open(self.member[1]) as stream:
                yield stream
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError) as error:
            raise self.error(f'cannot be unpacked ({error})') from error

    def head(self) -> str:
        """Return the start of the file, enough to tell its format."""
        with self.open() as stream:
            return stream.read(_HEAD_BYTES).decode('utf-8-sig', 'replace').lstrip()

    def first_line(self) -> str:
        return next(iter(self.head().splitlines()), '').strip()

    def has_key(self, key: str) -> bool:
        """Tell whether JSON has this key anywhere, without parsing it."""
        pattern = re.compile(rf'"{key}"\s*:'.encode())
        with self.open() as stream:
            start = stream.read(_HEAD_BYTES)
            return bool(pattern.search(start) or pattern.search(start + stream.read()))

    def text(self) -> str:
        """Return the text, with every line ending as a newline."""
        with self.open() as stream:
            data = stream.read()
        try:
            return data.decode('utf-8-sig').replace('\r\n', '\n').replace('\r', '\n')
        except UnicodeDecodeError as error:
            line = data.count(b'\n', 0, error.start) + 1
            raise self.error('not UTF-8 text; save the file as UTF-8', line) from error

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield the number and the text of each line that is not blank."""
        for number, line in enumerate(self.text().split('\n'), 1):
            # Joining files leaves their byte-order marks at the start of lines.
            if line := line.lstrip('\ufeff').strip():
                yield number, line

    def json(self) -> Any:
        try:
            return json.loads(self.text())
        except RecursionError as error:
            raise self.error('not valid JSON (nested too deeply)') from error
        except json.JSONDecodeError as error:
            cause = f'not valid JSON ({error.msg}, column {error.colno})'
            raise self.error(cause, error.lineno) from error

    def xml(self) -> ElementTree.Element:
        try:
            return ElementTree.fromstring(self.text().lstrip())
        except ElementTree.ParseError as error:
            raise self.error(f'not valid XML ({error})') from error

    def error(self, cause: object, place: int | str | None = None) -> InputError:
        """Return an error that names this file, and a line or other place in it."""
        place = f'line {place}' if isinstance(place, int) else place
        return InputError(f'{self.path}, {place}: {cause}' if place else f'{self.path}: {cause}')

    @contextmanager
    def reading(self, place: int | str | None = None) -> Iterator[None]:
        """Report a value of the wrong shape or type as an error at this place in the file."""
        try:
            yield
        except InputError:
            raise
        except KeyError as error:
            raise self.error(f'{error} is missing', place) from error
        except (TypeError, AttributeError, IndexError, OverflowError) as error:
            raise self.error(f'not laid out as the format requires ({error})', place) from error
        except ValueError as error:
            raise self.error(error, place) from error


class LabelSource:
    """A folder, a zip or one label file."""

    def __init__(self, path: str | os.PathLike) -> None:
        self.path = Path(os.path.abspath(os.path.expanduser(path)))
        if not self.path.exists():
            raise InputError(f'{self.path} does not exist.')
        self.folder = self.path if self.path.is_dir() else self.path.parent
        self.is_zip = self.path.is_file() and self.path.suffix.lower() == '.zip'

    def files(self) -> list[LabelFile]:
        """Return the files whose extension is that of some label format."""
        if self.path.is_dir():
            paths = walk(str(self.path))
            return [LabelFile(Path(p)) for p in paths if p.lower().endswith(_LABEL_SUFFIXES)]
        if not self.is_zip:
            return [LabelFile(self.path)]
        try:
            archive = zipfile.ZipFile(self.path)
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise InputError(f'{self.path}: not a readable zip file ({error})') from error
        # Some Windows programs put backslashes in a zip's names.
        paths_of = {name: name.replace('\\', '/').lstrip('/') for name in archive.namelist()}
        return [
            LabelFile(self.path / path, (archive, name))
            for name, path in sorted(paths_of.items())
            if name.lower().endswith(_LABEL_SUFFIXES)
            and not any(is_clutter(part) for part in Path(path).parts)
        ]
