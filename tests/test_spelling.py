"""The choice among a word's possible spellings."""

import itertools
import math
from collections import Counter

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from polyoffset_mmocr import Reader
from polyoffset_mmocr.inference.recogniser import Recognition
from polyoffset_mmocr.inference.spelling import likeliest, respelt, spellings

pytest.importorskip('wordfreq')


def reading(text, rivals=None, chance=0.2):
    """Return a reading of the text in which the characters at some places have a rival."""
    steps = []
    for place, character in enumerate(text):
        rival = (rivals or {}).get(place)
        steps += [{character: 1} if rival is None else {character: 1 - chance, rival: chance}]
        steps += [{'': 1}]
    return Recognition(text, 0.9, steps=steps, starts=range(0, len(steps), 2))


@given(st.lists(st.tuples(*[st.floats(0.01, 1)] * 3), max_size=4))
def test_a_spelling_has_the_chances_of_all_its_paths(rows):
    steps = [dict(zip(('', 'a', 'b'), np.divide(row, sum(row)), strict=True)) for row in rows]
    expected = Counter()
    for path in itertools.product(*steps):
        text = ''.join(character for character, _ in itertools.groupby(path))
        expected[text] += math.prod(step[x] for step, x in zip(steps, path, strict=True))
    del expected['']
    assert dict(spellings(steps)) == pytest.approx(dict(expected))


@pytest.mark.parametrize(
    ('text', 'rivals', 'word'),
    [
        ('foad', {2: 'o'}, 'food'),
        ('0FF!', {0: 'O'}, 'OFF!'),
        ('GARDENSI', {7: ''}, 'GARDENS'),
        ('Strabe', {4: 'ß'}, 'Straße'),
        ('boulangene', {8: 'ri'}, 'boulangerie'),
    ],
)
def test_an_unclear_letter_is_that_of_a_known_word(text, rivals, word):
    assert likeliest([reading(text, rivals)]) == word


@pytest.mark.parametrize(
    ('text', 'rivals'),
    [
        ('50', {0: 'S', 1: 'O'}),
        ('A1', {1: 'I'}),
        ('x', {0: 'a'}),
        ('ABC 88', {4: '0', 5: '0'}),
        ('QZXW', {1: 'K'}),
        ('北京', {1: '景'}),
    ],
)
def test_numbers_codes_and_unknown_words_stay_as_they_look(text, rivals):
    assert likeliest([reading(text, rivals, chance=0.45)]) == text


def test_a_clear_letter_stays_however_long_the_known_word():
    assert likeliest([reading('internationol', {11: 'a'}, chance=5e-4)]) == 'internationol'


def test_a_spelling_that_both_crops_allow_wins():
    assert likeliest([reading('QZA', {2: 'W'}, 0.3), reading('QZJ', {2: 'W'}, 0.3)]) == 'QZW'


def test_in_a_line_only_the_letters_of_unclear_words_change():
    line = reading('No. P.T. Finai prico:9.50', {5: '', 13: 'l', 17: ' ', 19: 'e', 23: 'S'})
    assert respelt(line, 4, len(line.text)) == 'P.T. Final price:9.50'


def test_readings_without_steps_give_the_surest_text():
    assert likeliest([Recognition('foad ', 0.9), Recognition('food', 0.8)]) == 'foad'
    assert likeliest([Recognition('', 0, steps=[{'': 0.6, 'a': 0.2, 'b': 0.2}])]) == ''


def test_printed_spelling_mistakes_are_read_as_printed():
    pytest.importorskip('rapidocr')
    text = 'Resturant opan\nrecieve Fresk foad\n'
    image = Image.new('RGB', (400, 160), 'white')
    ImageDraw.Draw(image).text((30, 30), text, 'black', ImageFont.load_default(32), spacing=20)
    assert str(Reader(device='cpu')(cv2.GaussianBlur(np.array(image), (0, 0), 0.8))) == text
