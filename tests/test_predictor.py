"""``Predictor`` as programs call it."""

import io
import itertools
import json
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from model_parts import iou
from PIL import Image, ImageDraw, ImageFont, ImageSequence

from polyoffset_mmocr import InputError, Predictor, find_images, pretrained
from polyoffset_mmocr.inference import loading
from polyoffset_mmocr.paths import BUNDLED
from polyoffset_mmocr.runtime.loading import load_detector
from polyoffset_mmocr.runtime.torch_network import TorchNetwork


def sign(words=1):
    image = Image.new('RGB', (240, 180), (230, 200, 90))
    for row in range(words):
        ImageDraw.Draw(image).text(
            (20, 15 + 50 * row), 'MARKET', 'navy', ImageFont.load_default(32)
        )
    return image


def plain(words):
    return [polygon.tolist() for polygon in words.polygons], words.scores.tolist()


@pytest.fixture(scope='module')
def predictor():
    return Predictor('small', device='cpu')


def test_every_kind_of_input_gives_the_same_words(predictor, tmp_path, monkeypatch):
    monkeypatch.setenv('HOME', str(tmp_path))
    exif, path = Image.Exif(), tmp_path / 'turned.png'
    exif[0x0112] = 6
    sign().transpose(Image.Transpose.ROTATE_90).save(path, exif=exif)
    expected, data = plain(predictor(np.array(sign())[..., ::-1])), path.read_bytes()
    assert len(expected[0]) == 1
    kinds = [path, str(path), '~/turned.png', data, bytearray(data), Image.open(path), sign()]
    assert [plain(predictor(kind)) for kind in kinds] == [expected] * len(kinds)
    assert list(map(plain, predictor(kinds))) == [expected] * len(kinds)
    assert list(map(plain, predictor(iter(kinds)))) == [expected] * len(kinds)
    assert predictor([]) == []


def test_an_endless_camera_may_reuse_its_buffer(predictor):
    def camera():
        frame = np.array(sign())
        for words in itertools.cycle([0, 1, 2]):
            frame[:] = sign(words)
            yield frame

    found = itertools.islice(predictor(camera()), 7)
    assert [len(words.scores) for words in found] == [0, 1, 2, 0, 1, 2, 0]


def test_no_page_of_a_tiff_is_dropped_in_silence(predictor, tmp_path):
    file = io.BytesIO()
    sign(1).save(file, 'TIFF', save_all=True, append_images=[sign(3)])
    with pytest.raises(InputError, match='has 2 pages'):
        predictor(file.getvalue())
    pages = predictor(ImageSequence.Iterator(Image.open(file)))
    assert [len(words.scores) for words in pages] == [1, 3]
    (tmp_path / 'a.tif').write_bytes(file.getvalue())
    assert [len(words.scores) for words in predictor(find_images(tmp_path))] == [1, 3]


@pytest.mark.parametrize('weights', [None, pretrained('small')[1]], ids=['onnx', 'torch'])
def test_threads_share_one(weights):
    shared, images = Predictor('small', weights=weights, size=256), [sign(n) for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        together = list(map(plain, pool.map(shared, images * 3)))
    assert together == [plain(shared(image)) for image in images] * 3


@pytest.mark.parametrize(
    ('given', 'cause'),
    [
        ('absent.jpg', 'absent.jpg: not a readable image'),
        (b'<html>', 'bytes given: not a readable image'),
        (None, 'not a NoneType'),
        ([3], 'not a int'),
        (np.zeros((3, 40, 50)), 'channels last'),
        (np.array([['a']]), 'must hold numbers'),
    ],
)
def test_bad_input_names_its_cause(predictor, given, cause):
    with pytest.raises(InputError, match=cause):
        predictor(given)


def test_it_is_made_of_a_network_and_a_decoder(predictor):
    again = Predictor(predictor.network, predictor.decoder, score_thr=1)
    assert again(sign()).polygons == [] and predictor(sign()).polygons
    with pytest.raises(InputError, match='weights='):
        Predictor(*pretrained())
    with pytest.raises(InputError, match="'cuda' cannot be used"):
        Predictor(loading.int8_graph('small'), device='cuda')


@pytest.mark.parametrize('name', BUNDLED)
def test_a_bundled_graph_has_the_settings_of_its_config(name):
    graph, config = Predictor(name, device='cpu'), Predictor(load_detector(name))
    assert json.dumps(graph.decoder.settings()) == json.dumps(config.decoder.settings())
    assert (graph.size, graph.two_sizes) == (config.size, config.two_sizes) == (None, False)


def test_without_onnx_runtime_the_bundled_models_run_in_torch(predictor, monkeypatch):
    monkeypatch.setitem(sys.modules, 'onnxruntime', None)
    fallback = Predictor('small', device='cpu')
    assert isinstance(fallback.network, TorchNetwork)
    assert iou(*fallback(sign()).polygons, *predictor(sign()).polygons) > 0.85
