# The generated config, with a network of a few channels.
_base_ = ['config.py']

load_from = None
model = dict(
    data_preprocessor=dict(size=96),
    backbone=dict(base_channels=2, stem_channels=2, norm_eval=False),
    neck=dict(in_channels=[2, 4, 8, 16], lateral_channels=8, out_channels=2),
    det_head=dict(in_channels=8, channels=(8, 8)),
)
_base_.train_dataloader.dataset.sources[0].update(size=96, scale=(0.8, 1.2))
train_dataloader = dict(num_workers=0, dataset=dict(crop_size=64))
val_dataloader = dict(num_workers=0)
test_dataloader = dict(num_workers=0)
optim_wrapper = dict(optimizer=dict(lr=0.02))
train_cfg = dict(max_iters=400)
default_hooks = dict(logger=dict(interval=400))
