"""Loops, hooks, optimisation and checkpoints."""

from .. import compat
