"""Label formats, one in each file. Importing this loads no torch."""

from .recognise import FORMATS
from .source import LabelSet, read_labels
