"""Scoring protocols, metrics and submission files. Importing it loads no torch."""
