# What two CPU cores can learn in 20 minutes: small crops, near the scale of the test images.
_base_ = ['polyoffset_resnet18_fpnc_12k_icdar2015.py']

_base_.train_dataloader.dataset.sources[0].scale = (0.7, 1.6)
train_dataloader = dict(batch_size=8, dataset=dict(crop_size=256, mosaic=0, on_word=0.75))
train_cfg = dict(max_iters=100000, max_minutes=19)
optim_wrapper = dict(paramwise_cfg=dict(backbone_lr_mult=0.3))
auto_scale_lr = dict(base_batch_size=8)
