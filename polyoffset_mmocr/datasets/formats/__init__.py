"""Label formats, one in each file. Importing this loads no torch."""

from .source import FORMATS, LabelSet, read_labels
