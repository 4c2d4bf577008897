# What each baseline changes in MMOCR's config. The model, augmentation, optimiser and shape of the
# schedule stay MMOCR's. MMEngine refuses a key that two bases set, so each config assigns these.
custom_imports = dict(imports=['polyoffset_mmocr'])

fast = dict(
    # Counting steps spares the stall at the start of every epoch.
    loop=dict(_delete_=True, type='BudgetTrainLoop', max_minutes=None, val_interval=2500),
    loader=dict(num_workers=14, persistent_workers=True, sampler=dict(type='InfiniteSampler')),
    hooks=dict(
        logger=dict(interval=100, log_metric_by_epoch=False),
        checkpoint=dict(by_epoch=False, interval=1000, max_keep_ckpts=2),
    ),
    # MMOCR validates on the test images.
    val_loader=dict(dataset=dict(ann_file='textdet_val.json')),
)
