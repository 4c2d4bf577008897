"""Importing this module makes OpenMMLab run and fills its registries. It loads torch."""

import importlib

REGISTERING_MODULES = [
    'compat',
    'datasets.synth.dataset',
    'models',
    'datasets.crops',
    'datasets.transforms',
    'engine',
    'datasets.lazy',
    'evaluation.metrics',
]

for _name in REGISTERING_MODULES:
    importlib.import_module(f'.{_name}', __package__)
