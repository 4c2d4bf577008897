"""Reads configs, with errors that name the file."""

import argparse
import os
from collections.abc import Sequence

from mmengine.config import Config, DictAction

from ..errors import InputError


def load_config(
    path: str | os.PathLike, options: Sequence[str] = (), needs: Sequence[str] = ('model',)
) -> Config:
    """Return a config that defines the keys in ``needs``, changed by ``KEY=VALUE`` options."""
    path = os.path.expanduser(path)
    if not path.endswith('.py') or not os.path.isfile(path):
        raise InputError(
            f'{path} is not a config file. `polyoffset configs` lists the shipped ones.'
        )
    try:
        cfg = Config.fromfile(path)
    except Exception as error:  # A config is Python, and can raise anything.
        raise InputError(f'{path} is not a readable config ({error})') from error
    if missing := [key for key in needs if not cfg.get(key)]:
        raise InputError(f'{path} defines no {missing[0]}.')
    return with_options(cfg, options, path)


def with_options(cfg: Config, options: Sequence[str], name: str) -> Config:
    """Change a config by ``KEY=VALUE`` options, and return it."""
    try:
        parsed = argparse.Namespace()
        DictAction([], 'options')(argparse.ArgumentParser(), parsed, options)
        cfg.merge_from_dict(parsed.options)
    except (KeyError, TypeError, AssertionError) as error:
        raise InputError(f'The options do not fit {name}: {error}') from error
    return cfg
