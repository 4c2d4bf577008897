"""The check of each word against the image: its strips, its network, and what it mends."""

import subprocess
import sys
from importlib.util import find_spec

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from icon_font import write_icon_font
from model_parts import arc, box, iou
from PIL import Image, ImageFont
from safetensors.numpy import load_file
from test_second_look import FONTS, rendered
from tiny_training import TOOLS

# isort: split
from proofreading.training import Network

from polyoffset_mmocr import Predictor
from polyoffset_mmocr.apis.export import export
from polyoffset_mmocr.decoding.decoder import Decoder, Words
from polyoffset_mmocr.decoding.judgement import sign_gains
from polyoffset_mmocr.decoding.proofreader import proofread
from polyoffset_mmocr.decoding.restore import even_margin
from polyoffset_mmocr.decoding.strip_network import NETWORKS, standardise, strip_logits
from polyoffset_mmocr.geometry.strips import ROWS, Strip
from polyoffset_mmocr.paths import BUNDLED, proofreader_weights
from polyoffset_mmocr.runtime.loading import load_detector


def line(text, size=30):
    """Return the pixels of a line of text, and each word's box."""
    page, font = rendered.Page(20 * size, 3 * size, FONTS, 0), ImageFont.truetype(FONTS[0], size)
    words = text.split()
    for index, word in enumerate(words):
        page.word(word, size + font.getlength(' '.join([*words[:index], ''])), 2 * size, font)
    return page.pixels(), np.float32(page.boxes)


def between(left, right, word):
    return np.float32([left, word[1], right, word[1], right, word[5], left, word[5]])


def checked(polygons, image, name='default', score=0.8, **options):
    words = Words(list(polygons), np.full(len(polygons), score, np.float32))
    return proofread(words, image, Decoder(proofreader=name, **options))


@pytest.mark.parametrize('name', BUNDLED)
@pytest.mark.parametrize('size', [14, 30, 300])
def test_joined_words_are_parted_and_a_broken_one_is_joined(name, size):
    image, (first, second, third) = line('behind the building', size)
    middle = (third[0] + third[2]) / 2
    given = [
        between(first[0], second[2], first),
        between(third[0], middle, third),
        between(middle, third[2], third),
    ]
    found = sorted(checked(given, image, name).polygons, key=lambda x: x[::2].min())
    assert len(found) == 3 and min(map(iou, found, (first, second, third))) > 0.8


def test_right_words_keep_their_outlines():
    image, boxes = line("Total 1,250.00 on 03/11/2024 don't")
    found = checked(boxes, image)
    assert np.abs(sorted(found.polygons, key=lambda x: x[0]) - boxes).max() < 0.5
    assert found.scores.min() > 0.78


@pytest.mark.parametrize('name', BUNDLED)
def test_a_place_without_text_loses_its_score(name):
    bricks = np.full((90, 300, 3), 200, np.uint8)
    bricks[30:60, 40:260][:, np.arange(220) % 22 < 16] = 60
    assert checked([np.float32(box(150, 45, 226, 36)).ravel()], bricks, name).scores < 0.7


@pytest.mark.parametrize('name', BUNDLED)
def test_a_letter_whose_box_stands_on_a_corner_is_judged_upright(name):
    image, (own,) = line('G', 120)
    (x, y), side = own.reshape(-1, 2).mean(0), own[5] - own[1]
    assert checked([np.float32(box(x, y, side, side - 2, 42)).ravel()], image, name).scores > 0.8


def test_a_doubtful_word_gains_from_sure_ones_beside_it_and_hopeless_marks_change_nothing():
    def gain(*others):
        outlines = [np.float32(box(50, 50, 80, 20)), *(np.float32(x) for x, _ in others)]
        scores = np.array([0.7, *(score for _, score in others)])
        return sign_gains(outlines, scores, np.full(len(scores), 4))[0]

    near, far, huge = box(140, 50, 80, 20), box(900, 900, 80, 20), box(300, 50, 400, 200)
    assert gain((near, 0.95)) > gain() + 0.05
    for other in ((far, 0.95), (huge, 0.95), (near, 0.3)):
        assert gain(other) == pytest.approx(gain(), abs=0.001)


@pytest.mark.parametrize(('height', 'expected'), [(10, 11.3), (200, 188)])
def test_small_outlines_grow_and_large_ones_shrink(height, expected):
    straight = even_margin(np.float32(box(0, 0, 5 * height, height, 20)).reshape(-1, 2))
    assert iou(straight, box(0, 0, 4 * height + expected, expected, 20)) > 0.99
    bent = np.float32(arc(0, 0, 5 * height, height, 90)).reshape(-1, 2)
    assert cv2.contourArea(even_margin(bent)) / cv2.contourArea(bent) == pytest.approx(
        expected / height, abs=0.03
    )


def test_quads_stay_quads():
    image, (first, second) = line('hidden behind')
    found = checked([between(first[0], second[2], first)], image, text_repr_type='quad')
    assert [len(x) for x in found.polygons] == [8, 8]


@given(st.lists(st.tuples(*[st.floats(-20, 120)] * 2, *[st.floats(1, 90)] * 2), max_size=12))
def test_any_boxes_give_finite_words_with_an_area(boxes):
    image = np.random.default_rng(0).integers(0, 256, (100, 100, 3), np.uint8)
    found = checked([np.float32(box(*x)).ravel() for x in boxes], image)
    assert len(found.polygons) == len(found.scores) and bool(boxes) == bool(found.polygons)
    assert all(iou(x, x) > 0.99 for x in found.polygons)
    assert ((found.scores >= 0) & (found.scores <= 1)).all()


@given(st.floats(0, 360), st.floats(8, 200), st.floats(2, 12))
def test_a_strip_maps_columns_to_the_image_and_back(angle, height, aspect):
    corners = np.array([-aspect - 1j, aspect - 1j, aspect + 1j, -aspect + 1j]) * height / 2
    corners = corners * np.exp(1j * np.radians(angle))
    outline = np.float32(np.c_[corners.real, corners.imag])
    strip = Strip(outline)
    columns = np.arange(0, strip.columns, 7)
    assert (strip.columns_at(strip.points_at(columns)) == columns).all()
    assert iou(strip.part(strip.start, strip.end), outline) > 0.99


def test_a_strip_of_a_word_wider_than_opencv_can_sample():
    image = np.zeros((60, 40000, 3), np.uint8)
    image[:, 20000:] = 255
    pixels = Strip(np.float32(box(20000, 30, 39000, 50)).reshape(-1, 2)).pixels(image)
    assert len(pixels) == ROWS and pixels.mean() == pytest.approx(127.5, abs=1)


@pytest.mark.parametrize('kind', NETWORKS)
def test_the_arrays_compute_what_was_trained(kind):
    torch.manual_seed(0)
    network, rng = Network(kind), np.random.default_rng(0)
    strips = [rng.integers(0, 256, (ROWS, columns, 3), np.uint8) for columns in (40, 120)]
    ribbon = torch.from_numpy(np.concatenate([standardise(x) for x in strips]))
    for _ in range(30):  # so that the norms have statistics to fold
        network(ribbon)
    arrays = {name: x.astype(np.float32) for name, x in network.arrays().items()}
    logits = strip_logits(kind, arrays, [standardise(x) for x in strips])
    assert [len(x) for x in logits] == [10, 30]
    expected = network(ribbon)[:, :2].detach().numpy()
    assert np.concatenate(logits) == pytest.approx(expected, abs=0.02)


def test_it_goes_with_the_bundled_weights_and_not_with_their_config(tmp_path):
    model = load_detector('small', device='cpu')
    exported = export(tmp_path / 'small.safetensors', model='small')
    for same in (model, 'small', exported):
        assert Predictor(same).decoder.proofreader == 'small'
    with torch.no_grad():
        model.backbone.timm_model.conv_stem.weight[0, 0, 0, 0] += 0.01
    assert Predictor(model).decoder.proofreader is None


def test_only_bundled_proofreaders_can_be_named():
    with pytest.raises(ValueError, match='proofreader must be one of'):
        Decoder(proofreader='../other')


def test_the_tool_writes_arrays_like_the_bundled_ones(tmp_path):
    def run(*arguments):
        subprocess.run([sys.executable, TOOLS / 'fit_proofreader.py', *arguments], check=True)

    Image.fromarray(line('behind the building')[0]).save(tmp_path / 'a.jpg')
    (tmp_path / 'gt_a.txt').write_text('30,35,130,35,130,65,30,65,behind\n')
    kinds, out = ('screens', 'pages', 'signs', 'glyphs', 'photos'), tmp_path / 'new.safetensors'
    sources = '--fonts', *FONTS, write_icon_font(tmp_path / 'icons.ttf'), '--labels', tmp_path
    for kind in kinds[: None if find_spec('rapidocr') else -1]:
        run('cut', kind, '--count=2', *sources, '--out', tmp_path / 'strips' / kind)
    shares = [f'{folder}=1' for folder in (tmp_path / 'strips').iterdir()]
    run('train', 'signs', *shares, '--minutes=0.01', '--out', out)
    new, bundled = load_file(out), load_file(proofreader_weights('small', 'signs'))
    assert {k: x.shape for k, x in new.items()} == {k: x.shape for k, x in bundled.items()}
    assert all(np.isfinite(x).all() for x in new.values())
