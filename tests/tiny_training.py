"""Runs the shipped configs in this process, at a tiny size."""

import sys
import uuid
from pathlib import Path
from unittest import mock

import torch
from mmengine.hooks import Hook
from mmengine.runner import Runner

TOOLS = Path(__file__).resolve().parents[1] / 'tools'
sys.path.append(str(TOOLS))

from tiny_run import DEFAULT, draw_data, shrinking_options, tiny_config  # noqa: E402, F401


class Killed(BaseException):
    pass


class BeforeStep(Hook):
    """Calls ``action(runner, batch)`` before each step."""

    def __init__(self, action):
        self.action = action

    def before_train_iter(self, runner, batch_idx, data_batch=None):
        self.action(runner, data_batch)


def kill_after(steps):
    def action(runner, batch):
        if runner.iter == steps:
            raise Killed

    return action


def make_runner(cfg, options=None, action=None):
    cfg = type(cfg)(cfg.to_dict())
    # Runners of one name share their message hub.
    cfg.merge_from_dict(
        {'experiment_name': uuid.uuid4().hex, 'log_level': 'WARNING', **(options or {})}
    )
    with mock.patch.object(Runner, '_log_env'):
        runner = Runner.from_cfg(cfg)
    if action:
        runner.register_hook(BeforeStep(action))
    return runner


def train(cfg, options=None, action=None):
    # Formatting the config, and the collection after each data set, cost more than the training.
    with mock.patch.object(type(cfg), 'pretty_text', ''), mock.patch('gc.collect'):
        runner = make_runner(cfg, options, action)
        runner.train()
    return runner


def read(path):
    return torch.load(path, map_location='cpu')


def same(first, second):
    return first.keys() == second.keys() and all(torch.equal(first[k], second[k]) for k in first)
