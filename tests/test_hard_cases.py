"""What the bundled models were taught besides words in photos."""

import cv2
import numpy as np
import pytest
from model_parts import box
from PIL import Image, ImageDraw, ImageFont
from test_second_look import FONTS, hmean

# isort: split
from benchmarks import _hard_cases as cases

from polyoffset_mmocr import Predictor
from polyoffset_mmocr.decoding.decoder import Words
from polyoffset_mmocr.decoding.text import arrange
from polyoffset_mmocr.paths import BUNDLED


@pytest.mark.parametrize('name', BUNDLED)
@pytest.mark.parametrize('kind', [cases.numbers, cases.lone_characters, cases.qr_codes])
def test_numbers_and_lone_characters_are_words_and_codes_are_not(name, kind):
    predictor = Predictor(name, device='cpu')
    for page in (kind(FONTS, seed) for seed in range(20, 23)):
        assert hmean(predictor(page.pixels()), page.boxes) > 0.95


def sign(large, caption, degrees=0):
    image = Image.new('RGB', (400, 400), 'white')
    font = ImageFont.truetype(FONTS[0], 220 // len(large))
    ImageDraw.Draw(image).text((200, 160), large, 'black', font, anchor='mm')
    image = image.rotate(degrees, center=(200, 160), fillcolor='white')
    ImageDraw.Draw(image).text((100, 340), caption, 'black', ImageFont.truetype(FONTS[0], 36))
    return np.array(image)


def test_a_large_one_over_a_caption_is_cropped_upright():
    image = cv2.resize(sign('1', 'Platform'), None, fx=0.55, fy=1)
    for lines in (False, True):
        text = Predictor(device='cpu', lines=lines, score_thr=0.5)(image)
        assert text.angles == pytest.approx([0, 0], abs=15)
        height, width = text.crops(image)[0].shape[:2]
        assert height > 1.5 * width


@pytest.mark.parametrize('character', '17JI')
def test_the_pixels_set_a_narrow_character_upright_when_it_is_alone(character):
    image = cv2.resize(sign(character, ''), None, fx=0.55, fy=1)
    x, y, width, height = cv2.boundingRect(255 - image[..., 0])
    outline = np.float32(box(x + width / 2, y + height / 2, width + 10, height + 10)).ravel()
    words = Words([outline], np.ones(1, np.float32))
    assert arrange(words).angles == pytest.approx([90])
    assert arrange(words, image=image).angles == pytest.approx([0], abs=1e-3)


@pytest.mark.parametrize('word', ['OFF', 'HILL'])
def test_a_word_on_its_side_is_not_taken_for_one_character(word):
    text = Predictor(device='cpu')(sign(word, 'Platform', 90))
    assert sorted(np.abs(text.angles)) == pytest.approx([0, 90], abs=15)
