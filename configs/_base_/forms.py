# FUNSD's training forms, as a source for a config to add with a weight of its own.
funsd_forms = dict(
    dataset=dict(type='OCRDataset', data_root='data/funsd', ann_file='textdet_train.json'),
    size=1000,
    scale=(0.75, 2.2),
)
