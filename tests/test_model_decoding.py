import cv2
import numpy as np
import pytest
import shapely
import torch
from hypothesis import given
from hypothesis import strategies as st
from model_parts import arc, box, decode, ideal_maps, iou
from scipy import ndimage

from polyoffset_mmocr.decoding.components import Components
from polyoffset_mmocr.decoding.suppress import suppress_by_score

PAPER = dict(alphas=(0.6, 0.75, 0.9, 1.25), log_offset=False)


def best_ious(words, polygons):
    return [max(iou(word, polygon) for polygon in polygons) for word in words]


def kernel_maps(*kernels):
    """Maps of one level for each mask, with no border and an A/L of 6."""
    text = torch.from_numpy(np.stack(kernels) > 0) * 8.0 - 4
    return torch.cat([text, torch.full_like(text, -8), torch.full_like(text, np.log(6))])


@pytest.mark.parametrize('degrees', [0, 27, 90])
@pytest.mark.parametrize('shape', ['quad', 'poly'])
def test_a_long_line_and_a_square_are_both_recovered(degrees, shape):
    words = [box(400, 400, 640, 32, degrees), box(700, 90, 60, 60, degrees)]
    polygons, _ = decode(ideal_maps(words, (800, 800)), text_repr_type=shape)
    assert len(polygons) == 2 and min(best_ious(words, polygons)) >= 0.9
    assert all(polygon.dtype == np.float32 and polygon.shape == (8,) for polygon in polygons)


@pytest.mark.parametrize('alpha', PAPER['alphas'])
def test_each_of_the_papers_levels_restores_the_word(alpha):
    word = box(150, 100, 160, 40, 15)
    maps = ideal_maps([word], (200, 300), border='ring', **PAPER)
    (polygon,), _ = decode(maps, use_alphas=[alpha], suppression='score', **PAPER)
    assert iou(word, polygon) > 0.9
    assert len(decode(maps, suppression='score', **PAPER)[0]) == 1


@pytest.mark.parametrize(
    'words',
    [
        [box(50, 40, 60, 20), box(112, 40, 60, 20)],
        [box(40, 20 + 20 * row, 12, 18) for row in range(8)],
    ],
)
def test_words_two_pixels_apart_stay_separate(words):
    polygons, _ = decode(ideal_maps(words, (192, 192)))
    assert len(polygons) == len(words) and min(best_ious(words, polygons)) > 0.8


def test_an_arc_becomes_a_curved_polygon():
    word = arc(200, 220, 130, 36)
    (polygon,), _ = decode(ideal_maps([word], (256, 400)))
    assert len(polygon) > 12 and iou(word, polygon) > 0.9


def test_polygons_are_in_the_original_images_coordinates():
    (polygon,), _ = decode(ideal_maps([box(100, 60, 120, 40)], (128, 256)), scale=(2, 0.5))
    assert iou(box(50, 120, 60, 80), polygon) > 0.95


def test_border_augmentation_cuts_a_bridge_and_can_be_switched_off():
    maps = ideal_maps([box(50, 40, 60, 24), box(112, 40, 60, 24)], (80, 192))
    maps[:3, 19:21, 20:60] = 8
    assert len(decode(maps)[0]) == 2
    assert len(decode(maps, border_augmentation=False)[0]) == 1


@pytest.mark.parametrize(('logit', 'second_end', 'count'), [(4, 88, 2), (0.2, 88, 1), (4, 54, 1)])
def test_the_deep_level_splits_a_word_only_on_good_evidence(logit, second_end, count):
    shallow, deep = np.zeros((2, 40, 100))
    shallow[15:25, 10:90], deep[17:23, 12:46], deep[17:23, 52:second_end] = 1, 1, 1
    maps = kernel_maps(deep, shallow)
    maps[0].clamp_(max=logit)
    assert len(decode(maps, alphas=(0.9, 0.6))[0]) == count
    assert len(decode(maps, alphas=(0.9, 0.6), split_thr=0.99)[0]) == 1


def test_the_score_is_the_mean_probability_and_the_offset_the_median():
    kernel = np.zeros((60, 100))
    kernel[28:32, 20:80] = 1
    maps = kernel_maps(kernel)
    maps[0, 28:32, 20:50], maps[2, 28:32, 20:40] = 1, 5
    (polygon,), (score,) = decode(maps, alphas=(0.5,))
    assert score == pytest.approx(torch.tensor([1.0, 4]).sigmoid().mean())
    assert iou(box(100, 60, 126, 14), polygon) > 0.85
    assert decode(maps, alphas=(0.5,), score_thr=0.9)[0] == []


@pytest.mark.parametrize('shape', ['quad', 'poly'])
def test_odd_kernels_give_valid_polygons(shape):
    kernel = np.zeros((120, 200), np.uint8)
    zigzag = np.array([(10 + 6 * i, 10 + 8 * (i % 2)) for i in range(20)])
    cv2.polylines(kernel, [zigzag], False, 1)
    for x in (20, 70):
        cv2.circle(kernel, (x, 60), 9, 1, -1)
    cv2.line(kernel, (20, 60), (70, 60), 1)
    cv2.circle(kernel, (150, 75), 35, 1, 3)
    kernel[73:77, 140:160] = 1  # a word inside the ring
    polygons, _ = decode(kernel_maps(kernel), alphas=(0.6,), text_repr_type=shape)
    assert len(polygons) == 4
    assert all(shapely.Polygon(polygon.reshape(-1, 2)).is_valid for polygon in polygons)


@pytest.mark.parametrize('suppression', ['level', 'score'])
def test_noise_and_nan_give_finite_polygons(suppression):
    maps = 3 * torch.randn(9, 48, 48, generator=torch.Generator().manual_seed(0))
    maps[:, :8] = torch.nan
    maps[6:, 8:16], maps[6:, 16:24] = torch.nan, torch.inf
    polygons, scores = decode(maps, suppression=suppression)
    assert len(polygons) == len(scores) > 0 and all(np.isfinite(p).all() for p in polygons)
    assert decode(torch.full((9, 1, 1), -9.0), suppression=suppression)[0] == []


@given(st.integers(0, 2**32), st.floats(0.01, 0.7), st.integers(1, 12), st.integers(1, 12))
def test_components_agree_with_scipy(seed, density, height, width):
    masks = np.random.default_rng(seed).random((3, height, width)) < density
    components = Components(masks)
    for level, mask in enumerate(masks):
        labels, _ = ndimage.label(mask, np.ones((3, 3)))
        expected = sorted(
            [x.start, y.start, x.stop, y.stop] for y, x in ndimage.find_objects(labels)
        )
        own = components.level == level
        assert sorted(components.area[own]) == sorted(np.bincount(labels.ravel())[1:])
        assert not expected or sorted(components.boxes()[own].tolist()) == expected


def test_a_suppressed_polygon_suppresses_nothing():
    polygons = [box(0, 0, 40, 10), arc(99, 99, 20, 9), box(15, 0, 40, 10), box(30, 0, 40, 10)]
    kept = suppress_by_score(polygons, np.array([0.9, 0.5, 0.8, 0.7]), 0.3)
    assert kept.tolist() == [0, 3, 1]
