"""Uses `detect`, `Predictor`, `convert` and `eval` in a process that cannot import torch.

With --installed, it also checks that this environment lacks torch, and is under 500 MB.
"""

import importlib.util
import json
import os
import sys
import tempfile
from pathlib import Path

HEAVY = ('torch', 'torchvision', 'mmcv', 'mmdet', 'mmengine', 'mmocr')


def use_the_package():
    from PIL import Image, ImageDraw, ImageFont

    import polyoffset_mmocr
    from polyoffset_mmocr.apis.evaluate import evaluate
    from polyoffset_mmocr.cli import run

    image, font = Image.new('RGB', (400, 200), 'white'), ImageFont.load_default(48)
    ImageDraw.Draw(image).text((60, 70), 'MARKET', 'black', font)
    x0, y0, x1, y1 = ImageDraw.Draw(image).textbbox((60, 70), 'MARKET', font)
    Path('photos').mkdir()
    image.save('photos/sign.jpg')
    Path('photos/gt_sign.txt').write_text(f'{x0},{y0},{x1},{y0},{x1},{y1},{x0},{y1},MARKET\n')

    assert len(polyoffset_mmocr.Predictor('small')(image).polygons) == 1
    for command in (
        'detect photos/sign.jpg --out found --crops --masks --icdar --labelme',
        'convert photos --out labels',
        'eval --gt labels/textdet_train.json --pred found --out report',
    ):
        assert run(command.split()) == 0, command
    assert len(json.loads(Path('found/sign.json').read_text())['polygons']) == 1
    assert evaluate('photos', 'found').summary['hmean'] == 1
    assert run(['detect', 'photos', '--out', 'found', '--weights', 'my.pth']) == 1
    assert run(['export', '--out', 'model.onnx']) == 1


if __name__ == '__main__':
    if '--installed' in sys.argv:
        assert not any(map(importlib.util.find_spec, HEAVY))
        megabytes = sum(path.lstat().st_size for path in Path(sys.prefix).rglob('*')) / 1e6
        print(f'The environment takes {megabytes:.0f} MB.')
        assert megabytes < 500
    sys.modules.update(dict.fromkeys(HEAVY))
    start = os.getcwd()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        use_the_package()
        os.chdir(start)
