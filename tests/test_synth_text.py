"""Fonts, shaping, and the fit of polygons to ink."""

from random import Random

import cv2
import numpy as np
import pytest
import shapely
import uharfbuzz as hb
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables._g_l_y_f import Glyph

from polyoffset_mmocr.datasets.synth.boards import Board
from polyoffset_mmocr.datasets.synth.canvas import Canvas, viewpoint
from polyoffset_mmocr.datasets.synth.fonts import FontBook, dejavu_files, open_font
from polyoffset_mmocr.datasets.synth.labels import WordLabel, clip, outline, too_faint
from polyoffset_mmocr.datasets.synth.lines import Phrase, arc, set_column, set_line, wave
from polyoffset_mmocr.datasets.synth.scripts import SCRIPTS
from polyoffset_mmocr.datasets.synth.shaping import make_up, rasterise, shape
from polyoffset_mmocr.datasets.synth.signs import make_sign
from polyoffset_mmocr.datasets.synth.typeset import Typeface
from polyoffset_mmocr.errors import InputError

SANS = next(path for path in dejavu_files() if path.name == 'DejaVuSans.ttf')
FONT = open_font(str(SANS), 0)


@pytest.fixture(scope='module')
def book():
    return FontBook(dejavu_files())


@pytest.fixture(scope='module')
def machine():
    return FontBook()


def share_inside(ink, labels):
    inside = np.zeros_like(ink)
    for label in labels:
        cv2.fillPoly(inside, [np.rint((label.polygon - 0.5) * 16).astype(np.int32)], 1, shift=4)
    return ink[inside > 0].sum() / ink.sum()


def test_arabic_letters_join_and_run_from_the_right():
    run = shape(FONT, 'ببب')
    assert [FONT.get_glyph_name(glyph) for glyph in run.glyphs] == ['uniFE90', 'uniFE92', 'uniFE91']


@pytest.mark.parametrize('name, syllable', [('devanagari', 'कि'), ('bengali', 'কি')])
def test_an_indic_vowel_goes_before_its_consonant(machine, name, syllable):
    if name in machine.missing:
        pytest.skip(f'this machine has no {name} font')
    font = open_font(machine.faces[name][-1].path, machine.faces[name][-1].index)
    assert shape(font, syllable).glyphs[-1] == font.get_nominal_glyph(ord(syllable[0]))


@pytest.mark.parametrize('name', SCRIPTS)
def test_words_keep_to_the_letters_of_their_script(name):
    rng, script = Random(0), SCRIPTS[name]
    assert set(''.join(script.word(rng) for _ in range(1000))) <= set(script.letters)


@pytest.mark.parametrize('name', SCRIPTS)
def test_each_script_is_written(machine, name):
    if name in machine.missing:
        pytest.skip(f'this machine has no {name} font')
    rng = Random(0)
    for _ in range(10):
        run = make_up(rng, *machine.pick(rng, name, 'notice'))
        assert run.glyphs and 0 not in run.glyphs


def test_a_missing_glyph_is_never_drawn():
    assert shape(FONT, 'a中') is None
    assert make_up(Random(0), SCRIPTS['chinese'], FONT) is None


def test_a_blank_glyph_counts_as_missing(tmp_path):
    font = TTFont(SANS)
    font['glyf']['q'] = Glyph()
    font.recalcBBoxes = False
    font.save(tmp_path / 'blank.ttf')
    blank = hb.Font(hb.Face(hb.Blob.from_file_path(str(tmp_path / 'blank.ttf'))))
    assert shape(blank, 'suit') and shape(blank, 'quit') is None


def test_a_script_without_a_font_names_the_package(book):
    assert set(book.faces) == {'latin', 'arabic', 'cyrillic'}
    assert 'thai' in book.notice and 'fonts-noto-core' in book.notice
    with pytest.raises(InputError, match='No font for korean.*install fonts-noto-cjk`'):
        FontBook([SANS], ['latin', 'korean'])


def test_a_broken_font_is_named(tmp_path):
    (tmp_path / 'broken.ttf').write_bytes(b'not a font')
    with pytest.raises(InputError, match='broken.ttf'):
        FontBook([SANS, tmp_path])


@pytest.mark.parametrize(
    'layout',
    [
        lambda phrase: set_line(phrase, 40),
        lambda phrase: set_line(phrase, 40, arc(100)),
        lambda phrase: set_line(phrase, 40, arc(-100)),
        lambda phrase: set_line(phrase, 40, wave(400, 0.5, 1, 0.2)),
        lambda phrase: set_column(phrase, 40),
    ],
    ids=['straight', 'over', 'under', 'wave', 'column'],
)
def test_polygons_hold_the_ink_closely(layout):
    runs = [shape(FONT, 'HOUSE'), shape(FONT, 'BEND')]
    line = layout(Phrase(SCRIPTS['latin'], FONT, runs, 0.3, slant=0.2)).move(250, 250)
    ink = rasterise(FONT, line.glyphs, line.transforms, (0, 0, 500, 500))
    assert share_inside(ink, line.labels) > 0.999
    # Real labels leave about a tenth of their height on each side.
    cores = [shapely.Polygon(label.polygon).buffer(-7).exterior for label in line.labels]
    assert share_inside(ink, [WordLabel(np.array(core.coords), '') for core in cores]) < 0.92


def test_labels_follow_the_ink_through_every_layout_and_view(book):
    pasted = 0
    for seed in range(60):
        rng = Random(seed)
        canvas = Canvas(np.zeros((512, 512, 3), np.uint8), [])
        board = Board(rng, make_sign(rng, book, 36, 300), bare=True)
        if spot := canvas.find(rng, board.size, viewpoint(rng, board.size)):
            pixels, ink = board.paint(spot.ground, spot.busy)
            canvas.paste(pixels, spot.matrix, board.labels, ink)
            assert share_inside(canvas.ink, canvas.labels) > 0.99, seed
            pasted += 1
    assert pasted > 50


@pytest.mark.parametrize('name', ['latin', 'arabic'])
def test_running_text_has_one_label_for_each_word(book, name):
    pixels = np.zeros((200, 400, 4), np.uint8)
    labels = Typeface(Random(1), book, name, 14).write(pixels, (10, 10, 390, 190), (255, 255, 255))
    ink = pixels[..., 0].copy()
    assert len(labels) > 30 and share_inside(ink, labels) == 1
    assert all(share_inside(ink, [label]) > 0 and ' ' not in label.text for label in labels)


@pytest.mark.parametrize('em, blur, ignored', [(20, 0.5, False), (6, 0.5, True), (20, 4, True)])
def test_small_or_blurred_words_are_ignored(em, blur, ignored):
    canvas = Canvas(np.zeros((128, 128, 3), np.uint8), [])
    label = WordLabel(outline((10, 10, 50, 30), em), 'word', em)
    canvas.paste(np.zeros((64, 64, 4), np.uint8), np.eye(3), [label], blur=(blur, blur))
    assert canvas.labels[0].ignore is ignored


@pytest.mark.parametrize('contrast, faint', [(60, False), (5, True)])
def test_faint_words_are_told_from_clear_ones(contrast, faint):
    line = set_line(Phrase(SCRIPTS['latin'], FONT, [shape(FONT, 'word')], 0), 24).move(64, 32)
    ink = rasterise(FONT, line.glyphs, line.transforms, (0, 0, 128, 64))
    image = np.dstack([100 + ink / 255 * contrast] * 3).astype(np.uint8)
    assert too_faint(line.labels[0].polygon, image, ink) is faint


def test_a_word_at_the_edge_is_cut_and_if_mostly_gone_ignored():
    labels = [WordLabel(outline((x, 10, x + 40, 20), 0), str(x)) for x in (10, 64, 90, 120)]
    kept = clip(labels, 100, 100)
    assert [(x.text, x.ignore) for x in kept] == [('10', False), ('64', False), ('90', True)]
    assert max(label.polygon.max() for label in kept) == 100
