"""Loops, hooks, optimisation and checkpoints."""

from .. import compat
from .ema import WarmupEMA
from .loop import BudgetTrainLoop
from .optim import BackboneRateConstructor, GuardedOptimWrapper
from .schedule import WarmupCosineLR
from .validation import ValidationLoop
from .weights import PretrainedBackboneInit
