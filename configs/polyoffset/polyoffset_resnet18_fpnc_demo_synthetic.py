# A minute of fine-tuning of the bundled model, on what `polyoffset synth` wrote to data/synthetic.
_base_ = ['polyoffset_resnet18_fpnc_mixed.py']

# An import statement would make MMEngine read this file as a config of its other, lazy kind.
load_from = __import__('polyoffset_mmocr').pretrained()[1]
size = 640
model = dict(
    compile=False,
    data_preprocessor=dict(size=size, compile=False),
    backbone=dict(init_cfg=None),
    det_head=dict(module_loss=dict(compile=False), postprocessor=dict(text_repr_type='poly')),
)

data_root = 'data/synthetic'
train_set = dict(type='OCRDataset', data_root=data_root, ann_file='textdet_train.json')
train_dataloader = dict(
    batch_size=8,
    dataset=dict(
        sources=[dict(dataset=train_set, size=size, scale=(0.8, 1.25))], crop_size=256, mosaic=0
    ),
)
val_dataloader = dict(dataset=dict(data_root=data_root, ann_file='textdet_val.json'))
test_dataloader = dict(dataset=dict(data_root=data_root, ann_file='textdet_test.json'))

train_cfg = dict(max_iters=150, max_minutes=1, val_interval=None)
optim_wrapper = dict(optimizer=dict(lr=1e-4))
param_scheduler = [dict(type='WarmupCosineLR', warmup=10)]
auto_scale_lr = dict(base_batch_size=8)
default_hooks = dict(logger=dict(interval=20))
log_processor = dict(window_size=20)
