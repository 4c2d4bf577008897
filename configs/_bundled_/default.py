# The default model as it detects: with the rescorer that was fitted to its weights.
_base_ = ['../polyoffset/polyoffset_resnet18_fpnc_mixed.py']

model = dict(
    bundled='default',
    det_head=dict(
        postprocessor=dict(rescorer='default', score_thr=0.73, page_bonus=0.33, split_thr=0.75)
    ),
)
