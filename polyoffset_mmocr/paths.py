"""Where the shipped configs and the bundled models are."""

from pathlib import Path

from .errors import InputError

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds the configs inside the package, and a checkout beside it.
CONFIGS = _PACKAGE / 'configs' if (_PACKAGE / 'configs').is_dir() else _PACKAGE.parent / 'configs'
WEIGHTS = _PACKAGE / 'pretrained'
RESULT = 'fine_tuned.safetensors'  # in the work dir
BUNDLED = {
    'default': 'polyoffset_resnet18_fpnc_mixed.py',
    'small': 'polyoffset_mobilenetv4_fpnc_icdar2015-synth.py',
}


def pretrained(name: str = 'default') -> tuple[str, str]:
    """Return the config path and the weights path of a bundled model."""
    if name not in BUNDLED:
        raise InputError(f'No bundled model is named {name!r}. Choose from: {", ".join(BUNDLED)}.')
    return str(CONFIGS / '_bundled_' / f'{name}.py'), str(WEIGHTS / f'{name}.safetensors')


def is_bundled(model: object) -> bool:
    """Tell whether a model is given by a bundled name, or by None, which means ``default``."""
    return model is None or isinstance(model, str) and model in BUNDLED


def int8_graph(name: str) -> Path:
    """Return the ONNX file in which a bundled model runs on a CPU."""
    return WEIGHTS / f'{name}_int8.onnx'


def proofreader_weights(name: str, kind: str) -> Path:
    return WEIGHTS / f'{name}_proofreader_{kind}.safetensors'


def training_config(name: str = 'default') -> str:
    """Return the config that trained a bundled model. With no rescorer, it suits any weights."""
    return str(CONFIGS / 'polyoffset' / BUNDLED[name])


def shipped_configs() -> list[Path]:
    """Return every config that can be trained as it is."""
    return sorted(CONFIGS.glob('[a-z]*/[a-z]*.py'))
