# Trains the bundled default model further on a GPU. On 12 crops of each 32, all from photos, it
# learns to give the maps of a trained ConvNeXt-T.
_base_ = ['polyoffset_resnet18_fpnc_all-data.py']

_icdar, _totaltext, _signs, _pages, _forms = _base_.train_dataloader.dataset.sources
train_dataloader = dict(
    dataset=dict(
        sources=[
            dict(_icdar, weight=4),
            dict(_totaltext, weight=4),
            dict(_signs, weight=6),
            dict(_pages, weight=4),
            _forms,
            dict(_icdar, weight=5, anchored=True),
            dict(_totaltext, weight=7, anchored=True),
        ]
    )
)
default_hooks = dict(
    anchor=dict(type='AnchorHook', teacher='work_dirs/polyoffset_convnext-tiny_fpnc_mixed')
)
train_cfg = dict(max_iters=14000)
