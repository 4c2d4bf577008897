"""The registered parts of the detector."""

from .. import compat
