# Teaches the bundled default model to tell lone characters from pictograms, on a CPU. On all else
# it is held to its start.
_base_ = ['polyoffset_resnet18_fpnc_documents.py', '../_base_/tiles.py']

_icdar, _totaltext, _signs, _pages, _forms = _base_.train_dataloader.dataset.sources
train_dataloader = dict(
    dataset=dict(
        sources=[
            dict(_base_.synthetic_tiles, weight=3),
            dict(_icdar, weight=1.3),
            dict(_totaltext, weight=1.7),
            dict(_signs, weight=0.5, anchored=True),
            dict(_pages, weight=0.8, anchored=True),
            dict(_forms, weight=0.7, anchored=True),
        ]
    )
)
train_cfg = dict(max_minutes=34)
