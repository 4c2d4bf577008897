"""A small network of plain arrays."""

from collections.abc import Mapping

import numpy as np

from .equations import sigmoid


def chances(arrays: Mapping[str, np.ndarray], features: np.ndarray) -> np.ndarray:
    """Run the layers ``weight0``, ``bias0``, ``weight1`` and so on, with a ReLU between them."""
    x = features
    for layer in range(len(arrays) // 2):
        weight, bias = arrays[f'weight{layer}'], arrays[f'bias{layer}']
        # Not a matrix product, which would wake BLAS's threads beside the network's.
        x = np.einsum('ni,oi->no', np.maximum(x, 0) if layer else x, weight) + bias
    return sigmoid(x.squeeze(1))
