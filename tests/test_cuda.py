"""What only a GPU can show. `tools/gpu_queue.py` runs these first."""

import cv2
import numpy as np
import pytest
import torch
from tiny_training import draw_data, tiny_config, train
from word_signs import write_signs

from polyoffset_mmocr import Predictor, pretrained
from polyoffset_mmocr.evaluation import Sample, Scorer
from polyoffset_mmocr.geometry.instances import gather_words, join_rows, pack_words
from polyoffset_mmocr.models import PolyOffsetTargetGenerator

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason='there is no GPU')


@pytest.fixture(scope='module')
def sign(tmp_path_factory):
    return cv2.imread(str(write_signs(tmp_path_factory.mktemp('signs')) / '0.png'))


def agreement(first, second):
    truth = first.polygons, [False] * len(first.polygons)
    return Scorer([Sample(*truth, second.polygons, second.scores)]).score().hmean


@pytest.mark.parametrize('name', ['default', 'small'])
@pytest.mark.parametrize('options', [{}, dict(size=512), dict(tile=256)])
def test_a_gpu_finds_the_words_that_a_cpu_finds(sign, name, options):
    image, (config, weights) = np.tile(sign, (3, 4, 1)), pretrained(name)
    on_cpu = Predictor(config, weights=weights, device='cpu', **options)(image)
    assert len(on_cpu.polygons) >= 20
    assert agreement(on_cpu, Predictor(name, device='cuda', **options)(image)) > 0.95


def test_a_replayed_graph_gives_each_image_its_own_words(sign):
    predictor, images = Predictor(device='cuda'), [sign, np.roll(sign, 12, axis=1)]
    first = predictor(images)
    for expected, found in zip(first * 10, predictor(images * 10), strict=True):
        np.testing.assert_allclose(found.polygons, expected.polygons, atol=1)


def test_memory_stays_level_over_many_sizes(sign):
    predictor, page = Predictor(device='cuda'), np.tile(sign, (10, 10, 1))
    reserved = []
    for sizes in np.random.default_rng(0).integers(64, 1280, (3, 150, 2)):
        predictor([page[:height, :width] for height, width in sizes])
        reserved.append(torch.cuda.memory_reserved())
    assert reserved[2] <= 1.2 * reserved[1]


def test_targets_are_the_same_on_both_devices():
    boxes = [[4, 4, 60, 8, 60, 28, 4, 24], [4, 32, 90, 32, 90, 60, 4, 60]]
    rows = join_rows([pack_words(gather_words(boxes, [False, False]), (0, 0, 96, 64))], True)
    on_cpu, on_gpu = (PolyOffsetTargetGenerator()(rows, (1, 32, 48), x) for x in ('cpu', 'cuda'))
    for expected, found in zip(on_cpu, on_gpu, strict=True):
        torch.testing.assert_close(found.cpu(), expected, atol=0.02, rtol=0)


def test_compiled_training_lowers_the_loss_and_resumes(tmp_path):
    cfg = tiny_config(draw_data(tmp_path / 'data'), tmp_path / 'run')
    runner = train(cfg, {'train_cfg.max_iters': 60, 'optim_wrapper.optimizer.lr': 1e-2})
    losses = runner.message_hub.get_scalar('train/loss').data[0]
    assert losses[-10:].mean() < 0.9 * losses[:10].mean()
    assert train(cfg, {'train_cfg.max_iters': 70, 'resume': True}).iter == 70
