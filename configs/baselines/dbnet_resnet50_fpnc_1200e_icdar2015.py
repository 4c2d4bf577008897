_base_ = ['mmocr::textdet/dbnet/dbnet_resnet50_1200e_icdar2015.py', '_base_fast.py']

globals().update(_base_.fast)

model = dict(
    backbone=dict(init_cfg=dict(type='PretrainedBackbone', checkpoint='hf://timm/resnet50.tv_in1k'))
)

train_cfg.update(max_iters=75000)  # 1200 epochs of 1000 images
param_scheduler = [
    dict(type='LinearLR', start_factor=0.001, end=6250, by_epoch=False),
    dict(type='PolyLR', power=0.9, eta_min=1e-7, begin=6250, by_epoch=False),
]
