_base_ = ['_base_stock.py']

model = dict(
    type='DBNet',
    det_head=dict(
        type='DBHead',
        in_channels=64,
        module_loss=dict(type='DBModuleLoss'),
        postprocessor=dict(type='DBPostprocessor', text_repr_type='quad'),
    ),
)
test_evaluator = dict(score_thr=0.5)
