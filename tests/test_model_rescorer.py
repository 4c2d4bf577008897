import numpy as np
import pytest
import shapely
import torch
from hypothesis import given
from hypothesis import strategies as st
from model_parts import box, decode, ideal_maps
from safetensors.numpy import save_file
from tiny_training import TOOLS  # noqa: F401
from word_signs import write_signs

# isort: split
import fit_rescorer

from polyoffset_mmocr import pretrained
from polyoffset_mmocr.decoding.rescorer import FEATURES, Rescorer, describe
from polyoffset_mmocr.errors import InputError
from polyoffset_mmocr.evaluation import Sample
from polyoffset_mmocr.geometry.word_frames import WordFrames
from polyoffset_mmocr.models import PolyOffsetPostprocessor
from polyoffset_mmocr.paths import BUNDLED
from polyoffset_mmocr.runtime.loading import load_detector


def constant(logit):
    return dict(weight0=np.zeros((1, FEATURES), np.float32), bias0=np.float32([logit]))


@given(st.floats(4, 300), st.floats(4, 300), st.floats(-180, 180))
def test_a_frames_corners_are_the_rectangles(width, height, degrees):
    word = box(400, 300, width, height, degrees)
    frames, sides = WordFrames.around([word]), np.array([-0.5, 0.5])
    corners = frames.grid(sides, np.zeros(2), sides).ravel()
    found = shapely.MultiPoint(np.c_[corners.real, corners.imag])
    assert found.hausdorff_distance(shapely.MultiPoint(word)) < 0.05
    assert frames.length >= 0.6 * frames.height and abs(np.angle(frames.direction) - 0.785) < 1.58


def test_a_word_is_described_alike_wherever_it_lies():
    words = [box(100, 60, 120, 40), box(300, 200, 120, 40), box(8, 294, 120, 40)]
    maps = ideal_maps(words, (300, 400)).numpy()
    first, second, cut = describe(maps, words, np.full(3, 0.9))
    np.testing.assert_allclose(first, second, atol=1e-4)
    assert np.isfinite(cut).all() and abs(cut - first).max() > 0.5


def test_rescoring_raises_and_drops_words_and_leaves_their_outlines():
    maps = ideal_maps([box(100, 60, 120, 40)], (128, 224))
    maps[:3].clamp_(max=0.5)
    (plain,), (score,) = decode(maps, score_thr=0)
    assert score < 0.7 and not decode(maps, score_thr=0.8)[0]
    (raised,), scores = decode(maps, score_thr=0.8, rescorer=constant(20))
    assert np.array_equal(raised, plain) and scores.dtype == np.float32
    assert scores[0] == pytest.approx((score + 1) / 2)
    assert decode(maps, score_thr=0.5, rescorer=constant(-20))[0] == []


@pytest.mark.parametrize('name', BUNDLED)
def test_the_bundled_rescorers_keep_clear_words_of_any_size_and_shape(name):
    words = [
        box(800, 250, 1400, 380),
        box(800, 520, 1500, 36),
        box(60, 780, 40, 400),
        box(500, 780, 400, 60, 40),
        box(900, 700, 44, 12),
        box(1200, 800, 60, 60),
    ]
    decoder = load_detector(name).det_head.postprocessor
    maps = ideal_maps(words, (1024, 1600))
    maps[:3].clamp_(max=3)  # as sure as a trained network gets
    assert len(decode(maps, score_thr=decoder.score_thr, rescorer=name)[0]) == len(words)


def test_other_weights_do_not_get_a_bundled_rescorer():
    assert load_detector().det_head.postprocessor.rescorer
    assert not load_detector('default', pretrained()[1]).det_head.postprocessor.rescorer


def test_a_wrong_rescorer_is_named(tmp_path):
    save_file(dict(constant(0), weight0=np.zeros((1, 5))), tmp_path / 'narrow.safetensors')
    (tmp_path / 'text.safetensors').write_text('text')
    for path in (*tmp_path.iterdir(), tmp_path / 'absent', pretrained('small')[1]):
        with pytest.raises(InputError, match='not a rescorer'):
            Rescorer(path)
    with pytest.raises(ValueError, match='default alphas'):
        PolyOffsetPostprocessor(border=False, rescorer='default')


def test_hits_misses_and_ignored_words_become_targets():
    truth = [box(50, 20, 60, 20), box(50, 80, 60, 20)]
    sample = Sample(truth, [False, True], [*truth, box(200, 20, 60, 20)], [1, 1, 1])
    targets, judged = fit_rescorer.targets_of([sample])
    assert targets.tolist() == [1, 0, 0] and judged.tolist() == [True, False, True]


def test_a_fitted_rescorer_separates_what_it_was_shown():
    features = 0.1 * torch.randn(400, FEATURES, generator=torch.Generator().manual_seed(0)) + 2
    good = np.arange(400) % 2 == 0
    features[good, -4] += 1
    arrays = fit_rescorer.fit(features.numpy()[:300], good[:300], steps=150)
    assert np.array_equal(Rescorer(arrays).chances(features.numpy()[300:]) > 0.5, good[300:])


def test_a_models_own_images_give_matched_detections(tmp_path):
    model = load_detector('small', device='cpu')
    signs = dict(
        type='OCRDataset', data_root=str(write_signs(tmp_path)), ann_file='textdet_train.json'
    )
    model.cfg.train_dataloader.dataset.sources = [dict(dataset=signs)]
    samples, features = zip(*fit_rescorer.detections(model, 3), strict=True)
    targets, _ = fit_rescorer.targets_of(samples)
    assert np.concatenate(features).shape == (6, FEATURES) and targets.min() > 0.5
