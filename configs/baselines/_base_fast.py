# What every baseline changes in MMOCR's config. The model, augmentation, optimiser and shape of the
# schedule stay MMOCR's. MMEngine refuses a key that two bases set, so these wait in one dict, which
# each config spreads into its own names.
fast = dict(
    custom_imports=dict(imports=['polyoffset_mmocr']),
    env_cfg=dict(cudnn_benchmark=True),
    # It builds a GuardedOptimWrapper: mixed precision, also on a CPU.
    optim_wrapper=dict(constructor='BackboneRateConstructor'),
    # Counting steps spares the stall at the start of every epoch.
    train_cfg=dict(_delete_=True, type='BudgetTrainLoop', max_minutes=None, val_interval=2500),
    train_dataloader=dict(num_workers=14, sampler=dict(type='InfiniteSampler')),
    default_hooks=dict(
        logger=dict(interval=100, log_metric_by_epoch=False),
        checkpoint=dict(
            type='AtomicCheckpointHook', by_epoch=False, interval=500, max_keep_ckpts=2
        ),
        weights=dict(type='StartingWeightsHook'),
    ),
    log_processor=dict(by_epoch=False),
    # MMOCR validates on the test images, and reports the best threshold there.
    val_dataloader=dict(dataset=dict(ann_file='textdet_val.json')),
    val_cfg=dict(type='ValidationLoop'),
    val_evaluator=dict(type='TextDetMetric', score_thr=0.5, search=True),
    test_evaluator=dict(type='TextDetMetric', score_thr=0.5),
)
