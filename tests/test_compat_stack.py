import os
import pickle
import subprocess
import sys

import pytest
import torch
from mmengine.logging import HistoryBuffer

from polyoffset_mmocr.compat import checkpoint_schemes, mmcv_ext


@pytest.mark.parametrize('order', ['polyoffset_mmocr, mmocr.apis', 'mmocr.apis, polyoffset_mmocr'])
def test_a_new_process_in_another_folder_imports_in_either_order(order, tmp_path):
    code = f'import {order}; mmocr.apis.TextDetInferencer(*polyoffset_mmocr.pretrained())'
    result = subprocess.run([sys.executable, '-c', code], cwd=tmp_path, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()


def test_registries_that_were_searched_before_the_import_get_our_parts():
    code = """
from mmocr.registry import DATASETS, HOOKS
assert HOOKS.get('AtomicCheckpointHook') is None
import polyoffset_mmocr
assert HOOKS.get('AtomicCheckpointHook') and DATASETS.get('SyntheticTextDataset')
"""
    subprocess.run([sys.executable, '-c', code], check=True)


def test_safetensors_urls_do_not_go_to_the_pickle_loader():
    from mmengine.runner import CheckpointLoader

    for path in ('a.safetensors', 'https://example.org/a.safetensors', 'hf://owner/model'):
        assert CheckpointLoader._get_checkpoint_loader(path) is checkpoint_schemes._load


def test_without_mmcv_the_error_names_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, 'mmcv', None)
    with pytest.raises(ImportError, match='pip install mmcv-lite'):
        mmcv_ext.install()


def test_a_missing_op_says_what_it_needs():
    if hasattr(sys.modules.get('mmcv._ext'), '__file__') or 'mmcv._ext' not in sys.modules:
        pytest.skip('mmcv has its compiled ops')
    from mmcv.ops import nms

    with pytest.raises(RuntimeError, match="'nms' is not part of mmcv-lite"):
        nms(torch.zeros(1, 4), torch.zeros(1), 0.5)


def test_mmengines_logs_load_with_weights_only(tmp_path):
    torch.save(HistoryBuffer([1.0, 3.0], [1, 1]), tmp_path / 'log.pth')
    assert torch.load(tmp_path / 'log.pth', weights_only=True).mean() == 2


@pytest.mark.parametrize('call', [(getattr, (HistoryBuffer, '__init__')), (os.getcwd, ())])
def test_nothing_else_is_allowed_with_them(tmp_path, call):
    torch.save(type('Call', (), dict(__reduce__=lambda self: call))(), tmp_path / 'call.pth')
    with pytest.raises(pickle.UnpicklingError):
        torch.load(tmp_path / 'call.pth', weights_only=True)
