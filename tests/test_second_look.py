"""Text of any size, by default: the parts on a network that sees white bars, and then the whole."""

import cv2
import matplotlib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mmocr.apis import TextDetInferencer
from model_parts import box, ideal_maps, iou
from tiny_training import TOOLS  # noqa: F401

# isort: split
from benchmarks import _rendered as rendered

from polyoffset_mmocr import PolyOffsetInferencer, Predictor, pretrained
from polyoffset_mmocr.decoding.decoder import Decoder
from polyoffset_mmocr.evaluation import Sample, Scorer
from polyoffset_mmocr.inference.looks import Look, View, look_at
from polyoffset_mmocr.inference.mixing import mix_maps, words_of_looks
from polyoffset_mmocr.inference.second_look import with_second_look
from polyoffset_mmocr.inference.sheets import pack_sheets, tile_spans
from polyoffset_mmocr.paths import BUNDLED

BLANK = np.zeros((288, 720, 3), np.uint8)
FONTS = [f'{matplotlib.get_data_path()}/fonts/ttf/DejaVu{name}.ttf' for name in ('Sans', 'Serif')]


class Counting:
    """Wraps a network, and keeps the shapes of its inputs."""

    def __init__(self, network, on_gpu=False):
        self.network, self.on_gpu, self.shapes = network, on_gpu, []
        self.mean = getattr(network, 'mean', (0, 0, 0))

    def __call__(self, pixels):
        self.shapes.append(pixels.shape[:2])
        return self.network(pixels)

    @property
    def pixels(self):
        return sum(height * width for height, width in self.shapes)


def counting(name='default', on_gpu=False):
    predictor = Predictor(name, device='cpu')
    predictor.network = Counting(predictor.network, on_gpu)
    return predictor


def hmean(text, boxes):
    return Scorer([Sample(boxes, [False] * len(boxes), text.polygons, text.scores)]).score().hmean


@given(st.integers(1, 9000), st.integers(128, 2000))
def test_tiles_cover_a_length_once_with_room_around_each_seam(length, side):
    spans = tile_spans(length, side)
    covered = np.concatenate([np.arange(length)[x.seen][::2][x.source] for x in spans])
    assert covered.tolist() == list(range(0, length, 2))
    assert max(x.seen.stop - x.seen.start for x in spans) <= side
    assert all(x.source.start >= 8 for x in spans[1:])


@given(st.lists(st.tuples(st.integers(1, 2200), st.integers(1, 1500)), max_size=12), st.booleans())
def test_every_piece_has_a_place_of_its_own(shapes, on_gpu):
    sheets = pack_sheets(shapes, on_gpu)
    assert sorted(index for sheet in sheets for index in sheet.places) == list(range(len(shapes)))
    for sheet in sheets:
        taken = np.zeros(sheet.shape, np.uint8)
        for index, (top, left) in sheet.places.items():
            taken[top : top + shapes[index][0], left : left + shapes[index][1]] += 1
        assert (taken == 1).sum() == sum(np.prod(shapes[index]) for index in sheet.places)
        assert not any(side % (256 if on_gpu else 32) for side in sheet.shape)


@given(st.integers(1, 700), st.integers(1, 700), st.booleans())
def test_maps_of_tiles_and_sheets_are_those_of_the_whole(height, width, on_gpu):
    image = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    network = Counting(lambda pixels: pixels[::2, ::2].transpose(2, 0, 1).astype('f'), on_gpu)
    (look,) = look_at(network, image, [View.at_scale((0, 0, width, height), 1)], tile=200)
    np.testing.assert_array_equal(look.maps, image[::2, ::2].transpose(2, 0, 1))


def ideal_look(words, view, log_offset=True):
    moved = [(word - view.box[:2]) * view.zoom for word in words]
    return Look(view, ideal_maps(moved, view.shape, log_offset=log_offset).numpy().copy())


@pytest.mark.parametrize('log_offset', [True, False])
def test_mixing_two_scales_keeps_a_words_outline(log_offset):
    word, decoder = box(420, 200, 160, 40, 10), Decoder(log_offset=log_offset)
    earlier = ideal_look([word], View.at_scale((0, 0, 640, 320), 0.5), log_offset)
    look = ideal_look([word], View.at_scale((290, 130, 546, 290), 1.5), log_offset)
    look.maps[:3] = look.maps[:3].clip(-2, -0.5)  # on its own, it would miss the word
    mix_maps(look, [earlier], 0.45, decoder.layout)
    assert iou(word, *look.words(decoder).polygons) > 0.85


def test_a_word_that_two_looks_see_comes_once_and_whole():
    words = [box(200, 100, 300, 50), box(100, 200, 100, 40)]
    whole, part = (View.at_scale(x, 1) for x in ((0, 0, 400, 256), (0, 40, 200, 256)))
    looks = [ideal_look(words[:1], whole), ideal_look(words, part)]
    looks[0].maps[:3] = looks[0].maps[:3].clip(max=2)  # the cut piece is the surer one
    found = words_of_looks(looks, Decoder(), BLANK).polygons
    assert len(found) == 2 and min(map(iou, words, found)) > 0.9


@pytest.mark.parametrize(
    ('logit', 'scale', 'looked_again'), [(-1.5, 1, False), (0, 1, True), (-1.5, 0.3, True)]
)
def test_a_faint_speck_gets_a_second_look_only_if_it_may_be_a_blur(logit, scale, looked_again):
    view = View.at_scale((0, 0, 720, 288), scale)
    first = ideal_look([box(300, 150, 120, 40)], view)
    first.maps[:3] = first.maps[:3].clip(max=logit)
    looks = with_second_look(
        lambda views: [ideal_look([], x) for x in views], [first], Decoder().layout, BLANK
    )
    assert (len(looks) > 1) == looked_again


PAGES = {
    'one word of 1000 px': lambda: rendered.crop(1000, FONTS, 1),
    'a tight crop': lambda: rendered.crop(80, FONTS, 3),
    'large lines': lambda: rendered.block(300, FONTS, 0),
    'fine print on a large scan': lambda: rendered.scan(12, FONTS, 0),
    'all sizes together': lambda: rendered.poster(FONTS, 0),
    'a long page': lambda: rendered.column(640, 6000, 16, FONTS, 0),
    'a banner': lambda: rendered.column(20000, 30, 20, FONTS, 0),
    'a strip': lambda: rendered.column(40, 12000, 14, FONTS, 0),
}


@pytest.mark.parametrize('name', BUNDLED)
@pytest.mark.parametrize('kind', PAGES)
def test_text_of_any_size_is_found_by_default(name, kind):
    page = PAGES[kind]()
    assert hmean(Predictor(name, device='cpu')(page.pixels()), page.boxes) > 0.9


@pytest.mark.parametrize(
    'kind', ['large-text', 'tight-crop', 'long-screenshot', 'single-digits', 'seven-segment']
)
def test_the_known_cases(shared_data, kind):
    paths = sorted((shared_data.parent / 'cases/images' / kind).glob('*.png'))
    assert paths
    for path, text in zip(paths, Predictor(device='cpu')(paths), strict=True):
        boxes = np.loadtxt(
            path.with_name(f'gt_{path.stem}.txt'), delimiter=',', usecols=range(8), ndmin=2
        )
        assert hmean(text, boxes) >= 0.99, path.name


def test_a_paragraph_that_shows_only_in_patches_is_found_whole():
    page = rendered.scan(16, [f'{matplotlib.get_data_path()}/fonts/ttf/STIXGeneral.ttf'], 55)
    found = Predictor(device='cpu')(page.pixels())
    sample = Sample(page.boxes, [False] * len(page.boxes), found.polygons, found.scores)
    assert Scorer([sample]).errors()['misses'] <= 2


def test_work_follows_the_text():
    blank, page, long = (counting('small') for _ in range(3))
    assert blank(np.full((3000, 4000, 3), 200, np.uint8)).polygons == []
    assert blank.network.pixels < 800_000
    page(rendered.column(600, 1500, 24, FONTS, 0).pixels())
    long(rendered.column(600, 15000, 24, FONTS, 0).pixels())
    assert page.network.pixels < 600 * 1500 and long.network.pixels < 11 * page.network.pixels


def test_a_gpus_sheets_have_few_shapes_and_give_the_same_words():
    predictor = counting('small', on_gpu=True)
    for seed in range(6):
        page = rendered.scan(40 + 30 * seed, FONTS, seed)
        assert hmean(predictor(page.pixels()), page.boxes) > 0.9
    assert len(set(predictor.network.shapes)) <= 4


def test_a_size_is_one_look_and_two_sizes_adds_the_second():
    image = rendered.crop(60, FONTS, 1).pixels()
    image = cv2.copyMakeBorder(image, 300, 300, 300, 300, cv2.BORDER_REPLICATE)
    one, two = (Predictor('small', size=320, two_sizes=x).looks(image) for x in (False, True))
    assert [max(look.view.shape) for look in one] == [320] and two[0].view == one[0].view
    assert two[1].view.scale > 1.5 * two[0].view.scale
    (full,) = Predictor('small', tile=256).looks(image)
    assert full.view.shape == image.shape[:2]


def test_both_inferencers_look_twice():
    page = rendered.crop(400, FONTS, 1)
    for inferencer in (PolyOffsetInferencer('small'), TextDetInferencer(*pretrained('small'))):
        (found,) = inferencer(page.pixels(), progress_bar=False)['predictions']
        assert iou(*found['polygons'], *page.boxes) > 0.6


@pytest.mark.parametrize(('sure', 'found'), [(5, 5), (50, 51)])
def test_a_doubtful_word_counts_only_on_a_page(sure, found):
    words = [box(40 + 70 * (n % 10), 20 + 40 * (n // 10), 50, 20) for n in [*range(sure), 60]]
    look = ideal_look(words, View.at_scale((0, 0, 720, 288), 1))
    look.maps[:3, 120:] = look.maps[:3, 120:].clip(max=0.6)
    assert len(words_of_looks([look], Decoder(page_bonus=0.33), BLANK).polygons) == found
