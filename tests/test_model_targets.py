import numpy as np
import pyclipper
import pytest
import shapely
import torch
from hypothesis import given
from hypothesis import strategies as st
from mmengine.logging import MessageHub
from model_parts import arc, box, sample

from polyoffset_mmocr.geometry.instances import IGNORED, RATIO, gather_words, pack_words
from polyoffset_mmocr.models import PolyOffsetTargetGenerator, distance

ALPHAS = (0.6, 0.75, 0.9, 1.25)
CENTRES = np.meshgrid(*[np.arange(96) * 2 + 1.0] * 2)


def targets_of(polygons, ignored=None, **settings):
    return PolyOffsetTargetGenerator(**settings)([sample(polygons, ignored)], (1, 96, 96))


def clipper_offset(points, delta):
    offsetter = pyclipper.PyclipperOffset(arc_tolerance=2)
    offsetter.AddPath(
        np.rint(points * 256).tolist(), pyclipper.JT_ROUND, pyclipper.ET_CLOSEDPOLYGON
    )
    paths = offsetter.Execute(delta * 256)
    parts = [(shapely.Polygon(np.array(p) / 256), pyclipper.Orientation(p)) for p in paths]
    solid, holes = (shapely.union_all([s for s, outer in parts if outer == x]) for x in (1, 0))
    return solid.difference(holes)


@st.composite
def star_polygons(draw):
    radii = np.array(draw(st.lists(st.floats(20, 60), min_size=3, max_size=40)))
    angles = np.linspace(0, 2 * np.pi, len(radii), endpoint=False) + draw(st.floats(0, 6))
    points = np.stack([np.cos(angles), np.sin(angles)], 1) * radii[:, None] + 96
    return np.float32(points[:: draw(st.sampled_from([1, -1]))])


@given(star_polygons())
def test_every_level_is_pyclippers_offset(points):
    targets = targets_of([points], alphas=ALPHAS, min_ratio=0)
    shape = shapely.Polygon(points)
    for level, alpha in enumerate(ALPHAS):
        d = alpha * shape.area / shape.length
        delta = d if alpha > 1 else -d
        inner, outer = (
            shapely.contains_xy(clipper_offset(points, delta + slack), *CENTRES)
            for slack in (-0.1, 0.1)
        )
        mask = targets.text[0, level].numpy() > 0.5
        assert mask[inner].all() and not mask[~outer].any()
        np.testing.assert_allclose(targets.distance[0, level][mask], d, rtol=1e-3)


def test_the_papers_border_is_a_ring_outside_the_kernel():
    word = box(96, 96, 120, 40)  # A/L is 15
    border = targets_of([word], alphas=(0.6,), border='ring').border[0, 0].numpy()
    ring = clipper_offset(word, -3).difference(clipper_offset(word, -9))
    assert border.sum() * 4 == pytest.approx(ring.area, rel=0.1)
    assert not border[~shapely.contains_xy(ring.buffer(1.5), *CENTRES)].any()


def test_the_default_border_lies_only_between_neighbours():
    assert not targets_of([box(50, 50, 60, 24), box(140, 150, 60, 24)]).border.any()
    border = targets_of([box(60, 96, 60, 24), box(126, 96, 60, 24)]).border[0, 0]
    columns = torch.nonzero(border[48] > 0.5)[:, 0] * 2 + 1
    assert len(columns) >= 2 and columns.float().mean() == pytest.approx(93, abs=1)


def test_ignored_regions_are_masked_but_words_inside_them_count():
    targets = targets_of([box(96, 96, 160, 120), box(96, 96, 60, 24)], [True, False])
    assert targets.valid[0, 0, 48, 48] == 1 and targets.text[0, :, 48, 48].eq(1).all()
    assert targets.valid[0, 0, 25, 25] == 0 and targets.valid[0, 0, 2, 2] == 1
    assert targets.text[0, :, 25, 25].eq(0).all()


def test_tiny_words_are_ignored():
    targets = targets_of([box(96, 96, 40, 3)])
    assert not targets.text.any() and targets.valid[0, 0, 48, 48] == 0


def test_bad_polygons_are_repaired_or_left_out_and_counted():
    bow_tie = np.float32([(0, 0), (10, 10), (10, 0), (0, 10)]) * 4 + 20
    polygons = [bow_tie, [(5, 5)], [(0, 0), (4, 4), (8, 8)], [(0, 0), (9, 0), (np.nan, 4)]]
    words = gather_words(polygons, [False] * 4)
    assert (words.repaired, words.unusable) == (1, 3)
    hub = MessageHub.get_current_instance()
    before = hub.get_info('bad_polygons', 0)
    assert torch.equal(targets_of(polygons).text, targets_of([box(40, 40, 40, 40)]).text)
    assert hub.get_info('bad_polygons') == before + 4


def test_a_cut_word_keeps_its_ratio_and_is_ignored_when_little_shows():
    words = gather_words([box(10, 30, 100, 20), box(-30, 70, 100, 20), box(-90, 9, 9, 9)], [0] * 3)
    rows = pack_words(words, (0, 0, 100, 100))
    assert rows[:, RATIO] == pytest.approx([2000 / 240] * 2)
    assert rows[:, IGNORED].tolist() == [0, 1]


def test_batching_and_chunking_change_nothing(monkeypatch):
    images = [
        [box(60, 60, 80, 30, 20), arc(96, 170, 50, 24, vertices=150)],
        [],
        [box(9, 9, 50, 30)],
    ]
    singly = [targets_of(polygons) for polygons in images]
    monkeypatch.setattr(distance, '_PAIRS_AT_ONCE', 50_000)
    together = PolyOffsetTargetGenerator()(list(map(sample, images)), (3, 96, 96))
    for name in ('text', 'border', 'valid'):
        assert torch.equal(getattr(together, name), torch.cat([getattr(x, name) for x in singly]))
