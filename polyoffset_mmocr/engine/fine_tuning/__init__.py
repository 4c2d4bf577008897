"""Fine-tuning that ends with the best model on held-out images, which may be its start."""

from .runner import FineTuneRunner
