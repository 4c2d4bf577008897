"""Writes the config that fine-tunes the bundled model on converted labels."""

import hashlib
import math
import os
import statistics
from collections.abc import Collection
from pathlib import Path

from ...paths import pretrained
from .spool import Entry

STEPS_PER_MINUTE = 220  # on two fast cores
MAX_MINUTES = 20

_SIGNATURE = '# polyoffset convert rewrites this file unless it has been edited. Checksum: '
_TEMPLATE = """\
_base_ = [{base}]

runner_type = 'mmocr.FineTuneRunner'
data_root = {data_root}
work_dir = {work_dir}
load_from = {weights}

model = dict(
    compile=False,  # it would take longer than it saves
    frozen_norm=True,  # batches this small would spoil the statistics
    data_preprocessor=dict(compile=False),
    backbone=dict(init_cfg=None, frozen_stages=1),
    det_head=dict(module_loss=dict(compile=False), postprocessor=dict(text_repr_type={shape!r})),
)

# While batch_size and max_iters below have these values, they are fitted to the machine: a GPU
# takes more of both, and a slow machine stops after these minutes.
fine_tuning = dict(batch_size={batch_size}, steps={steps}, minutes={minutes})
train_dataloader = dict(
    batch_size={batch_size},
    dataset=dict(
        crop_size={crop_size},
        mosaic=0,
        on_word=0.75,
        rotation=[(0.6, 3), (0.4, 10)],
        sources=[
            dict(
                dataset=dict(
                    type='LazyOCRDataset', data_root=data_root, ann_file='textdet_train.json'
                ),
                size=_base_.model.data_preprocessor.size,
                scale={scale},
            )
        ],
    ),
)
train_cfg = dict(max_iters={steps}, max_minutes=None, val_interval=None)
optim_wrapper = dict(optimizer=dict(lr=2e-4, weight_decay=0.01))
auto_scale_lr = dict(base_batch_size={batch_size})

{validation}
{testing}
"""
_LOADER = "{}_dataloader = dict(dataset=dict(data_root=data_root, ann_file='textdet_{}.json'))"
_NO_VALIDATION = 'val_dataloader = val_evaluator = val_cfg = None  # training holds images out'


def _literal(path: object) -> str:
    # MMEngine expands {{...}} anywhere in a config's text, even inside a string.
    return ascii(str(path)).replace('{', r'\x7b')


def _signed(body: str) -> str:
    return f'{_SIGNATURE}{hashlib.sha256(body.encode()).hexdigest()[:12]}\n{body}'


def is_edited(path: Path) -> bool:
    """Tell whether there is a file here other than a config just as ``config_text`` made it."""
    if not path.is_file():
        return os.path.lexists(path)
    text = path.read_text(encoding='utf-8', errors='replace')
    return text != _signed(text.partition('\n')[2])


def loader_lines(splits: Collection[str]) -> tuple[str, str]:
    """Return the lines that choose the images for validation, and those for testing."""
    tested = 'val' if 'val' in splits and 'test' not in splits else 'test'
    validation = _LOADER.format('val', 'val') if 'val' in splits else _NO_VALIDATION
    return validation, _LOADER.format('test', tested)


def config_text(out: Path, splits: dict[str, list[Entry]]) -> str:
    """Return a config for these splits, whose training images have some word to learn."""
    train = [entry for entry in splits['train'] if entry.learnt]
    # Training ignores a word that is mostly outside the crop, so lines of text need large crops.
    longest = statistics.median(entry.longest for entry in train)
    crop_size = min(max(128 * math.ceil(0.75 * longest / 128), 256), 512)
    curved = sum(entry.curved for entry in train) / sum(entry.learnt for entry in train)
    # The second look enlarges small print, so training does too, while the words still fit.
    largest = round(min(max(1.5, 1.5 * crop_size / longest), 2.5), 1)
    minutes = round(min(max(2 * (len(train) / 20) ** (1 / 3), 1), MAX_MINUTES), 1)
    validation, testing = loader_lines(splits)
    body = _TEMPLATE.format(
        base=_literal(pretrained()[0]),
        weights=_literal(pretrained()[1]),
        data_root=_literal(out),
        work_dir=_literal(out / 'work_dir'),
        shape='poly' if curved > 0.02 else 'quad',
        batch_size=8 if crop_size == 256 else 4,
        crop_size=crop_size,
        scale=(0.6, largest),
        steps=round(STEPS_PER_MINUTE * minutes),
        minutes=minutes,
        validation=validation,
        testing=testing,
    )
    return _signed(body)
