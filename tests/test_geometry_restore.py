import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from polyoffset_mmocr.decoding.restore import restore_polygon, restore_quad
from polyoffset_mmocr.geometry.polygons import is_simple, signed_area


def contours_of(mask):
    found = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return [contour[:, 0] for contour in found]


def kernel_of(shape, side=400):
    y, x = np.mgrid[:side, :side]
    (contour,) = contours_of(shapely.contains_xy(shape, x, y))
    return contour


def iou(points, shape):
    polygon = shapely.Polygon(points)
    return polygon.intersection(shape).area / polygon.union(shape).area


def test_an_upright_box_comes_back_exactly_from_its_top_left_corner():
    contour = kernel_of(shapely.box(29.5, 49.5, 129.5, 59.5))
    expected = np.array([[20, 40], [140, 40], [140, 70], [20, 70]]) - 0.5
    np.testing.assert_allclose(restore_quad(contour, 10.5), expected, atol=1e-3)
    np.testing.assert_allclose(restore_polygon(contour, 10.5), expected, atol=1e-3)
    assert iou(restore_polygon(contour, 10.5, corners=False), shapely.Polygon(expected)) > 0.999


def test_the_round_kernel_of_one_character_gives_a_box_and_a_tight_bend_does_not():
    blob = shapely.Point(200, 200).buffer(40)
    assert len(restore_polygon(kernel_of(blob), 12)) == 4
    bend = blob - shapely.Point(200, 200).buffer(28) - shapely.box(0, 215, 400, 400)
    assert iou(restore_polygon(kernel_of(bend), 12), bend.buffer(12)) > 0.85


def test_a_negative_distance_shrinks_until_nothing_is_left():
    contour = kernel_of(shapely.box(19.5, 39.5, 139.5, 69.5))
    assert iou(restore_polygon(contour, -4.5), shapely.box(24.5, 44.5, 134.5, 64.5)) > 0.999
    assert restore_polygon(contour, -20) is None
    assert is_simple(restore_quad(contour, -20))


@pytest.mark.parametrize('degrees', [45, 120, 250])
def test_corners_of_an_arc_with_round_ends_are_restored(degrees):
    angles = np.radians(np.linspace(0, degrees, 60))
    line = shapely.LineString(200 + 140 * np.c_[np.cos(angles), np.sin(angles)])
    word = line.buffer(24, cap_style='square')
    contour = kernel_of(line.buffer(10))
    plain, square = (restore_polygon(contour, 14.5, corners=flag) for flag in (False, True))
    missed = [word.difference(shapely.Polygon(points)).area for points in (plain, square)]
    assert missed[1] < missed[0] - 100  # the four corners
    assert iou(square, word) > 0.92


@settings(max_examples=150)
@given(st.integers(0, 2**32 - 1), st.floats(-3, 20), st.booleans())
def test_any_kernel_gives_a_valid_clockwise_polygon(seed, distance, corners):
    # Noise holds single pixels, zigzags one pixel wide, dumbbells and rings.
    random = np.random.default_rng(seed)
    for contour in contours_of(random.random((24, 24)) < random.uniform(0.1, 0.6)):
        polygon = restore_polygon(contour, distance, corners)
        assert polygon is not None or distance < 0.5
        for points in (polygon, restore_quad(contour, distance)):
            if points is not None:
                assert points.dtype == np.float32
                assert is_simple(points)
                assert signed_area(points) > 0
