import os
import signal
import socket
import subprocess
import sys

import pytest
import torch
from mmengine.config import Config
from mmengine.runner import Runner
from tiny_training import TOOLS, draw_data, read, same, tiny_config, train

from polyoffset_mmocr.paths import CONFIGS

WATCHER = """
import torch
from mmengine.hooks import Hook
from mmocr.registry import HOOKS


@HOOKS.register_module()
class Watcher(Hook):
    batches = []

    def before_train_iter(self, runner, batch_idx, data_batch):
        if (runner.rank, runner.iter) == (1, 1):
            data_batch['words'] = data_batch['words'][:0]
        self.batches.append(data_batch['inputs'])

    def before_val(self, runner):
        metric = runner.val_evaluator.metrics[0]
        metric.compute_metrics = lambda results: dict(
            images=len(results), distinct=len({str(result[0]) for result in results})
        )

    def after_train(self, runner):
        logged = {key: x.data[0].tolist() for key, x in runner.message_hub.log_scalars.items()}
        seen = dict(batches=self.batches, weights=runner.model.state_dict(), logged=logged)
        torch.save(seen, f'{runner.work_dir}/rank{runner.rank}.pt')
"""


@pytest.fixture
def cfg(tmp_path):
    cfg = tiny_config(draw_data(tmp_path / 'data', 5), tmp_path / 'run')
    cfg.train_cfg.max_iters = 3
    return cfg


def test_the_seed_alone_decides_the_run_whatever_the_workers(cfg):
    def weights(**loader):
        options = {f'train_dataloader.{key}': value for key, value in loader.items()}
        return train(cfg, options).model.state_dict()

    expected = weights()
    assert same(weights(num_workers=2, multiprocessing_context='fork'), expected)
    assert same(weights(num_workers=1, multiprocessing_context='spawn'), expected)
    cfg.randomness.seed = 1
    assert not same(weights(), expected)


def test_a_stock_pipeline_loads_in_a_spawned_worker(tmp_path):
    stock = Config.fromfile(CONFIGS / 'baselines' / 'dbnet_resnet18_fpnc_1200e_icdar2015.py')
    dataset = dict(
        type='OCRDataset',
        data_root=str(draw_data(tmp_path, 1)),
        ann_file='textdet_train.json',
        pipeline=stock.train_pipeline,
        _scope_='mmocr',
    )
    loader = dict(num_workers=1, multiprocessing_context='spawn', dataset=dataset)
    (batch,) = Runner.build_dataloader({**loader, 'sampler': dict(type='DefaultSampler')}, seed=0)
    assert batch['inputs'][0].shape == (3, 640, 640)


def test_mim_train_killed_in_a_save_resumes_to_the_same_weights(cfg, tmp_path):
    pytest.importorskip('mim')
    from kill_test import Run, saved_step, watch_for_write

    folder = tmp_path / 'run'
    cfg.default_hooks.checkpoint.update(interval=2, max_keep_ckpts=1)
    cfg.param_scheduler = None  # so that the run's length changes no step
    cfg.dump(tmp_path / 'tiny.py')
    with Run(tmp_path / 'tiny.py', folder, 1000) as run:
        run.wait_for((folder / 'last_checkpoint').exists, 0.02)
        run.wait_for(watch_for_write(folder), 0.0002)
    cfg.train_cfg.max_iters = saved_step(folder) + 2
    assert cfg.train_cfg.max_iters >= 4

    threads, steps = torch.get_num_threads(), []
    torch.set_num_threads(1)  # as the killed run had
    try:
        resumed = train(cfg, {'resume': True}, lambda runner, batch: steps.append(runner.iter))
        whole = train(cfg, {'work_dir': str(tmp_path / 'whole')})
    finally:
        torch.set_num_threads(threads)
    assert len(steps) == 2
    assert same(resumed.model.state_dict(), whole.model.state_dict())


def test_two_ranks_see_different_data_and_end_with_equal_weights(cfg, tmp_path):
    pytest.importorskip('mim')
    (tmp_path / 'watcher.py').write_text(WATCHER)
    cfg.custom_imports.imports.append('watcher')
    cfg.custom_hooks.append(dict(type='Watcher'))
    cfg.train_cfg.update(max_minutes=60, sync_interval=2)
    cfg.dump(tmp_path / 'tiny.py')
    with socket.socket() as probe:
        probe.bind(('127.0.0.1', 0))
        port = probe.getsockname()[1]
    command = [sys.executable, '-m', 'mim', 'train', 'mmocr', tmp_path / 'tiny.py']
    command += ['--launcher', 'pytorch', '--gpus', '2', '--port', str(port)]
    path = os.pathsep.join([str(tmp_path), str(TOOLS.parent)])
    env = os.environ | dict(PYTHONPATH=path, CUDA_VISIBLE_DEVICES='', OMP_NUM_THREADS='1')
    with subprocess.Popen(command, env=env, start_new_session=True) as process:
        try:
            assert process.wait(600) == 0
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGTERM)

    first, second = (read(tmp_path / 'run' / f'rank{rank}.pt') for rank in (0, 1))
    crops = torch.cat(first['batches'] + second['batches'])
    assert len(crops.unique(dim=0)) == len(crops) == 24
    assert same(first['weights'], second['weights'])
    assert len(second['logged']['train/loss']) == 3  # the batch with no text was not skipped
    assert first['logged']['val/icdar/images'] == first['logged']['val/icdar/distinct'] == [5]
    assert read(tmp_path / 'run' / 'iter_3.pth')['meta']['iter'] == 3
