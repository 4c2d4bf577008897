# Trains the bundled small model further on a GPU, with no data that is for non-commercial research.
_base_ = ['polyoffset_mobilenetv4_fpnc_icdar2015-synth.py', '../_base_/pages.py']

load_from = __import__('polyoffset_mmocr').pretrained('small')[1]

_icdar, _signs = _base_.train_dataloader.dataset.sources
_icdar.update(weight=14, scale=(0.6, 2.8))
_signs.update(weight=11, scale=(0.6, 1.6), reuse=20)
_signs.dataset.kinds = dict(scene=0.63, display=0.12, placard=0.15, tiles=0.1)
_pages = dict(_base_.synthetic_pages, weight=7, reuse=20)
train_dataloader = dict(dataset=dict(sources=[_icdar, _signs, _pages]))
train_cfg = dict(max_iters=14000)
optim_wrapper = dict(optimizer=dict(lr=1.5e-3))
