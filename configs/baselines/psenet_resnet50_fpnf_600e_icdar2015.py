_base_ = ['mmocr::textdet/psenet/psenet_resnet50_fpnf_600e_icdar2015.py', '_base_fast.py']

model = dict(
    backbone=dict(
        init_cfg=dict(type='PretrainedBackbone', checkpoint='hf://timm/resnet50.tv_in1k'),
        norm_cfg=dict(type='BN'),  # its statistics are frozen, and SyncBN refuses CPUs
    )
)

train_cfg = dict(_base_.fast.loop, max_iters=37500)  # 600 epochs of 1000 images
param_scheduler = [dict(type='MultiStepLR', milestones=[12500, 25000], by_epoch=False)]
train_dataloader = _base_.fast.loader
optim_wrapper = dict(type='GuardedOptimWrapper')  # mixed precision, also on a CPU
env_cfg = dict(cudnn_benchmark=True)
default_hooks = _base_.fast.hooks
log_processor = dict(by_epoch=False)

val_dataloader = _base_.fast.val_loader
val_cfg = dict(type='ValidationLoop')
test_evaluator = dict(type='TextDetMetric', score_thr=0.85)
val_evaluator = dict(test_evaluator, search=True)
