_base_ = [
    '../_base_/resnet18_fpnc.py',
    '../_base_/icdar2015.py',
    '../_base_/schedule.py',
    '../_base_/runtime.py',
]

model = dict(det_head=dict(postprocessor=dict(text_repr_type='quad')))
