"""Decides which weights a run starts from, and checks that they fit."""

import glob
from pathlib import Path

from mmengine.hooks import Hook
from mmengine.model import is_model_wrapper
from mmengine.runner import BaseLoop, Runner
from mmocr.registry import HOOKS
from torch import nn

from ..errors import InputError
from ..runtime.stored_config import stored_setting
from ..runtime.weights import last_checkpoint, load_weights, local_file


def bare_model(runner: Runner) -> nn.Module:
    return runner.model.module if is_model_wrapper(runner.model) else runner.model


def starting_file(load_from: str, work_dir: str) -> str:
    """Return where the weights are now: a run moves earlier ones out of its work dir."""
    named = Path(load_from).expanduser()
    if named.is_dir():
        return str(local_file(named))
    if named.exists() or named.parent.resolve() != Path(work_dir).resolve():
        return load_from
    return str(max(named.parent.glob(f'before_*/{glob.escape(named.name)}'), default=load_from))


def _follow_new_rate(runner: Runner, checkpoint: dict) -> None:
    """Scale the stored schedule to the config's learning rate, which resuming would ignore."""
    before = stored_setting(checkpoint, 'optim_wrapper.optimizer.lr')
    now = runner.cfg.get('optim_wrapper', {}).get('optimizer', {}).get('lr')
    if not before or now is None or now == before or 'optimizer' not in checkpoint:
        return
    runner.logger.info(f'The learning rate changes from {before} to {now}.')
    state = checkpoint['optimizer']
    for group in (*state['param_groups'], state.get('base_param_settings') or {}):
        group.update({key: group[key] * now / before for key in {'lr', 'initial_lr'} & set(group)})
    for schedule in checkpoint.get('param_schedulers', ()):
        if schedule.get('param_name') == 'lr':
            for key in ('base_values', '_last_value'):
                schedule[key] = [value * now / before for value in schedule[key]]


@HOOKS.register_module()
class StartingWeightsHook(Hook):
    """Makes ``--resume`` continue the run in the work dir, and weights that do not fit an error.

    Given both ``resume`` and ``load_from``, MMEngine resumes from ``load_from``, which would throw
    a fine-tuning run away. Here that happens only if ``load_from`` is a checkpoint in the work
    dir. ``resume=PATH`` continues from a checkpoint anywhere.

    Args:
        strict: Set it to False to load the tensors that fit, and initialise the others.
    """

    priority = 'VERY_HIGH'  # before EMAHook reads the checkpoint

    def __init__(self, strict: bool = True) -> None:
        self.strict = strict

    def before_run(self, runner: Runner) -> None:
        if runner._has_loaded:
            return
        # The config that a resumed run leaves says `resume`, also when it is used for testing.
        training = isinstance(runner._train_loop, BaseLoop)
        checkpoint = self._to_resume(runner) if runner._resume and training else None
        source = str(checkpoint or runner._load_from or '')
        source = source and starting_file(source, runner.work_dir)
        if source.startswith(('http://', 'https://')):
            source = str(local_file(source))  # MMEngine would unpickle it with no restriction
        runner._resume, runner._load_from = checkpoint is not None, source or None
        if source and self.strict:
            for child in bare_model(runner).children():
                child.is_init = True  # so no ImageNet weights are fetched only to be overwritten

    def _to_resume(self, runner: Runner) -> Path | None:
        if not isinstance(runner._resume, bool | int):
            return local_file(runner._resume)
        named = Path(runner._load_from or '').expanduser()
        if named.suffix == '.pth' and named.is_file() and named.parent.samefile(runner.work_dir):
            return named
        last = last_checkpoint(runner.work_dir)
        if last is None:
            runner.logger.info(
                f'{runner.work_dir} has no checkpoint to resume, so the run starts at step 0. To '
                'continue from a checkpoint elsewhere, pass --cfg-options resume=PATH.'
            )
        return last

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        name = runner._load_from or 'The checkpoint'
        if runner._resume and 'message_hub' not in checkpoint:
            raise InputError(f'{name} holds only weights. Start from it with load_from.')
        if runner._resume:
            _follow_new_rate(runner, checkpoint)
        checkpoint.get('meta', {}).pop('config', None)  # resuming would run it as Python
        weights = checkpoint.get('state_dict', checkpoint)
        checkpoint['state_dict'] = {key.removeprefix('module.'): weights[key] for key in weights}
        if self.strict:
            load_weights(bare_model(runner), checkpoint['state_dict'], name)
