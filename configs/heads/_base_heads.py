# What the heads of this folder share: a trunk, crops, an optimiser and a number of steps. The trunk
# is the bundled small model's, so it was trained under our head. Its backbone is frozen, and its
# neck trains on with the new head.
_base_ = ['../_base_/icdar2015.py', '../_base_/schedule.py', '../_base_/runtime.py']

# An import statement would make MMEngine read this file as a config of its other, lazy kind.
_trunk = dict(
    type='PretrainedBackbone', checkpoint=__import__('polyoffset_mmocr').pretrained('small')[1]
)
model = dict(
    backbone=dict(
        type='TimmBackbone',
        name='mobilenetv4_conv_small',
        frozen=True,
        init_cfg=dict(_trunk, prefix='backbone.'),
    ),
    neck=dict(
        type='PolyOffsetNeck',
        in_channels=[32, 64, 96, 960],
        lateral_channels=64,
        out_channels=16,
        init_cfg=dict(_trunk, prefix='neck.'),
    ),
)

train_dataloader = dict(
    batch_size=8,
    dataset=dict(
        crop_size=256,
        cache_gib=0,  # so short a run sees each image about twice
        mosaic=0,
        on_word=0.75,
        sources=[
            dict(
                dataset=dict(type='OCRDataset', data_root=root, ann_file='textdet_train.json'),
                weight=weight,
                size=1280,
                scale=scale,
            )
            for root, weight, scale in (
                ('data/icdar2015', 0.45, (0.8, 1.5)),
                ('data/totaltext', 0.35, (0.4, 1.1)),
                ('data/funsd', 0.2, (0.85, 1.4)),
            )
        ],
    ),
)
train_cfg = dict(max_iters=500)
optim_wrapper = dict(
    optimizer=dict(lr=2e-2), paramwise_cfg=dict(custom_keys=dict(neck=dict(lr_mult=0.1)))
)
param_scheduler = [dict(type='WarmupCosineLR', warmup=20)]
auto_scale_lr = dict(base_batch_size=8)
