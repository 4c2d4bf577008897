"""Loops, hooks, optimisation and checkpoints."""

from .batches import GrowingBatchSampler
from .checkpoints import AtomicCheckpointHook
from .ema import WarmupEMA
from .loop import BudgetTrainLoop
from .optim import BackboneRateConstructor, GuardedOptimWrapper
from .schedule import WarmupCosineLR
from .start import StartingWeightsHook
from .validation import ValidationLoop
