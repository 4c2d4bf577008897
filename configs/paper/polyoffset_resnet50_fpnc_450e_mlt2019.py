# Section 4.3.2.
_base_ = ['_base_paper.py']

load_from = 'work_dirs/polyoffset_resnet50_fpnc_1e_synthtext/iter_230000.pth'
train_cfg = dict(max_iters=450 * 10000 // 4)  # epochs × images / batch
param_scheduler = dict(step_size=250 * 10000 // 4)

_base_.train_dataloader.dataset.sources[0].dataset.data_root = 'data/mlt2019'
val_dataloader = dict(dataset=dict(data_root='data/mlt2019'))
# The test labels are not public, so `mim test` scores the validation split.
test_dataloader = dict(dataset=dict(data_root='data/mlt2019', ann_file='textdet_val.json'))
val_evaluator = dict(protocol='mlt')
test_evaluator = dict(protocol='mlt')
