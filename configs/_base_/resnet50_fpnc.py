_base_ = ['resnet18_fpnc.py']

model = dict(
    backbone=dict(depth=50, init_cfg=dict(checkpoint='hf://timm/resnet50.tv_in1k')),
    neck=dict(in_channels=[256, 512, 1024, 2048], lateral_channels=256, out_channels=64),
    det_head=dict(in_channels=256),
)
