"""Tells MMOCR's registries where our parts are. Each imports them when it is first searched."""

import importlib

MODULES = {
    'MODELS': ['models'],
    'DATASETS': ['datasets.crops', 'datasets.lazy', 'datasets.synthetic'],
    'DATA_SAMPLERS': ['datasets.crops', 'engine'],
    'TRANSFORMS': ['datasets.transforms'],
    'METRICS': ['evaluation.metrics'],
    'WEIGHT_INITIALIZERS': ['models'],
    'HOOKS': ['engine'],
    'RUNNERS': ['engine'],
    'LOOPS': ['engine'],
    'OPTIM_WRAPPERS': ['engine'],
    'OPTIM_WRAPPER_CONSTRUCTORS': ['engine'],
    'PARAM_SCHEDULERS': ['engine'],
}


def install() -> None:

    registries = importlib.import_module('mmocr.registry')
    for name, modules in MODULES.items():
        registry = getattr(registries, name)
        registry._locations = [*registry._locations, *(f'polyoffset_mmocr.{x}' for x in modules)]
        registry._imported = False
