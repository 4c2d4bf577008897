"""What the formats with a word on each line share."""

from collections.abc import Callable, Iterator

from .files import LabelFile
from .records import Instance, Label, marked

NUMBER = r'[ \t]*[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?[ \t]*'


def dont_care(text: str) -> str:
    """Tell ``###``, also with the quotes and empty columns that a spreadsheet adds."""
    return marked([text.strip('",; \t')])


def read_lines(file: LabelFile, parse: Callable[[str], Instance]) -> Iterator[Label]:
    """Read a file that is named after its image and has one word on each line."""
    instances = []
    for number, line in file.lines():
        if line.strip(',; \t'):  # A spreadsheet writes an empty row as its separators.
            with file.reading(number):
                instances.append(parse(line))
    yield Label(file.image_stem, instances)
