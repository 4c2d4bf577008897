# Trains the bundled default model further on a GPU, on photos, signs and documents together.
_base_ = ['polyoffset_resnet18_fpnc_mixed.py', '../_base_/pages.py', '../_base_/forms.py']

# An import statement would make MMEngine read this file as a config of its other, lazy kind.
load_from = __import__('polyoffset_mmocr').pretrained()[1]

_icdar, _totaltext, _signs = _base_.train_dataloader.dataset.sources
_icdar.update(weight=8, scale=(0.6, 2.8))
_totaltext.update(weight=9, scale=(0.25, 1.4))
_signs.update(weight=8, scale=(0.6, 1.6), reuse=16)
_signs.dataset.kinds = dict(scene=0.58, display=0.13, placard=0.17, tiles=0.12)
_pages = dict(_base_.synthetic_pages, weight=5, reuse=16)
_forms = dict(_base_.funsd_forms, weight=2)
train_dataloader = dict(
    dataset=dict(sources=[_icdar, _totaltext, _signs, _pages, _forms], cache_gib=14)
)
train_cfg = dict(max_iters=6000)
optim_wrapper = dict(optimizer=dict(lr=8e-4))
