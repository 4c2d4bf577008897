_base_ = ['loaders.py']

train_dataloader = dict(
    dataset=dict(
        sources=[
            dict(
                dataset=dict(
                    type='OCRDataset', data_root='data/totaltext', ann_file='textdet_train.json'
                ),
                scale=(0.27, 1.4),
            )
        ]
    )
)
val_dataloader = dict(dataset=dict(data_root='data/totaltext', ann_file='textdet_val.json'))
test_dataloader = dict(dataset=dict(data_root='data/totaltext', ann_file='textdet_test.json'))
