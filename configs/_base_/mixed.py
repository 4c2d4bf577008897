# ICDAR2015, Total-Text and endless synthetic text. It is validated and tested on ICDAR2015.
_base_ = ['icdar2015.py']

train_dataloader = dict(
    dataset=dict(
        sources=[
            dict(
                dataset=dict(
                    type='OCRDataset', data_root='data/icdar2015', ann_file='textdet_train.json'
                ),
                weight=0.37,
                size=1280,
                scale=(0.6, 2.3),
            ),
            dict(
                dataset=dict(
                    type='OCRDataset', data_root='data/totaltext', ann_file='textdet_train.json'
                ),
                weight=0.35,
                scale=(0.27, 1.4),
            ),
            dict(
                dataset=dict(
                    type='SyntheticTextDataset',
                    size=704,
                    fonts='data/fonts',  # from tools/collect_fonts.py
                    backgrounds=[
                        'data/icdar2015/textdet_train.json',
                        'data/totaltext/textdet_train.json',
                    ],
                ),
                weight=0.28,
                size=704,
                scale=(0.7, 1.6),
                reuse=10,
            ),
        ],
        rotation=[(0.68, 10), (0.28, 30), (0.04, 90)],
    )
)
