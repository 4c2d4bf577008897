# Sections 3 and 4.2, with ResNet-50 and border augmentation. docs/paper.md gives the reason for
# each value marked "not stated".
_base_ = ['../_base_/resnet50_fpnc.py', '../_base_/icdar2015.py', '../_base_/runtime.py']

model = dict(
    data_preprocessor=dict(size=1280),  # the long side in testing
    det_head=dict(
        alphas=(0.6, 0.75, 0.9, 1.25),  # α
        log_offset=False,  # g_om holds d, in pixels
        module_loss=dict(
            recipe='paper',
            weights=dict(text=1.0, border=1.0, offset=0.1),  # λ1, λ2, λ3
            negative_ratio=3,  # OHEM
        ),
        postprocessor=dict(
            text_repr_type='quad',
            corners=False,
            follow_lines=False,
            suppression='score',
            nms_iou=0.3,  # not stated
            score_thr=0.7,  # on P(t_i); not stated
        ),
    ),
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
    type='GuardedOptimWrapper',
    optimizer=dict(type='SGD', lr=1e-4, momentum=0.9, weight_decay=5e-4),
)
param_scheduler = dict(type='StepLR', gamma=0.1, by_epoch=False)
auto_scale_lr = dict(base_batch_size=4)
