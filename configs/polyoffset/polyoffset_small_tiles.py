# The same for the bundled small model as polyoffset_resnet18_fpnc_tiles.py.
_base_ = ['polyoffset_small_documents.py', '../_base_/tiles.py']

_icdar, _signs, _pages = _base_.train_dataloader.dataset.sources
train_dataloader = dict(
    dataset=dict(
        sources=[
            dict(_base_.synthetic_tiles, weight=3),
            dict(_icdar, weight=2.2),
            dict(_signs, weight=1.4, anchored=True),
            dict(_pages, weight=1.4, anchored=True),
        ]
    )
)
train_cfg = dict(max_minutes=20)
