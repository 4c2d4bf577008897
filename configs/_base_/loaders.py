# The loaders, without their data. A config adds `sources` for training, and `data_root` and
# `ann_file` for validation and testing.
train_dataloader = dict(
    batch_size=32,
    num_workers=14,  # the loop starts fewer on a smaller machine
    sampler=dict(type='CropSampler'),
    collate_fn=dict(type='collate_crops'),
    dataset=dict(
        type='CropDataset',
        crop_size=512,
        # Only for browse_dataset.py, and for other detectors (`stock=True`).
        pipeline=[
            dict(type='LoadImageFromNDArray'),
            dict(type='LoadOCRAnnotations', with_polygon=True),
            dict(type='TakeCrop'),
            dict(type='PackTextDetInputs', meta_keys=('img_path', 'img_shape')),
        ],
    ),
)

val_dataloader = dict(
    batch_size=1,
    num_workers=2,
    sampler=dict(type='DefaultSampler', shuffle=False),
    dataset=dict(
        type='OCRDataset',
        test_mode=True,
        pipeline=[
            dict(type='ReadImage', blank_if_broken=True),
            dict(type='LoadImageFromNDArray'),
            dict(type='LoadOCRAnnotations', with_polygon=True),
            dict(type='PackImageInputs'),  # the model resizes, by `data_preprocessor.size`
        ],
    ),
)
test_dataloader = dict(
    val_dataloader,
    dataset=dict(
        val_dataloader['dataset'],
        pipeline=[dict(type='ReadImage'), *val_dataloader['dataset']['pipeline'][1:]],
    ),
)

# `mim test --tta` adds the second look to a fixed size.
tta_pipeline = test_dataloader['dataset']['pipeline']
tta_model = dict(type='WithSecondLook')

# Both report F at the postprocessor's `score_thr`. Validation also reports the best threshold.
val_cfg = dict(type='ValidationLoop')
val_evaluator = dict(type='TextDetMetric', search=True)
test_cfg = dict(type='TestLoop')
test_evaluator = dict(type='TextDetMetric', score_thr=None)
