"""What the formats with a word on each line share."""

import contextlib
import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .files import LabelFile
from .records import Instance, Label, marked, number

NUMBER = r'[ \t]*[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?[ \t]*'
_IS_NUMBER = re.compile(NUMBER).fullmatch
_FIRST_SEPARATOR = re.compile(r'[^,;\s]*(?: *([,;\t])|( ))')


@dataclass
class TextLine:
    """The fields of a line, of which the first ``count`` are numbers."""

    fields: list[str]
    separator: str
    count: int

    @classmethod
    def of(cls, line: str) -> 'TextLine':
        match = _FIRST_SEPARATOR.match(line)
        separator = match[1] or match[2] if match else ','
        fields = line.split(None if separator == ' ' else separator)
        # A number in quotes is text, unless a spreadsheet has quoted every field.
        if line.startswith('"'):
            with contextlib.suppress(csv.Error):
                fields = next(csv.reader([line], delimiter=separator))
        count = next((i for i, field in enumerate(fields) if not _IS_NUMBER(field)), len(fields))
        return cls(fields, separator, count)

    def numbers(self, count: int) -> list[float]:
        return list(map(number, self.fields[:count]))

    def text(self, start: int) -> str:
        """Return the line from this field on, or nothing where only empty columns are left."""
        text = self.separator.join(self.fields[start:]).strip()
        return text if text.strip(f'{self.separator} ') or text == self.separator else ''


def dont_care(text: str) -> str:
    """Tell ``###``, also with the quotes and empty columns that a spreadsheet adds."""
    return marked([text.strip('",; \t')])


def filled_lines(file: LabelFile) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines but for empty rows, which a spreadsheet writes as separators."""
    return ((position, line) for position, line in file.lines() if line.strip(',; \t'))


def read_lines(file: LabelFile, parse: Callable[[str], Instance]) -> Iterator[Label]:
    """Read a file that is named after its image and has one word on each line."""
    instances = []
    for position, line in filled_lines(file):
        with file.reading(position):
            instances.append(parse(line))
    yield Label(file.image_stem, instances)
