"""What the bundled models were taught besides words in photos."""

import pytest
from test_second_look import FONTS, hmean

# isort: split
from benchmarks import _hard_cases as cases

from polyoffset_mmocr import Predictor
from polyoffset_mmocr.paths import BUNDLED


@pytest.mark.parametrize('name', BUNDLED)
@pytest.mark.parametrize('kind', [cases.numbers, cases.lone_characters, cases.qr_codes])
def test_numbers_and_lone_characters_are_words_and_codes_are_not(name, kind):
    predictor = Predictor(name, device='cpu')
    for page in (kind(FONTS, seed) for seed in range(20, 23)):
        assert hmean(predictor(page.pixels()), page.boxes) > 0.95
