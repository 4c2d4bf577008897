"""Lines, reading order, and the direction of short words."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from model_parts import arc, box, iou

from polyoffset_mmocr.decoding.decoder import Words
from polyoffset_mmocr.decoding.text import arrange


def row(x, y, lengths, height=20, gap=8):
    starts = x + np.cumsum([0, *(length + gap for length in lengths[:-1])])
    return [box(start + n / 2, y, n, height) for start, n in zip(starts, lengths, strict=True)]


def turned(lines, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return [[np.float32(word @ [[cos, sin], [-sin, cos]]) for word in line] for line in lines]


def arranged(lines, seed=0):
    """Shuffle the words, which are known by their scores, and arrange them."""
    words = [word.ravel() for line in lines for word in line]
    order = np.random.default_rng(seed).permutation(len(words))
    return arrange(Words(words, np.arange(len(words), dtype=np.float32)).take(order))


def assert_read_in_order(lines, seed=0):
    text = arranged(lines, seed)
    assert text.scores.tolist() == list(range(len(text.scores)))
    assert text.lines.tolist() == [number for number, line in enumerate(lines) for _ in line]


def prose(x, y, count):
    return [row(x, y + 28 * n, np.roll([70, 24, 90, 50, 64], n)) for n in range(count)]


LAYOUTS = {
    'columns': [
        row(200, 0, [150, 200], 40),
        *prose(0, 60, 8),
        *prose(380, 60, 6),
        row(0, 330, [99] * 7),
    ],
    'three columns': [*prose(0, 0, 5), *prose(370, 9, 5), *prose(740, 0, 4)],
    'table': [
        cell
        for y in range(0, 180, 30)
        for cell in (row(0, y, [60, 80]), row(260, y, [8]), row(340, y + 3, [50]))
    ],
    'receipt': [
        cell for y in range(0, 120, 24) for cell in (row(0, y, [90, 80, 90]), row(400, y, [50]))
    ],
}


@pytest.mark.parametrize('layout', LAYOUTS)
@given(degrees=st.sampled_from([90]) | st.floats(-40, 40), seed=st.integers(0, 99))
def test_reading_order(layout, degrees, seed):
    assert_read_in_order(turned(LAYOUTS[layout], degrees), seed)


def test_words_on_an_arc_make_one_bent_line():
    first, second = turned([[arc(0, 0, 200, 30, 50)]], -27) + turned([[arc(0, 0, 200, 30, 50)]], 27)
    assert_read_in_order([first + second])
    (outline,) = arranged([first + second]).as_lines().polygons
    assert iou(outline, arc(0, 0, 200, 30, 104, 24)) > 0.85


def test_a_straight_line_is_one_rectangle():
    lines = turned([row(0, 0, [60, 20, 80]), row(0, 30, [50])], 20)
    text = arranged(lines).as_lines()
    assert text.scores.tolist() == [1, 3] and text.angles == pytest.approx([20, 20], abs=0.1)
    assert iou(text.polygons[0], turned([[box(88, 0, 176, 20)]], 20)[0][0]) > 0.99


@pytest.mark.parametrize('degrees', [0, 15, 90])
def test_a_short_word_follows_its_line(degrees):
    (line,) = turned([[box(40, 0, 80, 20), box(97, 0, 20, 19, 40), box(120, 0, 7, 20)]], degrees)
    text = arranged([line])
    assert text.angles == pytest.approx([degrees] * 3, abs=0.1) and text.lines.tolist() == [0] * 3
    assert iou(text.polygons[1], turned([[box(97, 0, 20, 19)]], degrees)[0][0]) > 0.9
    assert text.crops(np.zeros((200, 200, 3), np.uint8))[2].shape[:2] == (24, 11)


@pytest.mark.parametrize(('height', 'angle'), [(22, 0), (50, 90)])
def test_a_narrow_mark_is_a_word_on_its_side_only_if_it_is_taller_than_the_line(height, angle):
    text = arranged([[box(100, 0, 200, 20)], [box(230, 0, height / 2.5, height)]])
    assert text.angles[text.scores == 1] == pytest.approx([angle], abs=0.1)


def test_a_lone_character_stands_upright_and_a_tilted_word_stays():
    assert arranged([[box(0, 0, 50, 48, 35)]]).angles == pytest.approx([0])
    assert arranged([[box(0, 0, 90, 50, 35)]]).angles == pytest.approx([35], abs=0.1)


@given(st.lists(st.tuples(*[st.floats(1, 200)] * 4, st.floats(-180, 180)), max_size=25))
def test_any_words_come_back_once_in_valid_lines(boxes):
    text = arranged([[box(*numbers)] for numbers in boxes])
    assert sorted(text.scores.tolist()) == list(range(len(boxes)))
    outlines = text.as_lines().polygons
    assert len(outlines) == len(set(text.lines))
    assert all(shapely.Polygon(outline.reshape(-1, 2)).is_valid for outline in outlines)
