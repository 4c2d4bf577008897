"""Label formats, one in each file. Importing this loads no torch."""

from .label_set import LabelSet, read_labels
from .recognise import FORMATS
