# The bundled default model.
_base_ = [
    '../_base_/resnet18_fpnc.py',
    '../_base_/mixed.py',
    '../_base_/schedule.py',
    '../_base_/runtime.py',
]

train_cfg = dict(max_iters=15000)
