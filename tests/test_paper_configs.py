import itertools
import math
from pathlib import Path

import pytest
import torch
from mmengine.config import Config
from mmengine.registry import init_default_scope
from mmocr.registry import MODELS
from tiny_training import DEFAULT, Killed, draw_data, kill_after, same, tiny_config, train
from word_signs import score_with_right_answers

from polyoffset_mmocr.datasets.crops import CropSampler
from polyoffset_mmocr.engine import GrowingBatchSampler
from polyoffset_mmocr.paths import CONFIGS, shipped_configs
from polyoffset_mmocr.runtime.weights import last_checkpoint

IMAGES = {
    '200e_icdar2015': 1000,
    '300e_mlt2017': 7200,
    '450e_mlt2019': 10000,
    '150e_totaltext': 1255,
}


def paper(depth, border, training):
    variant = '' if border else '_no-border'
    return CONFIGS / 'paper' / f'polyoffset_resnet{depth}_fpnc{variant}_{training}.py'


@pytest.fixture(scope='module')
def data(tmp_path_factory):
    return draw_data(tmp_path_factory.mktemp('data'), 2)


@pytest.fixture(scope='module')
def built():
    return {}


@pytest.mark.parametrize('path', shipped_configs(), ids=lambda path: path.stem)
def test_every_shipped_config_builds_a_network_whose_parts_fit(path, built):
    cfg = Config.fromfile(path)
    init_default_scope('mmocr')
    if repr(cfg.model) not in built:
        model = MODELS.build(cfg.model).eval()
        with torch.no_grad():
            built[repr(cfg.model)] = model._forward(torch.zeros(1, 3, 32, 32)).shape
    assert built[repr(cfg.model)][-1] in (8, 16, 32)
    assert 'polyoffset_mmocr' in cfg.custom_imports.imports


@pytest.mark.parametrize(('depth', 'border'), list(itertools.product((34, 50), (True, False))))
def test_fine_tuning_follows_section_4_3_from_its_own_pretraining(depth, border):
    source = paper(depth, border, '1e_synthtext')
    pretraining = Config.fromfile(source)
    assert pretraining.load_from is None
    for training, images in IMAGES.items():
        cfg = Config.fromfile(paper(depth, border, training))
        last = f'iter_{pretraining.train_cfg.max_iters}.pth'
        assert Path(cfg.load_from) == Path('work_dirs', source.stem, last)
        for model in (cfg.model, pretraining.model):
            assert (model.backbone.depth, model.det_head.get('border', True)) == (depth, border)
            assert f'resnet{depth}' in model.backbone.init_cfg.checkpoint
        epochs, name = training.split('e_')
        steps_per_epoch = images / cfg.train_dataloader.batch_size
        assert round(cfg.train_cfg.max_iters / steps_per_epoch) == int(epochs)
        assert round(cfg.param_scheduler.step_size / steps_per_epoch) == 250
        (trained_on,) = cfg.train_dataloader.dataset.sources
        sets = (trained_on.dataset, cfg.val_dataloader.dataset, cfg.test_dataloader.dataset)
        assert {dataset.data_root for dataset in sets} == {f'data/{name}'}
        assert trained_on.scale == (0.5, 3)


def test_pretraining_is_one_epoch_of_synthtext():
    cfg = Config.fromfile(paper(50, True, '1e_synthtext'))
    milestones = cfg.train_dataloader.batch_sampler.milestones
    batches = GrowingBatchSampler(CropSampler(None, 0), cfg.train_dataloader.batch_size, milestones)
    sizes = list(map(len, itertools.islice(batches, cfg.train_cfg.max_iters)))
    assert sum(sizes) == 800_000
    assert [size for size, _ in itertools.groupby(sizes)] == [1, 2, 3, 4]


def test_pretraining_resumes_within_the_growing_batch_and_fine_tuning_follows(data, tmp_path):
    def pretraining(name):
        cfg = tiny_config(data, tmp_path / name, paper(34, True, '1e_synthtext'))
        cfg.train_dataloader.batch_sampler.milestones = [1, 3, 6]
        cfg.train_cfg.max_iters, cfg.param_scheduler.step_size = 5, 3
        cfg.default_hooks.checkpoint.interval = 2
        return cfg

    seen = []

    def watch(runner, batch):
        seen.append((len(batch['inputs']), round(runner.optim_wrapper.get_lr()['lr'][0], 9)))

    whole = train(pretraining('whole'), action=watch).model.state_dict()
    assert seen == [(1, 1e-3), (2, 1e-3), (3, 1e-3), (4, 1e-4), (4, 1e-4)]
    with pytest.raises(Killed):
        train(pretraining('killed'), action=kill_after(3))
    assert same(train(pretraining('killed'), {'resume': True}).model.state_dict(), whole)

    cfg = tiny_config(data, tmp_path / 'tuned', paper(34, True, '200e_icdar2015'))
    options = {'load_from': str(last_checkpoint(tmp_path / 'whole')), 'train_cfg.max_iters': 1}
    train(cfg, options, watch)
    assert seen[-1] == (4, 1e-4)


@pytest.mark.parametrize(
    ('depth', 'border', 'training'),
    [
        (50, False, '1e_synthtext'),
        (50, True, '200e_icdar2015'),
        (34, False, '300e_mlt2017'),
        (34, True, '450e_mlt2019'),
        (50, False, '150e_totaltext'),
    ],
)
def test_each_kind_takes_training_steps_and_is_scored(data, tmp_path, depth, border, training):
    cfg = tiny_config(data, tmp_path, paper(depth, border, training))
    if 'ann_file' in cfg.test_evaluator:
        cfg.test_evaluator.ann_file = str(data / 'textdet_test.json')
    heads = []
    runner = train(
        cfg,
        {'train_cfg.max_iters': 2},
        lambda runner, batch: heads.append(runner.model.det_head.out.weight.clone()),
    )
    assert len(heads[0]) == (12 if border else 8)
    assert not torch.equal(*heads)
    logged = runner.message_hub.log_scalars
    terms = {key.removeprefix('train/loss_') for key in logged if 'loss_' in key}
    assert terms == {'text', 'offset'} | ({'border'} if border else set())
    assert math.isfinite(logged['train/loss'].mean())
    assert score_with_right_answers(runner) == 1


def test_the_ablations_configs_differ_only_in_the_border(tmp_path):
    from ablation import write_configs

    first, second = map(Config.fromfile, write_configs(DEFAULT, 'paper', tmp_path))
    assert (first.model.det_head.pop('border'), second.model.det_head.pop('border')) == (
        True,
        False,
    )
    assert first.to_dict() == second.to_dict()
    head = MODELS.build(first.model.det_head)
    assert (head.module_loss.paper, head.postprocessor.suppression) == (True, 'score')
    assert head.convs[0].in_channels == 128
