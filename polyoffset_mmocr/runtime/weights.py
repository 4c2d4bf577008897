"""Reads weights without ever running code, and loads them without ever guessing."""

import hashlib
import os
import pickle
from pathlib import Path
from urllib.parse import urlparse

import mmengine  # noqa: F401  Its import allows the plain objects that its checkpoints hold.
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn

from ..errors import InputError
from ..paths import RESULT

Weights = dict[str, Tensor]
POINTER = 'last_checkpoint'  # MMEngine's file that names the newest one


class WeightsMismatch(InputError):
    """The weights are those of another model."""


def last_checkpoint(work_dir: str | os.PathLike) -> Path | None:
    """Return the newest whole checkpoint of the run in a work dir, even if the dir has moved."""
    pointer = Path(work_dir, POINTER)
    if not pointer.exists():
        return None
    path = Path(pointer.read_text(encoding='utf-8').strip())
    moved = Path(work_dir, path.name)
    return moved if moved.is_file() else path


def local_file(source: str | os.PathLike) -> Path:
    """Return the file for a path, a work dir, an http(s) URL or ``hf://owner/model[/file]``."""
    source = str(source)
    if source.startswith('hf://'):
        from huggingface_hub import hf_hub_download

        parts = source.removeprefix('hf://').split('/')
        return Path(
            hf_hub_download('/'.join(parts[:2]), '/'.join(parts[2:]) or 'model.safetensors')
        )
    if source.startswith(('http://', 'https://')):
        # Many URLs end in the same file name.
        name = hashlib.sha256(source.encode()).hexdigest()[:16] + Path(urlparse(source).path).suffix
        path = Path(torch.hub.get_dir(), 'checkpoints', name)
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            torch.hub.download_url_to_file(source, str(path))
        return path
    path = Path(source).expanduser()
    if path.is_dir():
        found = path / RESULT if (path / RESULT).exists() else last_checkpoint(path)
        if found is None:
            raise InputError(f'{source} is not the work dir of a run that has saved weights.')
        return local_file(found)
    if not path.is_file():
        raise InputError(f'{source}: no such weights file')
    if path.name == POINTER and (newest := last_checkpoint(path.parent)):
        return local_file(newest)
    return path


def read_weights(source: str | os.PathLike) -> Weights:
    """Read a safetensors file, or the ``state_dict`` of a checkpoint."""
    return read_checkpoint(source)['state_dict']


def read_checkpoint(source: str | os.PathLike) -> dict:
    """Return the ``state_dict`` and the ``meta`` of a checkpoint, or of plain weights."""
    path = local_file(source)
    try:
        if path.suffix == '.safetensors':
            with safe_open(path, 'pt') as file:
                header = file.metadata() or {}
            return dict(state_dict=load_file(path), meta=dict(header, file=str(path.resolve())))
        content = torch.load(path, map_location='cpu', weights_only=True)
    except (SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError, LookupError) as error:
        raise InputError(
            f'{source} is damaged, or holds something other than weights and was refused'
        ) from error
    weights = content.get('state_dict', content) if isinstance(content, dict) else None
    if not isinstance(weights, dict) or not all(isinstance(x, Tensor) for x in weights.values()):
        raise InputError(f'{source} holds no state_dict')
    return dict(state_dict=weights, meta=content.get('meta', {}))


def to_safetensors(weights: Weights, header: dict[str, str] | None = None) -> bytes:
    """Return a small file of the weights, with the header that ``describe_model`` gave."""

    def small(tensor: Tensor) -> Tensor:
        # Vectors are a thousandth of the size, and hold variances that fp16 would lose.
        fits = tensor.is_floating_point() and tensor.ndim > 1 and tensor.half().isfinite().all()
        return (tensor.half() if fits else tensor).cpu().contiguous()

    return save({name: small(tensor) for name, tensor in weights.items()}, header)


def blend(first: Weights, second: Weights, share: float) -> Weights:
    """Return the weights that lie this share of the way from the first set to the second."""
    return {
        key: torch.lerp(first[key].to(x.device).float(), x.float(), share)
        for key, x in second.items()
        if x.is_floating_point()
    }


def _some(names: list[str]) -> str:
    return ', '.join(names[:3]) + (f' and {len(names) - 3} more' if len(names) > 3 else '')


def check_finite(weights: Weights, name: str) -> None:
    """A ReLU can swallow a NaN, and the network would then find no text and say nothing."""
    if broken := [key for key, x in weights.items() if not x.isfinite().all()]:
        raise InputError(f'{name}: there is NaN or infinity in {_some(broken)}')


def load_weights(module: nn.Module, weights: Weights, name: str = 'The weights') -> None:
    """Fill every tensor of the module, or raise. The only extra tensors allowed are BN's counts."""
    own = {k: v for k, v in module.state_dict().items() if not k.endswith('num_batches_tracked')}
    problems = {
        'missing': [key for key in own if key not in weights],
        'of another shape': [k for k in own if k in weights and weights[k].shape != own[k].shape],
        'not in the model': [
            key for key in weights if key not in own and not key.endswith('num_batches_tracked')
        ],
    }
    if any(problems.values()):
        detail = '; '.join(f'{kind}: {_some(keys)}' for kind, keys in problems.items() if keys)
        raise WeightsMismatch(f'{name} and this {type(module).__name__} do not match ({detail})')
    check_finite(weights, name)
    with torch.no_grad():
        for key, tensor in own.items():
            tensor.copy_(weights[key])


def has_weights(module: nn.Module, source: str | os.PathLike) -> bool:
    """Tell whether a module holds exactly the weights of a file."""
    weights = read_weights(source)
    return all(
        key in weights and torch.equal(tensor, weights[key].to(tensor))
        for key, tensor in module.state_dict().items()
        if tensor.is_floating_point()
    )
