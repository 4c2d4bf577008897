_base_ = ['mmocr::textdet/psenet/psenet_resnet50_fpnf_600e_icdar2015.py', '_base_fast.py']

globals().update(_base_.fast)

model = dict(
    backbone=dict(
        init_cfg=dict(type='PretrainedBackbone', checkpoint='hf://timm/resnet50.tv_in1k'),
        norm_cfg=dict(type='BN'),  # its statistics are frozen, and SyncBN refuses CPUs
    )
)

train_cfg.update(max_iters=37500)  # 600 epochs of 1000 images
param_scheduler = [dict(type='MultiStepLR', milestones=[12500, 25000], by_epoch=False)]
val_evaluator.update(score_thr=0.85)
test_evaluator.update(score_thr=0.85)
