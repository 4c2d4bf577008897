model = dict(
    type='PolyOffset',
    compile=True,
    data_preprocessor=dict(type='PolyOffsetDataPreprocessor', size=None, compile=True),
    backbone=dict(
        type='mmdet.ResNet',
        depth=18,
        norm_eval=False,
        init_cfg=dict(type='PretrainedBackbone', checkpoint='hf://timm/resnet18.tv_in1k'),
    ),
    neck=dict(
        type='PolyOffsetNeck',
        in_channels=[64, 128, 256, 512],
        lateral_channels=128,
        out_channels=32,
    ),
    det_head=dict(
        type='PolyOffsetHead',
        in_channels=128,
        alphas=(0.9, 0.75, 0.6),
        module_loss=dict(type='PolyOffsetModuleLoss', compile=True),
        postprocessor=dict(type='PolyOffsetPostprocessor', text_repr_type='poly', score_thr=0.76),
    ),
)
