# Sections 3 and 4.2, with ResNet-50 and border augmentation. docs/paper.md gives the reason for
# each value marked "not stated".
_base_ = [
    '_base_method.py',
    '../_base_/resnet50_fpnc.py',
    '../_base_/icdar2015.py',
    '../_base_/runtime.py',
]

model = dict(
    data_preprocessor=dict(size=1280),  # the long side in testing
    det_head=_base_.paper_head,
)

_base_.train_dataloader.dataset.sources[0].scale = (0.5, 3)
train_dataloader = dict(
    batch_size=4,
    num_workers=4,
    dataset=dict(
        crop_size=512,
        rotation=[(1, 30)],  # always, within 30°
        flip=0.5,
        photometric=0.5,
        mosaic=0.5,  # not stated
        stretch=1,
        on_word=0,
    ),
)

train_cfg = dict(type='BudgetTrainLoop', max_minutes=None, val_interval=10000)
optim_wrapper = dict(
    type='OptimWrapper',
    constructor='BackboneRateConstructor',  # which makes it a GuardedOptimWrapper
    optimizer=dict(type='SGD', lr=1e-4, momentum=0.9, weight_decay=5e-4),
)
param_scheduler = dict(type='StepLR', gamma=0.1, by_epoch=False)
auto_scale_lr = dict(base_batch_size=4)
