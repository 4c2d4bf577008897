"""Writes the config that fine-tunes the bundled model on converted labels."""

import hashlib
import math
import statistics
from pathlib import Path

from ...paths import pretrained, training_config
from .spool import Entry

_SIGNATURE = '# polyoffset convert rewrites this file unless it has been edited. Checksum: '
_TEMPLATE = """\
_base_ = [{base}]

data_root = {data_root}
work_dir = {work_dir}
load_from = {weights}

model = dict(
    # Batches this small would spoil the statistics of its normalisation layers.
    backbone=dict(init_cfg=None, norm_eval=True),
    det_head=dict(postprocessor=dict(text_repr_type={shape!r})),
)

# Sized for a CPU. On a GPU, try batch_size=32, crop_size=512 and more steps.
train_dataloader = dict(
    batch_size={batch_size},
    dataset=dict(
        crop_size={crop_size},
        mosaic=0,
        on_word=0.75,
        sources=[
            dict(
                dataset=dict(
                    type='LazyOCRDataset', data_root=data_root, ann_file='textdet_train.json'
                ),
                size=_base_.model.data_preprocessor.size,
                scale=(0.6, 1.5),
            )
        ],
    ),
)
train_cfg = dict(max_iters={steps}, max_minutes=None, val_interval=None)
optim_wrapper = dict(optimizer=dict(lr=2e-4))
auto_scale_lr = dict(base_batch_size={batch_size})
default_hooks = dict(logger=dict(interval=20))
log_processor = dict(window_size=20)

{validation}
test_dataloader = dict(dataset=dict(data_root=data_root, ann_file='textdet_{tested}.json'))
"""
_VALIDATION = (
    "val_dataloader = dict(dataset=dict(data_root=data_root, ann_file='textdet_val.json'))"
)
_NO_VALIDATION = 'val_dataloader = val_evaluator = val_cfg = None  # --val-fraction cuts a split'


def _literal(path: object) -> str:
    # MMEngine expands {{...}} anywhere in a config's text, even inside a string.
    return ascii(str(path)).replace('{', r'\x7b')


def _signed(body: str) -> str:
    return f'{_SIGNATURE}{hashlib.sha256(body.encode()).hexdigest()[:12]}\n{body}'


def is_edited(path: Path) -> bool:
    """Tell whether there is a file here other than a config just as ``config_text`` made it."""
    if not path.exists():
        return False
    text = path.read_text(encoding='utf-8', errors='replace')
    return text != _signed(text.partition('\n')[2])


def config_text(out: Path, splits: dict[str, list[Entry]]) -> str:
    """Return a config for these splits, whose training images have some word to learn."""
    train = [entry for entry in splits['train'] if entry.words > entry.ignored]
    # Training ignores a word that is mostly outside the crop, so lines of text need large crops.
    longest = statistics.median(entry.longest for entry in train)
    crop_size = min(max(128 * math.ceil(0.75 * longest / 128), 256), 512)
    curved = sum(entry.curved for entry in train) / sum(e.words - e.ignored for e in train)
    body = _TEMPLATE.format(
        base=_literal(training_config()),
        weights=_literal(pretrained()[1]),
        data_root=_literal(out),
        work_dir=_literal(out / 'work_dir'),
        shape='poly' if curved > 0.02 else 'quad',
        batch_size=8 if crop_size == 256 else 4,
        crop_size=crop_size,
        steps=min(200 * math.ceil(len(train) / 20), 3000),
        validation=_VALIDATION if 'val' in splits else _NO_VALIDATION,
        tested='val' if 'val' in splits and 'test' not in splits else 'test',
    )
    return _signed(body)
