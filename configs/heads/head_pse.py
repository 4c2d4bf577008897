_base_ = ['_base_stock.py']

model = dict(
    type='PSENet',
    det_head=dict(
        type='PSEHead',
        in_channels=[64],
        hidden_dim=64,
        out_channel=7,
        module_loss=dict(type='PSEModuleLoss'),
        postprocessor=dict(type='PSEPostprocessor', text_repr_type='quad'),
    ),
)
test_evaluator = dict(score_thr=0.85)
