import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyoffset_mmocr.geometry.centerline import straighten, to_points

CENTRE, INNER, OUTER = 200 + 200j, 120, 160


def arc(start, end):
    """An arc whose blue rises in reading order, and whose green rises towards its bottom edge."""
    y, x = np.mgrid[:400, :400] + 0.5
    offset = x + 1j * y - CENTRE
    turn = np.angle(offset * np.exp(-1j * np.radians(start + end) / 2), deg=True)
    depth = (np.abs(offset) - INNER) / (OUTER - INNER)
    channels = [turn / (end - start) + 0.5, 1 - depth if end > start else depth, 0 * x]
    image = np.uint8(255 * np.dstack(channels).clip(0, 1))
    directions = np.exp(1j * np.radians(np.linspace(start, end, 15)))
    return image, to_points(CENTRE + np.r_[OUTER * directions, INNER * directions[::-1]])


@pytest.mark.parametrize(('start', 'end'), [(-130, -50), (-215, 35), (160, 20), (-100, 0)])
@pytest.mark.parametrize(('roll', 'step'), [(0, 1), (7, -1)])
def test_an_arc_comes_out_level_and_in_reading_order(start, end, roll, step):
    image, polygon = arc(start, end)
    crop = straighten(image, np.roll(polygon, roll, 0)[::step].ravel(), height=32, margin=0) / 255
    assert crop.shape[1] / 32 == pytest.approx(np.radians(abs(end - start)) * 140 / 40, rel=0.08)
    down, along = (np.mgrid[:32, : crop.shape[1]].T + 0.5).T / np.reshape(crop.shape[:2], (2, 1, 1))
    assert np.abs(crop[..., 0] - along).mean() < 0.02
    assert np.abs(crop[..., 1] - down).mean() < 0.04


@pytest.mark.parametrize(('width', 'height', 'turns'), [(60, 20, 0), (20, 26, 0), (20, 60, 1)])
def test_an_upright_box_gives_its_own_pixels(width, height, turns):
    image = np.random.default_rng(0).integers(0, 255, (100, 100, 3), np.uint8)
    box = np.array([[0, 0], [width, 0], [width, height], [0, height]]) + 10
    expected = np.rot90(image[10 : 10 + height, 10 : 10 + width], turns)
    for roll in range(4):
        np.testing.assert_array_equal(straighten(image, np.roll(box, roll, 0), margin=0), expected)


def test_a_margin_widens_every_side():
    image = np.random.default_rng(0).integers(0, 255, (100, 100, 3), np.uint8)
    crop = straighten(image, [20, 20, 80, 20, 80, 40, 20, 40], margin=0.25)
    np.testing.assert_array_equal(crop, image[15:45, 15:85])


@pytest.mark.filterwarnings('error')
@given(st.lists(st.tuples(st.integers(-30, 90), st.integers(-30, 90)), min_size=3, max_size=9))
def test_any_polygon_gives_a_crop(points):
    crop = straighten(np.full((50, 50, 3), 7, np.uint8), np.array(points), height=16)
    assert len(crop) == 16 and (crop == 7).all()
