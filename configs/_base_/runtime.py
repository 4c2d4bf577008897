custom_imports = dict(imports=['polyoffset_mmocr'])
default_scope = 'mmocr'
env_cfg = dict(
    cudnn_benchmark=True,
    mp_cfg=dict(opencv_num_threads=0),
    dist_cfg=dict(backend='nccl'),  # a machine with no GPU uses gloo
)
randomness = dict(seed=0)

default_hooks = dict(
    logger=dict(type='LoggerHook', interval=100, log_metric_by_epoch=False),
    param_scheduler=dict(type='ParamSchedulerHook'),
    checkpoint=dict(type='AtomicCheckpointHook', by_epoch=False, minutes=3, max_keep_ckpts=2),
    weights=dict(type='StartingWeightsHook'),
    visualization=dict(type='VisualizationHook', enable=False),
)
log_processor = dict(type='LogProcessor', window_size=100, by_epoch=False)
log_level = 'INFO'
load_from = None
resume = False

visualizer = dict(
    type='TextDetLocalVisualizer', name='visualizer', vis_backends=[dict(type='LocalVisBackend')]
)
