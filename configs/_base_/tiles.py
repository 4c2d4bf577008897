# Endless tiles of lone characters and pictograms, for a config to add with a weight of its own.
synthetic_tiles = dict(
    dataset=dict(type='SyntheticTextDataset', fonts='data/fonts', kinds=dict(tiles=1)),
    size=704,
    scale=(0.6, 1.6),
    reuse=3,
)
