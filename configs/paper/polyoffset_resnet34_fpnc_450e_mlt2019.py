_base_ = ['polyoffset_resnet50_fpnc_450e_mlt2019.py', '_base_resnet34.py']

model = _base_.resnet34
load_from = 'work_dirs/polyoffset_resnet34_fpnc_1e_synthtext/iter_230000.pth'
