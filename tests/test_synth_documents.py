"""Tables, forms, receipts, displays and scans: what gets a label, and what gets none."""

import re
from random import Random

import cv2
import numpy as np
import pytest
import shapely
from icon_font import write_icon_font

from polyoffset_mmocr.datasets.synth.codes import matrix_code
from polyoffset_mmocr.datasets.synth.fonts import FontBook, dejavu_files
from polyoffset_mmocr.datasets.synth.forms import Form
from polyoffset_mmocr.datasets.synth.generator import TextImageGenerator
from polyoffset_mmocr.datasets.synth.labels import WordLabel, outline
from polyoffset_mmocr.datasets.synth.pictograms import pictogram
from polyoffset_mmocr.datasets.synth.scanner import scan, wiped_out
from polyoffset_mmocr.datasets.synth.segments import set_reading
from polyoffset_mmocr.datasets.synth.sheets import BLACK, WHITE, TextSheet
from polyoffset_mmocr.datasets.synth.typeset import Typeface


@pytest.fixture(scope='module')
def book():
    return FontBook(dejavu_files())


def slate(seed=0, size=(600, 200)):
    return TextSheet(Random(seed), size, 20, (BLACK, WHITE))


def ink_box(mask):
    x, y, width, height = cv2.boundingRect(np.uint8(mask > 60))
    return np.array([x, y, x + width, y + height])


def all_labelled(mask, labels):
    ys, xs = np.nonzero(mask > 60)
    region = shapely.union_all([shapely.Polygon(label.polygon) for label in labels])
    return len(xs) > 0 and shapely.contains_xy(region, xs + 0.5, ys + 0.5).all()


@pytest.mark.parametrize(
    'style',
    [{}, dict(use='mono'), dict(use='hand'), dict(dots=True), dict(stretch=0.7, tracking=-0.05)],
    ids=['print', 'mono', 'hand', 'dots', 'tight'],
)
def test_only_a_space_parts_two_labels(book, style):
    text = "RM 5.90 16108.60 don't 12/03/2019 7"
    for seed in range(5):
        sheet = slate(seed)
        face = Typeface(sheet.rng, book, 'latin', 20, **style)
        sheet.put(face, text, (10, 590), 100)
        assert [x.text for x in sheet.labels if not x.ignore] == text.split()
        assert all_labelled(sheet.pixels[..., 0], sheet.labels)

        alone = slate(seed)
        alone.put(face, '210.00', (10, 590), 100, align=1)
        margin = (0.062 * 20 + 1) * np.array([-1, -1, 1, 1])
        expected = ink_box(alone.pixels[..., 0]) + margin
        assert alone.labels[0].instance()['bbox'] == pytest.approx(expected, abs=1.5)


def test_a_word_that_does_not_fit_is_neither_drawn_nor_labelled(book):
    sheet = slate()
    face = Typeface(sheet.rng, book, 'latin', 20)
    sheet.put(face, 'international', (10, 60), 100)
    sheet.put(face, 'low', (10, 590), 205)
    assert not sheet.labels and not sheet.pixels[..., :3].any()


def test_a_lone_colon_is_ignored_and_a_lone_digit_is_not(book):
    sheet = slate()
    sheet.put(Typeface(sheet.rng, book, 'latin', 20), 'Qty : 1', (10, 590), 100)
    assert [label.ignore for label in sheet.labels] == [False, True, False]


def test_tills_get_monospaced_fonts(book):
    for seed in range(20):
        font = book.pick(Random(seed), 'latin', 'mono')[1]
        assert len({font.get_glyph_h_advance(font.get_nominal_glyph(ord(x))) for x in 'iW.'}) == 1


def test_a_spaced_heading_and_a_column_are_labelled_whole(book):
    across, down = slate(), slate(size=(100, 400))
    face = Typeface(across.rng, book, 'latin', 20, tracking=1.5)
    across.put(face, 'HEAD', (10, 590), 100)
    down.labels += face.column(down.pixels, 50, (10, 390), WHITE)
    for sheet in (across, down):
        assert len(sheet.labels) == 1 and all_labelled(sheet.pixels[..., 0], sheet.labels)
        assert np.ptp(sheet.labels[0].polygon, axis=0).max() > 130


@pytest.mark.parametrize('text', ['518.3', '  1:07', '-2047.6', '1'])
def test_a_reading_has_one_label_round_its_lit_bars(text):
    for seed in range(8):
        reading = set_reading(Random(seed), text, 60)
        assert reading.label.text == text.strip() and all_labelled(reading.lit, [reading.label])
        assert np.abs(reading.label.instance()['bbox'] - ink_box(reading.lit)).max() < 20
        assert reading.ghost.sum() > reading.lit.sum()


def test_digits_light_their_own_bars():
    eight, one, none = (set_reading(Random(0), text, 60) for text in ('8', '1', ' 8'))
    assert (eight.lit == eight.ghost).all()
    assert one.lit.sum() / eight.lit.sum() == pytest.approx(2 / 7, abs=0.06)
    assert none.lit.sum() / none.ghost.sum() == pytest.approx(0.5, abs=0.02)


def test_a_qr_code_is_found_by_a_qr_detector():
    codes = (np.pad(matrix_code(Random(seed), 200), 40) for seed in range(10))
    assert sum(cv2.QRCodeDetector().detect(~code)[0] for code in codes) >= 5


def test_labels_follow_a_skewed_scan(book):
    for seed in range(12):
        sheet = TextSheet(Random(seed), (600, 200), 24, (WHITE, BLACK))
        for x in (20, 540):
            sheet.panel((x, 90, x + 39, 109), BLACK)
            sheet.labels.append(WordLabel(outline((x, 90, x + 40, 110), 24), 'bar', 24))
        image, labels = scan(sheet.rng, sheet)
        assert len(labels) == 2
        for label in labels:
            x, y = label.polygon.mean(0).round().astype(int)
            assert (image[y - 7 : y + 7, x - 16 : x + 16] < 128).mean() > 0.98, seed


def test_a_sideways_serial_number_has_its_label(book):
    found = 0
    for seed in range(25):
        form = Form(Random(seed), book, (500, 400))
        for label in form.labels:
            width, height = np.ptp(label.polygon, axis=0)
            if len(label.text) == 9 and height > 2 * width:
                margin = cv2.absdiff(form.pixels, np.full_like(form.pixels, form.pixels[0, 0]))
                margin[:, : int(label.polygon[:, 0].min())] = 0
                assert all_labelled(margin[..., 1], [label]), seed
                found += 1
    assert found >= 3


def test_a_word_that_a_scan_erases_or_blots_is_told():
    before = np.zeros((20, 90), np.uint8)
    before[:, ::2] = 255
    after = before.copy()
    after[:, 30:60], after[:, 60:] = 0, 255
    labels = [WordLabel(outline((x + 5, 5, x + 25, 15), 0), 'word') for x in (0, 30, 60)]
    assert wiped_out(before, after, labels).tolist() == [False, True, True]


@pytest.mark.parametrize(
    'kind, patterns',
    [
        ('table', [r'\d', r'[A-Z]', r'\d+\.\d\d']),
        ('form', [r'\w+:', r'\d+/\d+/\d+']),
        ('receipt', [r'\d', r'\d+\.\d\d', 'RM', r'\d+:\d\d']),
        ('display', [r'\d+\.\d+', r'\d+:\d\d']),
        ('placard', [r'[A-Z]']),
        ('tiles', [r'[A-Z]', r'\d', r'\w{3,}']),
    ],
)
def test_each_kind_has_its_words_and_they_do_not_collide(kind, patterns):
    source = TextImageGenerator(448, dejavu_files(), scripts='latin', kinds={kind: 1})
    texts, collisions = [], 0
    for index in range(20):
        words = [word for word in source.render(index)[1] if not word['ignore']]
        texts += [word['text'] for word in words]
        shapes = np.array([shapely.Polygon(np.reshape(x['polygon'], (-1, 2))) for x in words])
        if words:
            middles = shapely.point_on_surface(shapes)
            collisions += shapely.contains(shapes[:, None], middles).sum() - len(words)
    assert collisions == 0 and not any(' ' in text or '---' in text for text in texts)
    assert [x for x in patterns if not any(re.fullmatch(x, text) for text in texts)] == []


def test_an_icon_font_gives_pictograms_but_no_letters(tmp_path, book):
    more = FontBook([*dejavu_files(), write_icon_font(tmp_path / 'icons.ttf')])
    assert more.faces == book.faces and not book.icons
    assert [font.characters for font in more.icons] == ['\u2600\ue001']

    def squares(icons):
        figures = [pictogram(Random(seed), 64, icons)[0] for seed in range(40)]
        sides = [np.ptp(ink_box(x).reshape(2, 2), axis=0).prod() for x in figures]
        return sum((x > 60).sum() > 0.97 * area > 0 for x, area in zip(figures, sides, strict=True))

    assert squares(more.icons) >= 12 and squares(book.icons) == 0
