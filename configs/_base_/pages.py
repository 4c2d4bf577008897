# Endless synthetic pages, as a source for a config to add with a weight of its own.
synthetic_pages = dict(
    dataset=dict(
        type='SyntheticTextDataset',
        fonts='data/fonts',
        kinds=dict(form=0.2, receipt=0.25, table=0.2, document=0.17, cjk=0.13, screenshot=0.05),
    ),
    size=704,
    scale=(0.7, 1.9),
)
