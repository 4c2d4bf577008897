# Section 4.3.1.
_base_ = ['_base_paper.py']

load_from = 'work_dirs/polyoffset_resnet50_fpnc_1e_synthtext/iter_230000.pth'
train_cfg = dict(max_iters=200 * 1000 // 4)  # epochs × images / batch
param_scheduler = dict(step_size=250 * 1000 // 4)
