# Section 4.3.3.
_base_ = ['_base_paper.py']

load_from = 'work_dirs/polyoffset_resnet50_fpnc_1e_synthtext/iter_230000.pth'
train_cfg = dict(max_iters=150 * 1255 // 4)  # epochs × images / batch
param_scheduler = dict(step_size=250 * 1255 // 4)
model = dict(det_head=dict(postprocessor=dict(text_repr_type='poly')))

_base_.train_dataloader.dataset.sources[0].dataset.data_root = 'data/totaltext'
val_dataloader = dict(dataset=dict(data_root='data/totaltext'))
test_dataloader = dict(dataset=dict(data_root='data/totaltext'))
test_evaluator = dict(protocol='deteval', ann_file='data/totaltext/textdet_test.json')
