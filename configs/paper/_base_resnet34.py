# Table 2's faster network. MMEngine refuses a key that two bases set, so each config assigns it.
resnet34 = dict(
    backbone=dict(depth=34, init_cfg=dict(checkpoint='hf://timm/resnet34.tv_in1k')),
    neck=dict(in_channels=[64, 128, 256, 512], lateral_channels=128, out_channels=32),
    det_head=dict(in_channels=128),
)
