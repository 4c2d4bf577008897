"""Lets ``load_from``, ``mim test`` and the inferencers take safetensors and ``hf://``."""


def _load(filename: str, map_location: object = None) -> dict:
    from ..runtime.weights import read_checkpoint

    return dict(read_checkpoint(filename), meta={})


def install() -> None:
    from mmengine.runner.checkpoint import CheckpointLoader

    # The pattern that sorts last is tried first, so URLs need one that sorts after "https://".
    patterns = [r'hf://', r'.*\.safetensors$', r'https?://.*\.safetensors$']
    CheckpointLoader.register_scheme(patterns, _load, force=True)
