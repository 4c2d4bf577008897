"""What users stored with a release, and the imports that its docs showed."""

import importlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from mmengine import Config
from model_parts import iou
from tiny_training import make_runner, train

from polyoffset_mmocr import PolyOffsetInferencer, Predictor
from polyoffset_mmocr.apis.check import check
from polyoffset_mmocr.apis.detect import detect
from polyoffset_mmocr.apis.evaluate import evaluate
from polyoffset_mmocr.apis.export import export
from polyoffset_mmocr.runtime.loading import load_detector
from polyoffset_mmocr.runtime.weights import read_weights

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(autouse=True)
def version_1(tmp_path, monkeypatch):
    """Work in a copy whose absolute paths lead here."""
    folder = shutil.copytree(ROOT / 'tests/stored/v1', tmp_path / 'v1')
    for path in [
        folder / 'config.py',
        *folder.rglob('*.json'),
        folder / 'work_dir/last_checkpoint',
    ]:
        text = path.read_text().replace('/srv/v1', folder.as_posix())
        path.write_text(text.replace('/srv/clone', ROOT.as_posix()))
    monkeypatch.chdir(folder)


def assert_as_stored(predictor, least=0.97, scores=False):
    for number in range(3):
        stored = json.loads(Path(f'results/{number}.json').read_text())
        found = predictor(f'photos/{number}.png')
        assert iou(*found.polygons, stored['polygons'][0]) > least
        assert not scores or found.scores == pytest.approx(stored['scores'], abs=0.01)


def test_weights_a_checkpoint_and_a_rescorer_give_the_stored_words():
    assert_as_stored(Predictor('rescored.py', weights='tiny.safetensors'), 0.95, scores=True)
    assert_as_stored(Predictor(load_detector('tiny.py', 'work_dir/iter_400.pth')), 0.95)


def test_weights_of_version_2_carry_their_settings():
    assert_as_stored(Predictor(ROOT / 'tests/stored/v2/tiny.safetensors'), 0.95, scores=True)


def test_a_checkpoint_is_blended_in_a_process_of_its_own():
    tool = ROOT / 'tools/blend_weights.py'
    command = [sys.executable, tool, 'work_dir', 'work_dir', '--out=blend.safetensors']
    subprocess.run(command, check=True)
    stored, blended = read_weights('work_dir'), read_weights('blend.safetensors')
    assert blended
    for name, tensor in blended.items():
        torch.testing.assert_close(tensor.float(), stored[name], atol=1e-3, rtol=1e-3)


def test_onnx_files_keep_their_settings():
    assert_as_stored(Predictor('tiny.onnx'), scores=True)
    assert_as_stored(Predictor('int8.onnx'), 0.85)
    assert Predictor('tiny.onnx').decoder.score_thr == 0.6
    assert Predictor('two_sizes.onnx').two_sizes and not Predictor('tiny.onnx').two_sizes
    assert len(PolyOffsetInferencer('tiny.onnx')('photos')['predictions']) == 3


def test_weights_export_again_with_their_rescorer():
    path = export('again.onnx', model='rescored.py', weights='tiny.safetensors')
    assert_as_stored(Predictor(path), scores=True)


def test_labels_and_results_score():
    assert evaluate('textdet_train.json', 'results').summary['hmean'] == 1


def test_detecting_again_keeps_the_earlier_results():
    before = Path('results/0.json').read_bytes()
    assert detect('photos', 'results', model='tiny.onnx', progress=False).words == 3
    assert Path('results/.earlier1/0.json').read_bytes() == before
    assert evaluate('textdet_train.json', 'results').summary['hmean'] == 1


def test_the_generated_config_trains_from_the_bundled_weights():
    assert check('config.py', limit=1, samples=1).faults == 0
    small = {'batch_size': 2, 'num_workers': 0, 'dataset.crop_size': 64}
    options = {f'train_dataloader.{key}': value for key, value in small.items()}
    options |= {'train_cfg.max_iters': 1, 'val_dataloader.num_workers': 0}
    runner = train(Config.fromfile('config.py'), options)
    assert runner.message_hub.get_scalar('val/icdar/best_hmean').current() == 1


def test_a_checkpoint_is_tested_and_resumed():
    cfg, steps = Config.fromfile('tiny.py'), []
    assert make_runner(cfg, {'load_from': 'work_dir/iter_400.pth'}).test()['icdar/hmean'] == 1
    train(cfg, {'resume': True, 'train_cfg.max_iters': 402}, lambda x, _: steps.append(x.iter))
    assert steps == [400, 401] and torch.load('work_dir/iter_402.pth')['meta']['iter'] == 402


@pytest.mark.parametrize(
    'path',
    [
        'apis.check.check',
        'apis.convert.convert',
        'apis.detect.detect',
        'apis.evaluate.evaluate',
        'datasets.formats.read_labels',
        'datasets.synth.generator.TextImageGenerator',
        'evaluation.Sample',
        'evaluation.Scorer',
        'geometry.centerline.straighten',
    ],
)
def test_documented_imports_keep_their_place(path):
    module, _, name = f'polyoffset_mmocr.{path}'.rpartition('.')
    assert getattr(importlib.import_module(module), name).__module__.startswith(module)
