# Trains the bundled default model further on forms, tables, receipts and displays, on a CPU. On
# photos it is held to its start, which it would otherwise forget.
_base_ = ['polyoffset_resnet18_fpnc_mixed.py', '../_base_/pages.py', '../_base_/forms.py']

# An import statement would make MMEngine read this file as a config of its other, lazy kind.
load_from = __import__('polyoffset_mmocr').pretrained()[1]
model = dict(frozen_norm=True, backbone=dict(frozen_stages=1))

_icdar, _totaltext, _signs = _base_.train_dataloader.dataset.sources
_icdar.update(weight=0.17, scale=(0.6, 2.8), anchored=True)
_totaltext.update(weight=0.205, scale=(0.25, 1.3), anchored=True)
_signs.update(weight=0.17, scale=(0.5, 1.4), reuse=4)
_signs.dataset.kinds = dict(scene=0.45, display=0.3, placard=0.25)
_pages = dict(_base_.synthetic_pages, weight=0.265, reuse=4)
_forms = dict(_base_.funsd_forms, weight=0.19)
train_dataloader = dict(
    batch_size=8,
    dataset=dict(sources=[_icdar, _totaltext, _signs, _pages, _forms], crop_size=288, mosaic=0),
)
default_hooks = dict(anchor=dict(type='AnchorHook'))
train_cfg = dict(max_iters=100000, max_minutes=34)
optim_wrapper = dict(
    optimizer=dict(lr=2e-4, weight_decay=0.01), paramwise_cfg=dict(backbone_lr_mult=0.25)
)
auto_scale_lr = dict(base_batch_size=8)
