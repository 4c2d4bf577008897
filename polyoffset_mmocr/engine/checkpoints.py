"""Checkpoints that survive a kill at any moment."""

import os
import re
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

from mmengine.dist import barrier, master_only
from mmengine.fileio import LocalBackend, register_backend
from mmengine.hooks import CheckpointHook
from mmengine.runner import Runner
from mmocr.registry import HOOKS

from ..files.atomic import PARTIAL_FILES, write_whole
from ..paths import RESULT
from ..runtime.weights import POINTER


@register_backend('polyoffset_atomic')
class _AtomicBackend(LocalBackend):
    """A file gets its name only when it is whole, and removals wait until they are asked for."""

    def __init__(self) -> None:
        self.unwanted: set[str] = set()

    def put(self, obj: bytes, filepath: str | Path) -> None:
        Path(filepath).parent.mkdir(parents=True, exist_ok=True)
        write_whole(filepath, obj, sync=True)

    def remove(self, filepath: str | Path) -> None:
        self.unwanted.add(str(filepath))


@HOOKS.register_module()
class AtomicCheckpointHook(CheckpointHook):
    """``CheckpointHook`` for a local disk, where the old file goes only once the new one is whole.

    A new run moves the checkpoints that it finds into a subfolder, so that it neither overwrites
    them nor resumes from them.

    Args:
        minutes: Also save when this much time has passed since the last save. A number of steps
            that suits a CPU would have a GPU saving every few seconds.
        **kwargs: Those of ``CheckpointHook``.
    """

    def __init__(self, minutes: float | None = None, **kwargs: Any) -> None:
        super().__init__(backend_args=dict(backend='polyoffset_atomic'), **kwargs)
        self.minutes = minutes

    def before_train(self, runner: Runner) -> None:
        super().before_train(runner)
        self._saved_at = time.monotonic()
        origin = Path(runner._load_from).parent if runner._load_from else Path(self.out_dir)
        if runner.iter == 0 or origin.resolve() != Path(self.out_dir).resolve():
            barrier()  # another rank may still be reading one of them
            self._set_aside(runner)

    def after_train_iter(self, runner: Runner, *args: Any, **kwargs: Any) -> None:
        super().after_train_iter(runner, *args, **kwargs)
        if (
            self.minutes
            and not self.by_epoch
            and time.monotonic() - self._saved_at > 60 * self.minutes
        ):
            runner.logger.info(f'Saving checkpoint at {runner.iter + 1} iterations')
            self._save_checkpoint(runner)

    def save_again(self, runner: Runner) -> None:
        """Replace the last checkpoint of a run that has ended, after its model was changed."""
        self._save_checkpoint_with_step(runner, runner.iter, dict(epoch=0, iter=runner.iter))

    def _saved(self) -> dict[int, Path]:
        """Return the periodic checkpoints on disk, by step."""
        before, after = map(re.escape, re.split(r'\{.*\}', self.filename_tmpl))
        matches = (
            (re.fullmatch(rf'{before}(\d+){after}', path.name), path)
            for path in Path(self.out_dir).glob('*')
        )
        return {int(match[1]): path for match, path in matches if match}

    @master_only
    def _set_aside(self, runner: Runner) -> None:
        earlier = [
            *Path(runner.work_dir).glob(POINTER),  # first, so that it never names a moved file
            *Path(runner.work_dir).glob(RESULT),
            *self._saved().values(),
            *Path(self.out_dir).glob('best_*.pth'),
        ]
        if earlier:
            folder = Path(tempfile.mkdtemp(prefix=f'before_{runner.timestamp}_', dir=self.out_dir))
            for path in earlier:
                shutil.move(path, folder)
            runner.logger.warning(f'The checkpoints of an earlier run were moved to {folder}')

    def _save_checkpoint_with_step(self, runner: Runner, step: int, meta: dict) -> None:
        name = self.filename_tmpl.format(step)
        self.last_ckpt = os.path.abspath(os.path.join(self.out_dir, name))
        runner.message_hub.update_info('last_ckpt', self.last_ckpt)
        runner.save_checkpoint(
            self.out_dir,
            name,
            save_optimizer=self.save_optimizer,
            save_param_scheduler=self.save_param_scheduler,
            meta=meta,
            by_epoch=self.by_epoch,
            backend_args=self.backend_args,
            **self.args,
        )
        self._commit(runner, step)
        self._saved_at = time.monotonic()

    @master_only
    def _commit(self, runner: Runner, step: int) -> None:
        self.file_backend.put(self.last_ckpt.encode(), Path(runner.work_dir, POINTER))
        for path in Path(self.out_dir).glob(PARTIAL_FILES):  # of a save that was killed
            path.unlink()
        if self.max_keep_ckpts > 0:
            # From the disk, since a list in the checkpoint would miss what a kill left behind.
            older = [path for number, path in sorted(self._saved().items()) if number <= step]
            for path in older[: -self.max_keep_ckpts]:
                path.unlink()

    def _save_best_checkpoint(self, runner: Runner, metrics: dict) -> None:
        super()._save_best_checkpoint(runner, metrics)
        best = {
            getattr(self, 'best_ckpt_path', ''),
            *getattr(self, 'best_ckpt_path_dict', {}).values(),
        }
        for path in self.file_backend.unwanted - best:
            Path(path).unlink(missing_ok=True)
        self.file_backend.unwanted.clear()
