# The small model as it detects: with the rescorer that was fitted to its weights.
_base_ = ['../polyoffset/polyoffset_mobilenetv4_fpnc_icdar2015-synth.py']

model = dict(
    bundled='small',
    det_head=dict(postprocessor=dict(rescorer='small', score_thr=0.71, page_bonus=0.45)),
)
