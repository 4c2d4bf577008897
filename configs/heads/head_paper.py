_base_ = ['head_default.py', '../paper/_base_method.py']

model = dict(det_head=_base_.paper_head)
