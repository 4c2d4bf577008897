"""The training loop."""

import itertools
import math
import os
from collections.abc import Generator
from typing import Any

import torch
from mmengine.device import get_device
from mmengine.dist import broadcast, broadcast_object_list
from mmengine.runner import BaseLoop, Runner
from mmocr.registry import LOOPS

from ..machine import usable_cores
from .budget import TimeBudget
from .ema import averaged_models

_HISTORY = 20_000  # logged values kept: MMEngine copies them all to append one


def fit_to_machine(loader: dict) -> dict:
    """Start no more workers than this rank has cores for, and pin batches for a GPU."""
    ranks = int(os.environ.get('LOCAL_WORLD_SIZE', 1))
    workers = min(loader.get('num_workers', 0), max(1, usable_cores() // ranks - 2))
    return {'pin_memory': get_device() == 'cuda', **loader, 'num_workers': workers}


@LOOPS.register_module()
class BudgetTrainLoop(BaseLoop):
    """Trains for a number of steps or minutes, and waits for the device only now and then.

    Unlike ``IterBasedTrainLoop``, it resumes without loading the batches that it skips.

    Args:
        max_iters: The most steps.
        max_minutes: The most time, with compiling and across resumes. The number of steps then
            depends on the machine; ``WarmupCosineLR`` follows it.
        val_interval: Steps between validations. There is always one at the end.
        val_begin: The first step at which ``val_interval`` counts.
        sync_interval: Steps between readings of the losses.
        patience: The run stops after this many non-finite steps in a row.
    """

    def __init__(
        self,
        runner: Runner,
        dataloader: Any,
        max_iters: int,
        max_minutes: float | None = None,
        val_interval: int | None = None,
        sync_interval: int = 10,
        patience: int = 50,
        val_begin: int = 1,
    ) -> None:
        if isinstance(dataloader, dict):
            dataloader = fit_to_machine(dataloader)
        super().__init__(runner, dataloader)
        self._step_limit = self._max_iters = int(max_iters)
        self.max_minutes, self.val_interval, self.val_begin = max_minutes, val_interval, val_begin
        self.sync_interval, self.patience = sync_interval, patience
        self._iter = self._epoch = self._bad_steps = 0
        self._has_stepped = False
        self._unread: list[dict[str, torch.Tensor]] = []
        self.stop_training = False  # EarlyStoppingHook sets it

    max_iters = property(lambda self: self._max_iters)
    iter = property(lambda self: self._iter)
    max_epochs = property(lambda self: 1)
    epoch = property(lambda self: self._epoch)

    def run(self) -> torch.nn.Module:
        runner = self.runner
        self._start_budget()
        runner.call_hook('before_train')
        runner.call_hook('before_train_epoch')
        runner.model.train()
        batches = self._batches()
        while self._iter < self._max_iters and not self.stop_training:
            self._step(next(batches))
            due = self.val_interval and self._iter % self.val_interval == 0
            if due and self.val_begin <= self._iter < self._max_iters:
                self._validate()
        batches.close()
        if not self.stop_training:
            self._validate()  # also after a resume from the last step, which a kill may have cut
        runner.call_hook('after_train_epoch')
        runner.call_hook('after_train')
        return runner.model

    def _start_budget(self) -> None:
        hub, limits = self.runner.message_hub, (self._step_limit, self.max_minutes)
        spent = hub.get_info('train_seconds', 0) if self._iter else 0
        self._budget = TimeBudget(self.max_minutes, spent)
        if spent and self.max_minutes is not None:
            last = hub.get_info('max_iters')
            if hub.get_info('train_limits') != limits:
                last = max(self._iter, round(self._iter * self._budget.seconds / spent))
            self._max_iters = min(self._step_limit, last)
        hub.update_info('train_limits', limits)
        hub.update_info('max_iters', self._max_iters)

    def _validate(self) -> None:
        runner = self.runner
        if runner.distributed:
            # Each rank has its own BN statistics, and it is the first rank's that are saved.
            for model in (runner.model, *averaged_models(runner)):
                for buffer in model.buffers():
                    broadcast(buffer)
        if runner.val_loop is not None:
            runner.val_loop.run()
            runner.model.train()
            self._budget.pause()

    def _batches(self) -> Generator[dict]:
        hub, loader = self.runner.message_hub, self.dataloader
        # MMOCR's vis_scheduler.py gives a list of numbers, and a model that returns no loss.
        sampler: Any = getattr(loader, 'sampler', None)
        sampler = getattr(getattr(loader, 'batch_sampler', None), 'sampler', sampler)
        seen = hub.get_info('samples_seen', 0) if self._iter else 0
        if hasattr(sampler, 'start'):
            if self._iter:  # a config with no seed has drawn a new one
                sampler.seed = hub.get_info('sampler_seed', sampler.seed)
            hub.update_info('sampler_seed', sampler.seed)
            sampler.start = seen
        elif hasattr(sampler, 'seed'):
            sampler.seed += self._iter  # a stock sampler cannot seek, but it can start afresh
        for epoch in itertools.count():
            if hasattr(sampler, 'set_epoch'):
                sampler.set_epoch(epoch)
            for batch in loader:
                seen += len(batch['inputs']) if sampler is not None else 1
                hub.update_info('samples_seen', seen)
                yield batch

    def _step(self, batch: dict) -> None:
        runner, step = self.runner, self._iter + 1
        # On a CPU, dropout then draws the same masks whether or not the run was resumed.
        torch.default_generator.manual_seed(hash((runner.seed, runner.rank, step)))
        runner.call_hook('before_train_iter', batch_idx=self._iter, data_batch=batch)
        losses = runner.model.train_step(batch, optim_wrapper=runner.optim_wrapper)
        if losses:
            norm = getattr(runner.optim_wrapper, 'grad_norm', None)
            losses = losses if norm is None else dict(losses, grad_norm=norm)
            self._unread.append({name: value.detach() for name, value in losses.items()})
        if losses and (step % self.sync_interval == 0 or step in (1, self._max_iters)):
            self._read_losses()
            self._update_length(step)
        runner.message_hub.update_info('train_seconds', self._budget.spent())
        # With no outputs, no hook has a tensor to wait for.
        runner.call_hook('after_train_iter', batch_idx=self._iter, data_batch=batch, outputs=None)
        self._iter = step

    def _read_losses(self) -> None:
        unread, self._unread = self._unread, []
        values = iter(torch.stack([x.float() for step in unread for x in step.values()]).tolist())
        for names in unread:
            step = {name: next(values) for name in names}
            # Ranks share their gradients, so by the norm they all stop at the same step.
            if math.isfinite(step.get('grad_norm', step['loss'])):
                self._bad_steps, self._has_stepped = 0, True
                for name, value in step.items():
                    self.runner.message_hub.update_scalar(f'train/{name}', value)
            else:
                self._report(step)
        for history in self.runner.message_hub.log_scalars.values():
            history.max_length = _HISTORY

    def _report(self, step: dict[str, float]) -> None:
        self._bad_steps += 1
        names = ', '.join(name for name, value in step.items() if not math.isfinite(value))
        if self._bad_steps == 1:
            self.runner.logger.warning(f'Non-finite {names} near step {self._iter + 1}')
        if self._bad_steps >= self.patience:
            raise FloatingPointError(
                f'Non-finite {names} for {self._bad_steps} steps in a row. Most likely '
                f'{self._likely_cause()}.'
            )

    def _likely_cause(self) -> str:
        if self._has_stepped or self._iter >= self.patience + self.sync_interval:
            return 'the learning rate is too high; lower optim_wrapper.optimizer.lr'
        if not all(param.isfinite().all() for param in self.runner.model.parameters()):
            return 'the initial weights hold NaN or infinity'
        return (
            "the preprocessor's mean and std or the loss's settings are wrong: no step was finite"
        )

    def _update_length(self, step: int) -> None:
        if self.max_minutes is None or step == self._max_iters:
            return
        agreed = [self._budget.last_step(step)]
        broadcast_object_list(agreed)
        if agreed[0] is not None:
            self._max_iters = round(min(self._step_limit, agreed[0]))
            self.runner.message_hub.update_info('max_iters', self._max_iters)
