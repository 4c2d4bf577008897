"""The bundled model through the command line, the inferencer, a recogniser and ONNX."""

import json
import os
import subprocess
import sys
from pathlib import Path

import cv2
import mmocr
import numpy as np
import pytest
import shapely
import torch
from mmengine.config import Config
from mmocr.apis import TextDetInferencer, TextRecInferencer
from PIL import Image, ImageDraw, ImageFont
from safetensors.torch import load_file

from polyoffset_mmocr import PolyOffsetInferencer, pretrained
from polyoffset_mmocr.apis.export import export
from polyoffset_mmocr.cli import run
from polyoffset_mmocr.errors import InputError
from polyoffset_mmocr.paths import training_config
from polyoffset_mmocr.runtime.loading import load_detector

SIZE = 320


def render(words, size=(SIZE, 192)):
    """Return dark words on a transparent image, and the box of each one's ink."""
    image = Image.new('RGBA', size)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(36)
    for text, place in words.items():
        draw.text(place, text, 'black', font, stroke_width=1)
    return image, [shapely.box(*draw.textbbox(at, text, font)) for text, at in words.items()]


TRANSPARENT, BOXES = render({'MARKET': (30, 30), 'OPEN': (170, 110)})


def on_white(image):
    return Image.alpha_composite(Image.new('RGBA', image.size, 'white'), image).convert('RGB')


SIGN = np.array(on_white(TRANSPARENT))


def assert_finds(polygons, shapes, least=0.6):
    found = [shapely.Polygon(np.reshape(polygon, (-1, 2))) for polygon in polygons]
    assert len(found) == len(shapes)
    for shape in shapes:
        assert max(x.intersection(shape).area / x.union(shape).area for x in found) > least


def shapes_of(inferencer, image=SIGN):
    polygons = inferencer(image, progress_bar=False)['predictions'][0]['polygons']
    return [shapely.Polygon(np.reshape(polygon, (-1, 2))) for polygon in polygons]


@pytest.fixture(scope='module')
def inferencer():
    return PolyOffsetInferencer(device='cpu', size=SIZE)


@pytest.fixture(scope='module')
def detector():
    return load_detector(device='cpu')


@pytest.fixture(scope='module')
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp('signs')
    TRANSPARENT.save(path / 'sign.png')
    turned = Image.fromarray(np.rot90(SIGN))
    turned.getexif()[0x0112] = 6
    turned.save(path / 'sign.jpg', exif=turned.getexif())
    return path


@pytest.fixture(scope='module')
def onnx_file(tmp_path_factory):
    path = tmp_path_factory.mktemp('onnx') / 'model.onnx'
    assert run(['export', '--out', str(path), '--size', str(SIZE), '--quad']) == 0
    return path


def test_detect_on_turned_transparent_tiny_and_broken_files(folder, tmp_path, capsys):
    Image.new('L', (1, 1)).save(tmp_path / 'dot.gif')
    (tmp_path / 'empty.jpg').touch()
    inputs, out = [folder, tmp_path / 'empty.jpg', tmp_path / 'dot.gif'], tmp_path / 'out'
    assert run(['detect', *map(str, inputs), f'--out={out}', f'--size={SIZE}', '--crops']) == 1
    assert 'empty.jpg' in capsys.readouterr().err
    assert json.loads((out / 'dot.json').read_text())['polygons'] == []
    for name, orientation in (('sign.jpg', 6), ('sign.png', 1)):
        record = json.loads((out / f'{name}.json').read_text())
        assert (record['orientation'], record['width'], record['height']) == (orientation, 320, 192)
        assert_finds(record['polygons'], BOXES)
        assert cv2.imread(f'{out}/{name}.vis.jpg').shape == SIGN.shape
        crop = cv2.imread(f'{out}/{name}.crops/0000.png')
        assert crop.shape[1] > 2 * crop.shape[0] and crop.std() > 50


def test_help_and_mistaken_inputs_do_not_load_torch(tmp_path):
    code = """
import sys
from polyoffset_mmocr.cli import run
assert run(['detect', 'absent.jpg', '--out', 'out']) == run(['export', '--out', 'a.txt']) == 1
assert 'torch' not in sys.modules
"""
    subprocess.run([sys.executable, '-c', code], cwd=Path(__file__).parents[1], check=True)


def test_the_inferencer_agrees_with_mmocrs_own(inferencer):
    cfg = Config.fromfile(pretrained()[0])
    cfg.model.data_preprocessor.size = SIZE
    images = [SIGN, np.ascontiguousarray(SIGN[:, :160]), SIGN]
    stock = TextDetInferencer(cfg, pretrained()[1], 'cpu')(images, batch_size=3)
    assert isinstance(inferencer, TextDetInferencer)
    assert inferencer(images) == stock
    assert_finds(stock['predictions'][0]['polygons'], BOXES)


def test_the_inferencer_saves_files_that_share_a_stem_apart(inferencer, folder, tmp_path):
    options = dict(save_pred=True, save_vis=True, return_vis=True, return_datasamples=True)
    result = inferencer(folder, out_dir=str(tmp_path), **options)
    assert [Path(x.img_path).name for x in result['predictions']] == ['sign.jpg', 'sign.png']
    assert [picture.shape for picture in result['visualization']] == [SIGN.shape] * 2
    assert sorted(os.listdir(tmp_path / 'preds')) == ['sign.jpg.json', 'sign.png.json']
    assert sorted(os.listdir(tmp_path / 'vis')) == ['sign.jpg.jpg', 'sign.png.jpg']
    assert_finds(result['predictions'][0].pred_instances.polygons, BOXES)


def test_tiles_keep_a_word_on_a_seam_whole():
    image, boxes = render({'INTERNATIONAL': (130, 30), 'OPEN': (215, 120)}, (600, 192))
    tiled = PolyOffsetInferencer(device='cpu', tile=288)
    assert_finds(tiled(np.array(on_white(image)))['predictions'][0]['polygons'], boxes)


def test_two_sizes_work_on_any_image_and_stay_in_an_onnx_file(tmp_path):
    one, two = (PolyOffsetInferencer('small', size=SIZE, two_sizes=x) for x in (None, True))
    assert two(SIGN) != one(SIGN)
    assert_finds(two(SIGN)['predictions'][0]['polygons'], BOXES)
    assert two(SIGN[:1])['predictions'][0]['polygons'] == []
    path = tmp_path / 'two.onnx'
    assert run(['export', '--model=small', f'--size={SIZE}', '--two-sizes', f'--out={path}']) == 0
    exported = PolyOffsetInferencer(path)
    assert exported.predictor.two_sizes
    assert_finds(exported(SIGN)['predictions'][0]['polygons'], shapes_of(two), least=0.9)


def test_crops_feed_an_mmocr_recogniser(inferencer):
    configs = Path(mmocr.__file__).parent / '.mim' / 'configs'
    recogniser = TextRecInferencer(
        str(configs / 'textrecog/crnn/crnn_mini-vgg_5e_mj.py'), None, 'cpu'
    )
    seen = []
    recogniser.model.backbone.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    crops = inferencer(SIGN, return_crops=True)['predictions'][0]['crops']
    words = recogniser(crops, progress_bar=False)['predictions']
    assert [type(word['text']) for word in words] == [str, str]
    for crop, batch in zip(crops, seen, strict=True):
        expected = cv2.resize(crop[..., 0], batch.shape[:1:-1])
        assert np.corrcoef(expected.ravel(), batch.flatten())[0, 1] > 0.9


def test_plain_onnx_runtime_takes_any_batch_and_size(detector, onnx_file):
    import onnxruntime

    session = onnxruntime.InferenceSession(onnx_file)
    for shape in [(2, 3, 64, 96), (1, 3, 45, 131)]:
        images = torch.randn(shape, generator=torch.Generator().manual_seed(0))
        padded = torch.nn.functional.pad(images, (0, -shape[3] % 32, 0, -shape[2] % 32))
        expected = detector.network()(padded).detach()
        np.testing.assert_allclose(
            session.run(None, {'images': images.numpy()})[0], expected, atol=2e-3
        )


def test_detect_runs_an_onnx_file_with_its_settings(inferencer, onnx_file, folder, tmp_path):
    assert run(['detect', f'{folder}/*.png', f'--out={tmp_path}', f'--model={onnx_file}']) == 0
    record = json.loads((tmp_path / 'sign.json').read_text())
    assert [len(polygon) for polygon in record['polygons']] == [8, 8]
    assert_finds(record['polygons'], shapes_of(inferencer), least=0.9)
    rescored = inferencer(SIGN)['predictions'][0]['scores']
    assert record['scores'] == pytest.approx(rescored, abs=0.01)


def test_an_int8_file_is_smaller_and_finds_the_same_words(inferencer, onnx_file, folder, tmp_path):
    path = tmp_path / 'int8.onnx'
    assert run(['export', f'--out={path}', f'--size={SIZE}', '--int8', str(folder)]) == 0
    assert path.stat().st_size < 0.3 * onnx_file.stat().st_size
    unseen = np.array(on_white(render({'BAKERY': (100, 70)}, (SIZE, 160))[0]))
    polygons = PolyOffsetInferencer(path)(unseen)['predictions'][0]['polygons']
    assert_finds(polygons, shapes_of(inferencer, unseen), least=0.85)


def test_int8_is_refused_without_text_or_when_it_loses_the_words(folder, tmp_path, monkeypatch):
    Image.new('RGB', (64, 64), 'white').save(tmp_path / 'blank.png')
    out, options = tmp_path / 'int8.onnx', dict(model='small', size=SIZE)
    with pytest.raises(InputError, match='only ONNX'):
        export(tmp_path / 'int8.safetensors', [folder], **options)
    with pytest.raises(InputError, match='no text'):
        export(out, [tmp_path / 'blank.png'], **options)
    # Ranges taken from an input of zeros clip every real one.
    monkeypatch.setattr(
        f'{export.__module__}.int8.normalise', lambda *_: np.zeros((1, 3, 32, 32), 'f')
    )
    with pytest.raises(InputError, match='without int8'):
        export(out, [folder], **options)
    assert not out.exists()


def test_an_onnx_file_cannot_name_a_class(onnx_file, tmp_path):
    import onnx

    graph = onnx.load(onnx_file)
    settings = json.loads(graph.metadata_props[0].value)
    settings['head']['postprocessor'] = {'type': 'os.mkdir', 'path': str(tmp_path / 'ran')}
    graph.metadata_props[0].value = json.dumps(settings)
    onnx.save(graph, tmp_path / 'other.onnx')
    with pytest.raises(InputError, match='not a model from'):
        PolyOffsetInferencer(tmp_path / 'other.onnx')
    assert not (tmp_path / 'ran').exists()


def test_a_checkpoint_becomes_small_weights_that_load_from_home(
    inferencer, detector, tmp_path, monkeypatch
):
    monkeypatch.setenv('HOME', str(tmp_path))
    checkpoint = tmp_path / 'iter_9.pth'
    torch.save({'state_dict': detector.state_dict(), 'optimizer': {}}, checkpoint)
    path = export('~/small.safetensors', model=pretrained()[0], weights=checkpoint)
    assert path.stat().st_size < 0.52 * checkpoint.stat().st_size
    assert load_file(path).keys() == detector.state_dict().keys()
    again = PolyOffsetInferencer(pretrained()[0], '~/small.safetensors', 'cpu', SIZE)
    assert again(SIGN) == inferencer(SIGN)


def test_a_checkpoint_cannot_run_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / 'ran'),)

    torch.save({'state_dict': {}, 'meta': MakesAFolder()}, tmp_path / 'a.pth')
    with pytest.raises(InputError, match='refused|safely'):
        PolyOffsetInferencer(weights=tmp_path / 'a.pth')
    assert not (tmp_path / 'ran').exists()


@pytest.mark.parametrize(
    ('options', 'cause'),
    [
        ({'model': 'large'}, 'not a bundled model'),
        ({'model': pretrained()[0]}, 'needs its weights'),
        ({'size': 0}, 'from 32 to'),
        ({'size': 640, 'tile': 640}, 'not both'),
        ({'device': 'gpu'}, 'cannot be used'),
        ({'score_thr': 70}, 'from 0 to 1'),
    ],
)
def test_mistaken_options_name_their_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        PolyOffsetInferencer(**options)


def test_a_checkpoint_with_no_config_detects_as_its_own_config_did(detector, tmp_path):
    cfg = Config.fromfile(training_config())
    cfg.model.det_head.postprocessor.update(text_repr_type='quad', score_thr=0.5, type='os.abort')
    cfg.model.data_preprocessor.size = 640
    meta = {'cfg': cfg.pretty_text + '\nran = __import__("os").abort()'}
    torch.save({'state_dict': detector.state_dict(), 'meta': meta}, tmp_path / 'iter_1.pth')
    (tmp_path / 'last_checkpoint').write_text('/moved/iter_1.pth')
    loaded = load_detector(weights=tmp_path / 'last_checkpoint')
    decoder = loaded.det_head.postprocessor
    assert (decoder.text_repr_type, decoder.score_thr) == ('quad', 0.5)
    assert loaded.data_preprocessor.size == 640


def test_export_keeps_a_file_that_it_did_not_write_from_the_same_model(tmp_path):
    (path := tmp_path / 'a.safetensors').write_bytes(b'mine')
    for _ in range(2):
        export(path, model='small')
    assert [x.read_bytes() for x in tmp_path.glob('*.old*')] == [b'mine']
    with pytest.raises(InputError, match='is the input'):
        export(path, model='small', weights=path)
