"""Equations 6 to 8 of the paper."""

import numpy as np

from .components import Components


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)  # unlike exp, it never overflows


def border_augmentation(text: np.ndarray, border: np.ndarray | None) -> np.ndarray:
    """Equation 6 on logits: the result is above 0 where there is text and no border."""
    return text if border is None else np.minimum(text, -border)


def polygon_scores(components: Components, text_logits: np.ndarray) -> np.ndarray:
    """Equation 7: the mean text probability over each component."""
    return components.mean(sigmoid(text_logits.astype(np.float32)))


def component_offset(components: Components, offsets: np.ndarray, index: int) -> float:
    """Equation 8: the median offset over a component."""
    return components.median(offsets, index)
