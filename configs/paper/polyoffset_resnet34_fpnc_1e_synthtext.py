_base_ = ['polyoffset_resnet50_fpnc_1e_synthtext.py', '_base_resnet34.py']

model = _base_.resnet34
