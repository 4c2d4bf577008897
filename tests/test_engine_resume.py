import os
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file
from tiny_training import Killed, draw_data, kill_after, make_runner, read, same, tiny_config, train

from polyoffset_mmocr.engine import budget
from polyoffset_mmocr.errors import InputError
from polyoffset_mmocr.runtime.weights import last_checkpoint

RESUME = {'resume': True}
NO_DOWNLOAD = {'model.backbone.init_cfg': dict(type='PretrainedBackbone', checkpoint='absent.pth')}


@pytest.fixture(scope='module')
def data(tmp_path_factory):
    return draw_data(tmp_path_factory.mktemp('data'), 2)


def six_steps(data, folder):
    cfg = tiny_config(data, folder)
    cfg.train_cfg.max_iters, cfg.default_hooks.checkpoint.interval = 6, 2
    return cfg


@pytest.fixture
def cfg(data, tmp_path):
    return six_steps(data, tmp_path / 'run')


@pytest.fixture(scope='module')
def finished(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp('finished')
    train(six_steps(data, folder))
    return folder


def names(folder):
    return sorted(path.name for path in Path(folder).glob('*.pth'))


def assert_ends_as(cfg, finished):
    ours, theirs = read(last_checkpoint(cfg.work_dir)), read(finished / 'iter_6.pth')
    assert same(ours['state_dict'], theirs['state_dict'])
    assert same(ours['ema_state_dict'], theirs['ema_state_dict'])
    assert (
        ours['param_schedulers'][0]['_last_value'] == theirs['param_schedulers'][0]['_last_value']
    )
    assert ours['message_hub']['runtime_info']['samples_seen'] == 24


def test_a_resumed_run_ends_as_an_uninterrupted_one_and_replays_nothing(cfg, finished):
    with pytest.raises(Killed):
        train(cfg, action=kill_after(3))
    steps = []
    options = {**RESUME, **NO_DOWNLOAD, 'randomness.seed': None, 'train_cfg.val_interval': 1}
    runner = train(cfg, options, lambda runner, batch: steps.append(runner.iter))
    assert steps == [2, 3, 4, 5]
    assert runner.train_dataloader.sampler.start == 8
    assert names(cfg.work_dir) == ['iter_4.pth', 'iter_6.pth']
    assert_ends_as(cfg, finished)


@pytest.mark.parametrize('writes', [2, 3], ids=['checkpoint', 'pointer'])
def test_a_kill_during_a_save_keeps_the_only_older_checkpoint(cfg, finished, monkeypatch, writes):
    cfg.default_hooks.checkpoint.max_keep_ckpts = 1
    left = iter(range(writes, -1, -1))

    def fsync(descriptor):
        if not next(left):
            os.ftruncate(descriptor, 3)
            raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(os, 'fsync', fsync)
        train(cfg)
    assert read(last_checkpoint(cfg.work_dir))['meta']['iter'] == 2
    train(cfg, RESUME)
    assert names(cfg.work_dir) == ['iter_6.pth']
    assert_ends_as(cfg, finished)


def test_the_best_checkpoint_goes_only_after_a_better_one_is_whole(cfg, monkeypatch):
    cfg.default_hooks.checkpoint.update(save_best='f', rule='greater')
    runner = train(cfg, {'val_cfg': None, 'val_dataloader': None, 'val_evaluator': None})
    hook = runner.hooks[-1]
    for score in (1, 2):
        runner.train_loop._iter += 1
        hook.after_val_epoch(runner, dict(f=score))
    runner.train_loop._iter += 1
    monkeypatch.setattr(os, 'fsync', lambda descriptor: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        hook.after_val_epoch(runner, dict(f=3))
    assert names(cfg.work_dir) == ['best_f_iter_8.pth', 'iter_7.pth', 'iter_8.pth']


def test_a_stock_loader_resumes_without_loading_the_skipped_batches(cfg, data):
    loaded = []
    pipeline = [
        dict(type='LoadImageFromFile'),
        dict(type='LoadOCRAnnotations', with_polygon=True),
        lambda results: loaded.append(results['img_path']) or results,
        dict(type='PackTextDetInputs', meta_keys=('img_shape',)),
    ]
    labels = dict(type='OCRDataset', data_root=str(data), ann_file='textdet_train.json')
    cfg.train_dataloader = dict(
        batch_size=2, sampler=dict(type='InfiniteSampler'), dataset=dict(labels, pipeline=pipeline)
    )
    train(cfg, {'train_cfg.max_iters': 2})
    assert train(cfg, {**RESUME, 'train_cfg.max_iters': 3}).iter == 3
    assert len(loaded) == 6


def test_a_finished_run_validates_on_resuming_and_can_be_extended(cfg, finished):
    shutil.copytree(finished, cfg.work_dir)
    runner = train(cfg, RESUME, kill_after(6))
    assert any(key.startswith('val/') for key in runner.message_hub.log_scalars)
    assert_ends_as(cfg, finished)

    runner = train(cfg, {**RESUME, 'train_cfg.max_iters': 9})
    assert names(cfg.work_dir) == ['iter_8.pth', 'iter_9.pth']
    assert names(finished) == ['iter_4.pth', 'iter_6.pth']
    assert runner.message_hub.get_scalar('train/lr').current() > 0


def test_minutes_count_across_resumes_and_can_be_extended(cfg, monkeypatch):
    class Clock:
        now = 0
        monotonic = staticmethod(lambda: Clock.now)

    def step_of_ten_seconds(runner, batch):
        Clock.now += 10

    monkeypatch.setattr(budget, 'time', Clock)
    cfg.train_cfg.update(max_iters=1000, max_minutes=1, sync_interval=1)
    with pytest.raises(Killed):
        train(cfg, action=lambda *args: (step_of_ten_seconds(*args), kill_after(5)(*args)))
    Clock.now += 5000
    runner = train(cfg, RESUME, step_of_ten_seconds)
    assert (runner.iter, last_checkpoint(cfg.work_dir).name) == (6, 'iter_6.pth')
    assert runner.optim_wrapper.get_lr()['lr'] == [0, 0]
    assert train(cfg, RESUME, step_of_ten_seconds).iter == 6
    assert train(cfg, {**RESUME, 'train_cfg.max_minutes': 1.5}, step_of_ten_seconds).iter == 9


def test_checkpoints_are_also_saved_by_the_clock(cfg):
    cfg.default_hooks.checkpoint.update(interval=-1, minutes=1e-9)
    with pytest.raises(Killed):
        train(cfg, action=kill_after(1))
    assert names(cfg.work_dir) == ['iter_1.pth']


def test_a_fresh_run_neither_resumes_nor_overwrites_an_earlier_one(cfg, finished):
    shutil.copytree(finished, cfg.work_dir)
    with pytest.raises(Killed):
        train(cfg, {'randomness.seed': 1}, kill_after(1))
    train(cfg, {**RESUME, 'randomness.seed': 1})
    (aside,) = Path(cfg.work_dir).glob('before_*')
    earlier = read(last_checkpoint(aside))['state_dict']
    assert same(earlier, read(finished / 'iter_6.pth')['state_dict'])
    assert not same(earlier, read(last_checkpoint(cfg.work_dir))['state_dict'])


def test_an_older_checkpoint_in_the_work_dir_can_be_resumed(cfg, finished):
    shutil.copytree(finished, cfg.work_dir)
    options, steps = {**RESUME, 'load_from': f'{cfg.work_dir}/iter_4.pth'}, []
    train(cfg, options, lambda runner, batch: steps.append(runner.iter))
    assert steps == [4, 5]
    assert_ends_as(cfg, finished)


def test_a_checkpoint_from_elsewhere_can_be_resumed(cfg, finished):
    train(cfg, {'resume': str(finished / 'iter_4.pth')}, kill_after(0))
    assert_ends_as(cfg, finished)


@pytest.mark.parametrize('kind', ['pth', 'safetensors'])
def test_fine_tuning_starts_from_load_from_and_resumes_its_own_run(cfg, finished, tmp_path, kind):
    weights = read(finished / 'iter_6.pth')['state_dict']
    save_file({key: x.contiguous() for key, x in weights.items()}, tmp_path / 'w.safetensors')
    source = finished / 'iter_6.pth' if kind == 'pth' else tmp_path / 'w.safetensors'
    cfg.merge_from_dict({**RESUME, **NO_DOWNLOAD, 'load_from': str(source)})
    starts = []

    def watch(runner, batch):
        starts.append((runner.iter, same(runner.model.state_dict(), weights)))

    train(cfg, {'train_cfg.max_iters': 2}, watch)
    train(cfg, {'train_cfg.max_iters': 3}, watch)
    assert starts == [(0, True), (1, False), (2, False)]

    # The config says `resume`, and the work dir has a newer checkpoint.
    runner, tested = make_runner(cfg), []
    runner.model.register_forward_pre_hook(
        lambda model, args: tested.append(same(model.state_dict(), weights))
    )
    runner.test()
    assert tested == [True, True]


@pytest.mark.parametrize('method', ['train', 'test'])
def test_weights_that_do_not_fit_are_an_error(cfg, finished, method):
    options = {'load_from': str(finished / 'iter_6.pth'), 'model.det_head.border': False}
    with pytest.raises(InputError, match='iter_6.pth.*another shape: det_head.out.weight'):
        getattr(make_runner(cfg, options), method)()


def test_without_strict_the_tensors_that_fit_are_loaded(cfg, finished):
    cfg.merge_from_dict({'default_hooks.weights.strict': False, 'model.det_head.border': False})
    weights, loaded = read(finished / 'iter_6.pth')['state_dict'], []

    def watch(runner, batch):
        loaded.append(runner.model.backbone.conv1.weight.equal(weights['backbone.conv1.weight']))

    train(cfg, {'load_from': str(finished / 'iter_6.pth'), 'train_cfg.max_iters': 1}, watch)
    assert loaded == [True]


def test_checkpoints_open_with_weights_only(finished):
    assert torch.load(finished / 'iter_6.pth', weights_only=True)['meta']['iter'] == 6


def test_a_resumed_run_takes_a_changed_learning_rate(cfg):
    cfg.default_hooks.checkpoint.interval, rates = 2, []
    cfg.optim_wrapper.optimizer.lr, cfg.train_cfg.max_iters = 1e-3, 4
    make_runner(
        cfg, action=lambda runner, _: rates.append(runner.optim_wrapper.get_lr()['lr'])
    ).train()
    options = {'resume': f'{cfg.work_dir}/iter_2.pth', 'optim_wrapper.optimizer.lr': 1e-4}
    train(cfg, options, lambda runner, _: rates.append(runner.optim_wrapper.get_lr()['lr']))
    assert 10 * torch.tensor(rates[4:]) == pytest.approx(torch.tensor(rates[2:4]))


def test_a_run_from_its_own_work_dir_can_be_repeated_after_an_early_kill(cfg, finished):
    shutil.copytree(finished, cfg.work_dir)
    cfg.load_from, weights, starts = f'{cfg.work_dir}/iter_6.pth', read(finished / 'iter_6.pth'), []
    with pytest.raises(Killed):
        train(cfg, action=kill_after(1))
    train(
        cfg, RESUME, lambda x, _: starts.append(same(x.model.state_dict(), weights['state_dict']))
    )
    assert starts == [True] + [False] * 5
