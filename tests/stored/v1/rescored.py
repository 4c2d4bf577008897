_base_ = ['tiny.py']

model = dict(det_head=dict(postprocessor=dict(rescorer='rescorer.safetensors', score_thr=0.6)))
