_base_ = ['polyoffset_resnet50_fpnc_200e_icdar2015.py']

model = dict(det_head=dict(border=False))  # section 4.5: no o_bm, L_bm or o_ba
load_from = 'work_dirs/polyoffset_resnet50_fpnc_no-border_1e_synthtext/iter_230000.pth'
