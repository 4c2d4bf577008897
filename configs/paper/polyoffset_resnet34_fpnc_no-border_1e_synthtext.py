_base_ = ['polyoffset_resnet34_fpnc_1e_synthtext.py']

model = dict(det_head=dict(border=False))  # section 4.5: no o_bm, L_bm or o_ba
