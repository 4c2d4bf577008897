"""Renders labelled text images. Nothing here loads torch.

Coordinates are pixels with y down, and a pixel's centre is at a half. Every random choice comes
from the one ``random.Random`` that ``generator`` seeds for an image.
"""
