import json

import numpy as np
import pytest
import shapely
import torch
from hypothesis import given
from hypothesis import strategies as st
from mmocr.evaluation import HmeanIOUMetric
from mmocr.registry import METRICS

from polyoffset_mmocr.apis.evaluate import evaluate
from polyoffset_mmocr.cli.eval import PROTOCOL_NAMES
from polyoffset_mmocr.errors import InputError
from polyoffset_mmocr.evaluation import Sample, Scorer
from polyoffset_mmocr.evaluation.overlaps import make_shapes, shared_area
from polyoffset_mmocr.evaluation.protocols import PROTOCOLS


def box(left, right, top=0, bottom=10):
    return [left, top, right, top, right, bottom, left, bottom]


def scorer(truth, found, protocol='icdar2015', ignored=None, scores=None):
    sample = Sample(truth, ignored or [False] * len(truth), found, scores or [1] * len(found))
    return Scorer([sample], protocol)


def data_sample(truth, ignored, found, scores, **meta):
    return dict(
        gt_instances=dict(polygons=truth, ignored=torch.tensor(ignored, dtype=torch.bool)),
        pred_instances=dict(polygons=found, scores=torch.tensor(scores)),
        **meta,
    )


def measured(metric, data_samples):
    metric.process(None, data_samples)
    return metric.evaluate(len(data_samples))


TOTAL_TEXT = 'totaltext/Groundtruth/Polygon/Test', 'totaltext_baseline.zip'


@pytest.mark.parametrize(
    ('gt', 'pred', 'protocol', 'precision', 'recall'),
    [
        ('scoring/icdar2015_gt.zip', 'icdar2015_pixellink.zip', 'icdar2015', 0.828935, 0.816562),
        (*TOTAL_TEXT, 'deteval', 0.785197, 0.685753),
        (*TOTAL_TEXT, 'deteval-original', 0.683023, 0.598730),
    ],
)
def test_scores_equal_the_official_scripts(shared_data, gt, pred, protocol, precision, recall):
    summary = evaluate(shared_data / gt, shared_data / 'scoring' / pred, protocol).summary
    assert (summary['precision'], summary['recall']) == pytest.approx((precision, recall), abs=1e-6)


@pytest.mark.parametrize('seed', range(4))
def test_the_metric_equals_hmean_iou_on_crowded_and_crossed_polygons(seed):
    rng = np.random.default_rng(seed)

    def polygon():
        angles = np.linspace(0, 2 * np.pi, rng.choice([3, 4, 4, 4, 7, 12]), endpoint=False)
        outline = np.stack([30 * np.cos(angles), 12 * np.sin(angles)], axis=1)
        return (outline + rng.uniform(0, 25, 2) + rng.normal(0, 4, outline.shape)).ravel()

    data_samples = []
    for words, found in rng.integers(0, 7, (40, 2)):
        truth, polygons = [polygon() for _ in range(words)], [polygon() for _ in range(found)]
        data_samples.append(
            data_sample(truth, rng.random(words) < 0.15, polygons, rng.random(found))
        )
    ours = measured(METRICS.build(dict(type='TextDetMetric', score_thr=0.3)), data_samples)
    peer = HmeanIOUMetric(pred_score_thrs=dict(start=0.3, stop=0.4, step=1))
    assert ours == pytest.approx(measured(peer, data_samples), abs=1e-12)
    assert 0.05 < ours['icdar/hmean'] < 0.95


quads = st.lists(st.integers(0, 6), min_size=8, max_size=8)


@given(st.lists(st.tuples(quads, quads), min_size=10, max_size=20), st.sampled_from([0, 9000.25]))
def test_shared_areas_equal_shapelys_where_edges_touch_and_coincide(pairs, shift):
    sides = [make_shapes(np.add(side, shift), True).geometry for side in zip(*pairs, strict=True)]
    expected = shapely.area(shapely.intersection(*sides))
    np.testing.assert_allclose(shared_area(*sides), expected, atol=1e-6)


@pytest.mark.parametrize(('right', 'recall'), [(10, 0), (11, 1)])
def test_iou_must_exceed_a_half(right, recall):
    assert scorer([box(0, 20)], [box(0, right)]).score().recall == recall


def test_matching_is_greedy_in_file_order():
    truth, both, first_only = [box(0, 100), box(30, 130)], box(15, 115), box(-20, 80)
    assert scorer(truth, [both, first_only]).score().recall == 0.5
    assert scorer(truth, [first_only, both]).score().recall == 1


@pytest.mark.parametrize(('found', 'precision'), [(box(100, 115), 1), (box(100, 120), 0.5)])
def test_a_detection_is_dropped_only_within_a_single_dont_care_region(found, precision):
    truth = [box(0, 50), box(100, 110), box(110, 120)]
    result = scorer(truth, [box(0, 50), found], ignored=[False, True, True]).score()
    assert (result.precision, result.recall) == (precision, 1)


def test_average_precision_ranks_across_images():
    words = [box(0, 10), box(20, 30)]
    first = Sample(words, [False, False], [box(0, 10), box(50, 60)], [0.5, 0.8])
    second = Sample(words, [False, True], words, [0.9, 0.99])
    assert Scorer([first, second], 'mlt').summary()['ap'] == pytest.approx((1 + 2 / 3) / 3)


def test_deteval_gives_partial_credit_to_splits_and_merges():
    whole, halves = [box(0, 100)], [box(0, 48), box(52, 100)]
    assert scorer(whole, halves, 'deteval').score()[:2] == pytest.approx((0.8, 0.8))
    assert scorer(halves, whole, 'deteval').score()[:2] == pytest.approx((0.8, 0.8))
    assert scorer(whole, [box(0, 75)], 'deteval').score().hmean == 1
    assert scorer(whole, [box(0, 75)], 'deteval-original').score().hmean == 0


def test_mistakes_are_told_apart():
    truth = [box(0, 20), box(100, 120), box(200, 220), box(222, 242), box(300, 360), box(400, 440)]
    found = [box(0, 20), box(200, 242), box(300, 325), box(335, 360), box(400, 415), box(500, 520)]
    scored = scorer(truth, [*found, box(100, 120)], scores=[1] * 6 + [0.1])
    assert scored.outcomes(0.5) == [
        (
            ['hit', 'miss', 'merge', 'merge', 'split', 'loose'],
            ['hit', 'merge', 'split', 'split', 'loose', 'false_hit', 'below'],
        )
    ]
    assert scored.errors(0.5) == dict(misses=1, false_hits=1, merges=2, splits=1, loose=1)


def test_fit_is_over_the_matched_pairs():
    scored = scorer([box(0, 100), box(200, 300)], [box(20, 120), box(290, 390)])
    assert scored.fit() == pytest.approx(dict(iou=80 / 120, cover=0.8))


@pytest.mark.parametrize('protocol', PROTOCOLS)
def test_degenerate_polygons_match_nothing(protocol):
    odd = [[5, 5], [0, 0, 9, 9], [0, 0, 5, 5, 9, 9], [np.nan] * 8, [], [3] * 8]
    result = scorer([box(0, 10), *odd], [*odd, box(0, 10)], protocol).score()
    assert result[:2] == pytest.approx((1 / 7, 1 / 7))
    assert scorer([], [], protocol).best().hmean == Scorer([], protocol).score().hmean == 0


def test_search_reports_the_best_threshold_beside_the_fixed_one():
    samples = [data_sample([box(0, 10)], [False], [box(0, 10), box(50, 60)], [0.6, 0.395])]
    scores = measured(METRICS.build(dict(type='TextDetMetric', search=True)), samples)
    assert [scores[f'icdar/{key}'] for key in ('hmean', 'best_hmean')] == [0, 1]
    assert scores['icdar/best_score_thr'] == 0.5
    for threshold, hmean in [(0.6, 1), (None, 2 / 3)]:
        metric = METRICS.build(dict(type='TextDetMetric', score_thr=threshold))
        assert measured(metric, samples)['icdar/hmean'] == pytest.approx(hmean)


def test_the_deteval_metric_reads_dont_care_tags_from_the_labels(tmp_path):
    from PIL import Image

    Image.new('RGB', (99, 20)).save(tmp_path / 'a.png')
    words = [
        dict(polygon=box(0, 10), ignore=False, orientation_tag='h'),
        dict(polygon=box(50, 60), ignore=False, orientation_tag='#'),
    ]
    labels = tmp_path / 'textdet_test.json'
    labels.write_text(json.dumps(dict(data_list=[dict(img_path='a.png', instances=words)])))
    samples = [data_sample([], [], [box(0, 10)], [1.0], img_path=str(tmp_path / 'a.png'))]
    for protocol, recall in [('deteval', 1), ('icdar2015', 0.5)]:
        metric = METRICS.build(dict(type='TextDetMetric', protocol=protocol, ann_file=labels))
        assert measured(metric, samples)['icdar/recall'] == recall
    with pytest.raises(InputError, match='needs ann_file'):
        METRICS.get('TextDetMetric')(protocol='deteval')


def test_the_command_offers_every_protocol():
    assert tuple(PROTOCOLS) == PROTOCOL_NAMES
