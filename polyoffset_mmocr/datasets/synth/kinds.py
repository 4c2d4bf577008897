"""The kinds of image and their default odds, apart so that ``--help`` need not load OpenCV."""

KINDS = dict(
    scene=0.7,
    document=0.06,
    screenshot=0.04,
    table=0.04,
    form=0.04,
    receipt=0.04,
    cjk=0.02,
    display=0.03,
    placard=0.02,
    tiles=0.01,
)
