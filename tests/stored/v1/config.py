# polyoffset convert rewrites this file unless it has been edited. Checksum: 617bcd2e8b11
_base_ = ['/srv/clone/configs/polyoffset/polyoffset_resnet18_fpnc_mixed.py']

data_root = '/srv/v1'
work_dir = '/srv/v1/work_dir'
load_from = '/srv/clone/polyoffset_mmocr/pretrained/default.safetensors'

model = dict(
    # Batches this small would spoil the statistics of its normalisation layers.
    backbone=dict(init_cfg=None, norm_eval=True),
    det_head=dict(postprocessor=dict(text_repr_type='quad')),
)

# Sized for a CPU. On a GPU, try batch_size=32, crop_size=512 and more steps.
train_dataloader = dict(
    batch_size=8,
    dataset=dict(
        crop_size=256,
        mosaic=0,
        on_word=0.75,
        sources=[
            dict(
                dataset=dict(
                    type='LazyOCRDataset', data_root=data_root, ann_file='textdet_train.json'
                ),
                size=_base_.model.data_preprocessor.size,
                scale=(0.6, 1.5),
            )
        ],
    ),
)
train_cfg = dict(max_iters=200, max_minutes=None, val_interval=None)
optim_wrapper = dict(optimizer=dict(lr=2e-4))
auto_scale_lr = dict(base_batch_size=8)
default_hooks = dict(logger=dict(interval=20))
log_processor = dict(window_size=20)

val_dataloader = dict(dataset=dict(data_root=data_root, ann_file='textdet_val.json'))
test_dataloader = dict(dataset=dict(data_root=data_root, ann_file='textdet_val.json'))
