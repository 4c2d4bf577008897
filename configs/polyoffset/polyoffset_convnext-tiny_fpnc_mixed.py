# A stronger backbone, from timm, for a quarter of an hour on an H100.
_base_ = ['polyoffset_resnet18_fpnc_mixed.py']

model = dict(
    backbone=dict(
        _delete_=True,
        type='TimmBackbone',
        name='convnext_tiny',
        drop_path_rate=0.1,
        init_cfg=dict(
            type='PretrainedBackbone', checkpoint='hf://timm/convnext_tiny.fb_in22k_ft_in1k'
        ),
    ),
    neck=dict(in_channels=[96, 192, 384, 768], lateral_channels=192, out_channels=48),
    det_head=dict(in_channels=192),
)
train_cfg = dict(max_iters=20000, max_minutes=14.5)
optim_wrapper = dict(paramwise_cfg=dict(backbone_lr_mult=0.25))
