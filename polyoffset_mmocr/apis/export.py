"""Writes a trained detector as ONNX, or as small weights for sharing."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError
from .inputs import find_images
from .outputs import write_whole

SUFFIXES = ('.onnx', '.safetensors')


def export(
    out: str | os.PathLike, int8: Sequence[str | os.PathLike] = (), **model_options: Any
) -> Path:
    """Write the model that ``load_detector`` builds, in the format that the suffix names.

    ``int8`` lists files, folders or globs of typical images, on which an ONNX file is quantised.
    """
    path = Path(out).expanduser()
    if path.suffix not in SUFFIXES:
        raise InputError(f'{out}: the name must end in {" or ".join(SUFFIXES)}.')
    if int8 and path.suffix != '.onnx':
        raise InputError(f'{out}: only ONNX files can be int8.')
    samples = find_images(int8)
    for key in ('model', 'weights'):
        given = model_options.get(key)
        if isinstance(given, str | os.PathLike):
            if str(given).lower().endswith('.onnx'):
                raise InputError(f'{given} is exported already. Give a config and its weights.')
            if Path(given).expanduser().resolve() == path.resolve():
                raise InputError(f'{out} is the input. Choose another name.')
    from .loading import load_detector
    from .onnx_model import to_onnx

    detector = load_detector(device='cpu', **model_options)
    if samples:
        from .int8 import to_int8_onnx

        data = to_int8_onnx(detector, samples)
    else:
        data = to_onnx(detector) if path.suffix == '.onnx' else _to_safetensors(detector)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(str(path), data)
    return path


def _to_safetensors(detector: Any) -> bytes:
    from safetensors.torch import save

    def small(tensor: Any) -> Any:
        # Vectors are a thousandth of the size, and hold variances that fp16 would lose.
        fits = tensor.is_floating_point() and tensor.ndim > 1 and tensor.half().isfinite().all()
        return (tensor.half() if fits else tensor).contiguous()

    return save({name: small(tensor) for name, tensor in detector.state_dict().items()})
