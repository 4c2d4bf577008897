_base_ = ['loaders.py']

train_dataloader = dict(
    dataset=dict(
        sources=[
            dict(
                dataset=dict(
                    type='OCRDataset', data_root='data/icdar2015', ann_file='textdet_train.json'
                ),
                size=1280,
                scale=(0.5, 2.6),
            )
        ]
    )
)
val_dataloader = dict(dataset=dict(data_root='data/icdar2015', ann_file='textdet_val.json'))
test_dataloader = dict(dataset=dict(data_root='data/icdar2015', ann_file='textdet_test.json'))
