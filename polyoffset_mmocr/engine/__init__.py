"""Loops, hooks, optimisation and checkpoints."""

from .anchoring import AnchorHook
from .batches import GrowingBatchSampler
from .checkpoints import AtomicCheckpointHook
from .ema import WarmupEMA
from .fine_tuning import FineTuneRunner
from .loop import BudgetTrainLoop
from .optim import BackboneRateConstructor, GuardedOptimWrapper
from .schedule import WarmupCosineLR
from .start import StartingWeightsHook
from .validation import ValidationLoop
