# Our default recipe, with one look and no rescorer, since the other heads have neither.
_base_ = ['_base_heads.py']

model = dict(
    type='PolyOffset',
    data_preprocessor=dict(
        type='PolyOffsetDataPreprocessor', size=dict(short_side=900, long_side=1600)
    ),
    det_head=dict(
        type='PolyOffsetHead',
        in_channels=64,
        channels=(32, 16),
        postprocessor=dict(text_repr_type='quad', follow_lines=False),
    ),
)
