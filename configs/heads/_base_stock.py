# One of MMOCR's own detectors on the same crops, and at the same test size.
_base_ = ['_base_heads.py']

model = dict(
    data_preprocessor=dict(
        type='TextDetDataPreprocessor',
        mean=[123.675, 116.28, 103.53],
        std=[58.395, 57.12, 57.375],
        bgr_to_rgb=True,
        pad_size_divisor=32,
    )
)
train_dataloader = dict(collate_fn=dict(type='pseudo_collate'), dataset=dict(stock=True))

_pipeline = [
    dict(type='ReadImage'),
    dict(type='LoadImageFromNDArray'),
    dict(type='Resize', scale=(1600, 900), keep_ratio=True),
    dict(type='LoadOCRAnnotations', with_polygon=True),
    dict(type='PackTextDetInputs', meta_keys=('img_path', 'img_shape', 'scale_factor')),
]
val_dataloader = dict(dataset=dict(pipeline=_pipeline))
test_dataloader = dict(dataset=dict(pipeline=_pipeline))
