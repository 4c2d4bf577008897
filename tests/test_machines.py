"""Other machines than the one at hand, as far as they can be simulated."""

import pytest
import torch
from torch import nn

from polyoffset_mmocr import machine
from polyoffset_mmocr.engine import optim
from polyoffset_mmocr.runtime import hardware


@pytest.mark.parametrize(
    ('files', 'cores'),
    [
        ({'cpu.max': '150000 100000'}, 2),
        ({'cpu.max': 'max 100000'}, 64),
        ({'cpu/cpu.cfs_quota_us': '400000', 'cpu/cpu.cfs_period_us': '100000'}, 4),
        ({'cpu/cpu.cfs_quota_us': '-1', 'cpu/cpu.cfs_period_us': '100000'}, 64),
    ],
)
def test_a_containers_quota_limits_the_cores(tmp_path, monkeypatch, files, cores):
    monkeypatch.setattr(machine, 'CGROUP', tmp_path)
    monkeypatch.setattr('os.sched_getaffinity', lambda _: range(64), raising=False)
    (tmp_path / 'cpu').mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert machine.usable_cores() == cores


def test_a_gpu_without_kernels_gives_way_to_the_cpu(monkeypatch, capsys):
    def fail(*args, **kwargs):
        raise RuntimeError('CUDA error: no kernel image is available')

    monkeypatch.setattr(torch.cuda, 'is_available', lambda: True)
    monkeypatch.setattr(torch, 'ones', fail)
    assert hardware.default_device.__wrapped__() == 'cpu'
    assert 'no kernel image' in capsys.readouterr().err


def test_fp16_training_scales_the_loss_and_backs_off(monkeypatch):
    monkeypatch.setattr(optim, 'training_dtype', lambda device: torch.float16)
    weight = nn.Parameter(torch.ones(1))
    wrapper = optim.GuardedOptimWrapper(torch.optim.SGD([weight], lr=1e7))
    wrapper.update_params(weight.half().float().sum() * 1e-8)  # unscaled, fp16 makes this 0
    assert weight.item() == pytest.approx(0.9, abs=1e-3)
    wrapper.optimizer.param_groups[0]['lr'], moved = 1e-3, []
    for _ in range(4):
        before = weight.item()
        wrapper.update_params(weight.half().float().sum() * 50)
        moved.append(before - weight.item())
    assert moved == pytest.approx([0, 0, 0.05, 0.05], abs=1e-3)
