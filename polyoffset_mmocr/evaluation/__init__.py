"""Scoring protocols, metrics and submission files. Importing it loads no torch."""

from .overlaps import Sample
from .scorer import Score, Scorer

__all__ = ['Sample', 'Score', 'Scorer']
