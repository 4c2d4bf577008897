# The bundled small model. Total-Text is left out, since it is for non-commercial research.
_base_ = ['polyoffset_resnet18_fpnc_mixed.py']

model = dict(
    backbone=dict(
        _delete_=True,
        type='TimmBackbone',
        name='mobilenetv4_conv_small',
        init_cfg=dict(
            type='PretrainedBackbone', checkpoint='hf://timm/mobilenetv4_conv_small.e2400_r224_in1k'
        ),
    ),
    neck=dict(in_channels=[32, 64, 96, 960], lateral_channels=64, out_channels=16),
    det_head=dict(in_channels=64, channels=(32, 16)),
)

_real, _, _synthetic = _base_.train_dataloader.dataset.sources
_real.update(weight=0.65, scale=(0.7, 2.0))
_synthetic.update(weight=0.35)
_synthetic.dataset.backgrounds = ['data/icdar2015/textdet_train.json']
train_dataloader = dict(dataset=dict(sources=[_real, _synthetic]))
train_cfg = dict(max_iters=13300)
optim_wrapper = dict(optimizer=dict(lr=2e-3), paramwise_cfg=dict(backbone_lr_mult=0.7))
