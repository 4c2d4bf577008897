train_cfg = dict(type='BudgetTrainLoop', max_iters=12000, max_minutes=None, val_interval=None)
optim_wrapper = dict(
    # `--amp` accepts only this type. The constructor makes it a GuardedOptimWrapper.
    type='OptimWrapper',
    optimizer=dict(type='AdamW', lr=1e-3, weight_decay=0.05),
    max_norm=5,
    constructor='BackboneRateConstructor',
    paramwise_cfg=dict(backbone_lr_mult=0.5),
)
param_scheduler = [dict(type='WarmupCosineLR', warmup=100)]
custom_hooks = [dict(type='EMAHook', ema_type='WarmupEMA', priority='ABOVE_NORMAL')]
auto_scale_lr = dict(base_batch_size=32)
