_base_ = ['mmocr::textdet/dbnet/dbnet_resnet18_fpnc_1200e_icdar2015.py', '_base_fast.py']

globals().update(_base_.fast)

model = dict(
    backbone=dict(init_cfg=dict(type='PretrainedBackbone', checkpoint='hf://timm/resnet18.tv_in1k'))
)

train_cfg.update(max_iters=75000)  # 1200 epochs of 1000 images
param_scheduler = [dict(type='PolyLR', power=0.9, eta_min=1e-7, by_epoch=False)]
