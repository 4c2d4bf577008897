# Teaches the bundled small model documents, with no data set that is for non-commercial research.
_base_ = ['polyoffset_mobilenetv4_fpnc_icdar2015-synth.py', '../_base_/pages.py']

load_from = __import__('polyoffset_mmocr').pretrained('small')[1]
model = dict(frozen_norm=True)

_icdar, _signs = _base_.train_dataloader.dataset.sources
_icdar.update(weight=0.375, scale=(0.6, 2.8), anchored=True)
_signs.update(weight=0.25, scale=(0.5, 1.4), reuse=6)
_signs.dataset.kinds = dict(scene=0.55, display=0.25, placard=0.2)
_pages = dict(_base_.synthetic_pages, weight=0.375, reuse=6)
train_dataloader = dict(
    batch_size=8, dataset=dict(sources=[_icdar, _signs, _pages], crop_size=288, mosaic=0)
)
default_hooks = dict(anchor=dict(type='AnchorHook'))
train_cfg = dict(max_iters=100000, max_minutes=7)
optim_wrapper = dict(
    optimizer=dict(lr=3e-4, weight_decay=0.01), paramwise_cfg=dict(backbone_lr_mult=0.4)
)
auto_scale_lr = dict(base_batch_size=8)
