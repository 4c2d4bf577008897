"""MMOCR's own scripts and options, on a shipped config and on one from `convert`."""

import runpy
import sys
from pathlib import Path
from unittest import mock

import cv2
import mmocr
import numpy as np
import pytest
import torch
from mmengine.config import Config
from mmengine.runner import Runner
from mmocr.registry import DATASETS, MODELS
from tiny_training import draw_data, shrinking_options, tiny_config, train
from word_signs import write_signs

from polyoffset_mmocr import InputError, Predictor, pretrained
from polyoffset_mmocr.apis.convert import convert
from polyoffset_mmocr.apis.export import export
from polyoffset_mmocr.datasets.crops import CropKey
from polyoffset_mmocr.engine import GuardedOptimWrapper
from polyoffset_mmocr.paths import CONFIGS

TOOLS = Path(mmocr.__file__).parent / '.mim' / 'tools'
SMALL = ['train_dataloader.batch_size=2', 'train_dataloader.dataset.crop_size=64']
SMALL += ['train_dataloader.num_workers=0', 'train_cfg.max_iters=2']


@pytest.fixture(params=['shipped', 'converted'])
def config(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr('mmengine.config.config.FormatCode', lambda text, **_: (text, False))
    monkeypatch.setattr('gc.collect', lambda: 0)
    data = draw_data(tmp_path / 'data')
    if request.param == 'converted':
        return convert(data / 'textdet_train.json', tmp_path / 'set', test_fraction=0.4).config
    tiny_config(data, tmp_path / 'run').dump(tmp_path / 'tiny.py')
    return tmp_path / 'tiny.py'


def script(name, *arguments):
    """Run one of MMOCR's scripts here, and return the runners that it made."""
    runners, init = [], Runner.__init__

    def note(runner, *args, **kwargs):
        runners.append(runner)
        init(runner, *args, **kwargs)

    argv = [name, *map(str, arguments)]
    with (
        mock.patch.object(sys, 'argv', argv),
        mock.patch.multiple(Runner, __init__=note, _log_env=mock.Mock()),
        mock.patch.dict('os.environ'),
    ):
        runpy.run_path(str(TOOLS / name), run_name='__main__')
    return runners


@pytest.mark.parametrize(
    ('phase', 'mode'),
    [
        *(('train', mode) for mode in ('original', 'transformed', 'pipeline')),
        *(('test', mode) for mode in ('transformed', 'pipeline')),
    ],
)
def test_browse_dataset_draws_the_images(config, phase, mode):
    options = ['-p', phase, '-m', mode, '-n', 2, '--not-show', '-o', 'seen']
    script('visualizations/browse_dataset.py', config, *options, '--cfg-options', *SMALL)
    shapes = [cv2.imread(str(path)).shape[:2] for path in Path('seen').iterdir()]
    assert len(shapes) == 2
    if mode != 'pipeline':
        assert shapes[0] == ((64, 64) if (phase, mode) == ('train', 'transformed') else (64, 96))


def test_vis_scheduler_plots_the_warm_up_and_the_cosine(config):
    options = ['--not-show', '-s', 'lr.png', '--cfg-options', 'train_cfg.max_iters=100']
    (runner,) = script('visualizations/vis_scheduler.py', config, *options)
    rates = next(hook.lr_list for hook in runner.hooks if hasattr(hook, 'lr_list'))
    assert max(rates) == pytest.approx(Config.fromfile(config).optim_wrapper.optimizer.lr, rel=0.05)
    assert max(rates[0], rates[-1]) < 0.25 * max(rates)


def test_amp_clip_grad_val_begin_and_tta(config):
    options = [*SMALL, 'optim_wrapper.clip_grad.max_norm=1', 'train_cfg.val_begin=2']
    (runner,) = script('train.py', config, '--amp', '--cfg-options', *options)
    assert isinstance(runner.optim_wrapper, GuardedOptimWrapper) and runner.iter == 2
    weights = Path(runner.work_dir, 'iter_2.pth')
    options = ['test_dataloader.num_workers=0', 'model.data_preprocessor.size=96']
    (runner,) = script('test.py', config, weights, '--tta', '--cfg-options', *options)
    assert Predictor(runner.model).two_sizes
    assert 'test/icdar/hmean' in runner.message_hub.log_scalars


def test_validation_waits_for_val_begin(tmp_path):
    cfg = tiny_config(draw_data(tmp_path / 'data'), tmp_path)
    runner = train(cfg, {'train_cfg': dict(max_iters=4, val_interval=1, val_begin=3)})
    assert len(runner.message_hub.get_scalar('val/icdar/hmean').data[0]) == 2


@pytest.mark.parametrize(
    ('clip', 'step'), [(dict(max_norm=10), [6, 8]), (dict(type='value', clip_value=35), [30, 35])]
)
def test_clip_grad_takes_the_place_of_max_norm(clip, step):
    weight = torch.zeros(2, requires_grad=True)
    wrapper = GuardedOptimWrapper(torch.optim.SGD([weight], lr=1), max_norm=5, clip_grad=clip)
    wrapper.update_params(weight @ torch.tensor([-30.0, -40.0]))
    assert weight.tolist() == pytest.approx(step, rel=1e-4)


@pytest.mark.parametrize('neck', [None, dict(type='FPEM_FFM', in_channels=[64, 128, 256, 512])])
def test_our_head_in_a_stock_detector_trains_detects_and_exports(tmp_path, neck):
    data = write_signs(tmp_path / 'data')
    cfg = Config.fromfile(CONFIGS / 'baselines/dbnet_resnet18_fpnc_1200e_icdar2015.py')
    cfg.merge_from_dict(shrinking_options(cfg))
    cfg.model.det_head = dict(type='PolyOffsetHead', in_channels=[128] * 4 if neck else 256)
    cfg.model.neck = neck or cfg.model.neck
    cfg.train_dataloader.dataset.data_root = str(data)
    cfg.update(
        work_dir=str(tmp_path / 'run'), val_cfg=None, val_dataloader=None, val_evaluator=None
    )
    cfg.train_cfg.max_iters = 1
    stock = Runner.from_cfg(cfg).train().eval()

    image = cv2.imread(str(data / '0.png'))
    batch = dict(inputs=[torch.from_numpy(image).permute(2, 0, 1)], data_samples=None)
    with torch.no_grad():
        expected = stock(stock.data_preprocessor(batch)['inputs'])[0].numpy()
    files = [export(tmp_path / x, model=cfg.work_dir) for x in ('m.onnx', 'm.safetensors')]
    for predictor in (Predictor(cfg, weights=cfg.work_dir), *map(Predictor, files)):
        np.testing.assert_allclose(predictor.network(image), expected, atol=0.15)


def test_a_neck_of_several_sizes_is_named():
    head = MODELS.build(dict(type='PolyOffsetHead', in_channels=16))
    with pytest.raises(ValueError, match='maps of one size'):
        head([torch.zeros(1, 8, 16, 16), torch.zeros(1, 8, 8, 8)])


def test_a_detector_without_our_head_is_refused():
    dbnet = CONFIGS / 'baselines/dbnet_resnet18_fpnc_1200e_icdar2015.py'
    with pytest.raises(InputError, match='DBNet without a PolyOffsetHead'):
        Predictor(dbnet, weights=pretrained()[1])


def test_a_stock_sample_is_the_crop_that_our_loader_gives(tmp_path):
    cfg = tiny_config(draw_data(tmp_path), tmp_path)
    ours, stock = (
        DATASETS.build(dict(cfg.train_dataloader.dataset, mosaic=0, stock=flag))
        for flag in (False, True)
    )
    crop, sample = ours[CropKey(1, 0, 5)], stock[CropKey(1, 0, 5)]
    rgb = (crop.pixels @ crop.colour[:, :3].T + crop.colour[:, 3]).clip(0, 255)
    np.testing.assert_allclose(sample['inputs'].flip(0).permute(1, 2, 0), rgb, atol=1)
    np.testing.assert_array_equal(sample['data_samples'].gt_instances.polygons, crop.words[:, 8:])
