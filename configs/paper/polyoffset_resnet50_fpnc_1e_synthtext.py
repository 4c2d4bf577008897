# Pretraining, section 4.2. It is validated and tested on ICDAR2015.
_base_ = ['_base_paper.py']

train_dataloader = dict(
    # Not stated: when the batch grows. Here it is 1, 2 and 3 for 20,000 steps each, and then 4.
    batch_sampler=dict(type='GrowingBatchSampler', milestones=[20000, 60000, 120000]),
    dataset=dict(
        sources=[
            dict(
                dataset=dict(
                    type='LazyOCRDataset', data_root='data/synthtext', ann_file='textdet_train.json'
                ),
                size=dict(max_scale=1),  # as stored
                scale=(0.5, 3),
            )
        ]
    ),
)
train_cfg = dict(max_iters=230000)  # 800,000 crops
optim_wrapper = dict(optimizer=dict(lr=1e-3))
# Not stated: when the rate falls to 1e-4. Here it is for the last quarter of the crops.
param_scheduler = dict(step_size=180000)
