"""The runner that a config from ``polyoffset convert`` names."""

import logging
import shlex
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.dist import broadcast_object_list, master_only
from mmengine.runner import Runner
from mmocr.registry import RUNNERS
from torch import nn

from ...errors import InputError
from ...files.atomic import write_whole
from ...paths import RESULT
from ...runtime.loading import take_chosen_settings
from ...runtime.stored_config import describe_model
from ...runtime.weights import Weights, load_weights, read_checkpoint, to_safetensors
from ..anchoring import AnchorHook
from ..checkpoints import AtomicCheckpointHook
from ..ema import averaged_models
from ..start import bare_model, starting_file
from .choice import Choice, as_it_is, choose
from .held_out import HeldOut, hold_out, marks_words
from .plan import anchored_source, fit_to_device

# What MMEngine says of itself at every start. The work dir has the config.
_ROUTINE = (
    *('Distributed training is not used', 'Hooks will be executed', '"FileClient" will be'),
    *('"HardDiskBackend" is the alias', 'Exp name:', 'There is no `ema_state_dict`'),
    *('Load checkpoint from', 'Checkpoints will be saved', 'Saving checkpoint at'),
)


def _is_news(record: logging.LogRecord) -> bool:
    return not str(record.msg).startswith(_ROUTINE)


@RUNNERS.register_module()
class FineTuneRunner(Runner):
    """Trains from ``load_from``, and leaves the best model on held-out images in the work dir."""

    @classmethod
    def from_cfg(cls, cfg: Any) -> 'FineTuneRunner':
        cfg = Config(cfg) if isinstance(cfg, dict) else cfg
        if cfg.get('train_cfg'):
            fit_to_device(cfg)
        if cfg.get('load_from'):
            cfg.load_from = starting_file(cfg.load_from, cfg.work_dir)
            model = cfg.model.get('module', cfg.model)  # `--tta` wraps it
            take_chosen_settings(model, read_checkpoint(cfg.load_from))
        return super().from_cfg(cfg)

    def _log_env(self, env_cfg: dict) -> None:
        self.logger.addFilter(_is_news)

    def train(self) -> nn.Module:
        if not self.cfg.get('load_from'):
            raise InputError(
                'Fine-tuning needs load_from. To start from ImageNet, remove runner_type.'
            )
        model, dataset = bare_model(self), self._train_dataloader['dataset']
        sources = dataset['sources']
        own = next(x['dataset'] for x in sources if 'ann_file' in x['dataset'])
        held = hold_out(own, (self._val_dataloader or {}).get('dataset'))
        if held.training is not None:
            own['indices'] = held.training
        if not self.cfg.train_cfg.get('val_interval'):
            self._val_loop = None  # the choice at the end validates

        first = read_checkpoint(self.cfg.load_from)['state_dict']
        load_weights(model, first, self.cfg.load_from)
        start = as_it_is(model.eval(), held.records)
        agreed = [marks_words(start.scorer, start.decoder.score_thr)]
        broadcast_object_list(agreed)
        if are_words := agreed[0]:
            sources.append(anchored_source(sum(x.get('weight', 1) for x in sources)))
            self.register_hook(AnchorHook(first))
        self.logger.info(
            f'The starting model has F {start.hmean:.1%} on {_described(held)}. The labels mark '
            + ('words.' if are_words else 'lines, or other pieces than words.')
        )
        super().train()
        self._finish(start, first, held, are_words)
        return self.model

    @master_only
    def _finish(self, start: Choice, first: Weights, held: HeldOut, are_words: bool) -> None:
        trained = {key: value.clone() for key, value in bare_model(self).state_dict().items()}
        # A checkpoint's model is the average. The trained weights stay beside it, for resuming.
        model = [*averaged_models(self), bare_model(self)][0]
        best = choose(model, start, (first, trained), held, are_words)
        size = best.size.limits() if best.size else None
        header = describe_model(self.cfg.model, best.decoder, size, model.two_sizes)
        path = Path(self.work_dir, RESULT)
        write_whole(path, to_safetensors(model.state_dict(), header), sync=True)
        self._store_settings(best)

        taken = f'lies {best.share:.0%} of the way from the start to the trained weights'
        if not best.share:
            taken = 'is the starting one, since training did not clearly beat it. More labels help'
        self.logger.info(
            f'F on {_described(held)}: {start.hmean:.1%} before, {best.hmean:.1%} after.\n'
            f'The model in {path} {taken}. Its threshold is {best.decoder.score_thr:g}'
            f'{", with one look" if best.size else ""}. To use it, run:\n'
            f'  polyoffset detect IMAGES --out found --model {shlex.quote(self.work_dir)}'
        )

    def _store_settings(self, best: Choice) -> None:
        """Make the last checkpoint and the config beside it the chosen model, too."""
        decoder = self.cfg.model.det_head.postprocessor
        decoder.score_thr, decoder.proofreader = best.decoder.score_thr, best.decoder.proofreader
        if best.decoder.rescorer is None:
            decoder.rescorer = None
        self.cfg.model.data_preprocessor.size = best.size.limits() if best.size else None
        self.dump_config()
        for hook in self.hooks:
            if isinstance(hook, AtomicCheckpointHook):
                hook.save_again(self)


def _described(held: HeldOut) -> str:
    images = f'{len(held.records)} {held.origin} image{"s" * (len(held.records) != 1)}'
    return f'{images} with {held.word_count()} labels'
