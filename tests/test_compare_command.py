import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from mmengine.config import Config
from PIL import Image
from tiny_training import shrinking_options
from word_signs import SIDE, write_signs

from polyoffset_mmocr import cli, pretrained
from polyoffset_mmocr.apis.compare import compare, share_options
from polyoffset_mmocr.apis.compare import trial as compare_trial
from polyoffset_mmocr.apis.compare.job import Job, scoring_dataset, trial_config
from polyoffset_mmocr.apis.compare.table import format_table, over_seeds
from polyoffset_mmocr.apis.export import export
from polyoffset_mmocr.engine.fitted_schedule import trace_schedule
from polyoffset_mmocr.errors import InputError
from polyoffset_mmocr.paths import CONFIGS
from polyoffset_mmocr.runtime.weights import read_weights

OURS = str(CONFIGS / 'polyoffset/polyoffset_resnet18_fpnc_12k_icdar2015.py')
DBNET = str(CONFIGS / 'baselines/dbnet_resnet18_fpnc_1200e_icdar2015.py')


@pytest.fixture
def in_process(monkeypatch):
    """Run the trials without the seconds that a new process takes, and list their folders."""
    folders, real = [], subprocess.run

    def run(command, **options):
        if compare_trial.__name__ not in command:
            return real(command, **options)
        folders.append(Path(command[-1]))
        compare_trial.main(folders[-1])
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setattr(subprocess, 'run', run)
    return folders


def tiny_options():
    return [
        *['model.backbone.init_cfg=None', 'train_dataloader.batch_size=2'],
        *['train_dataloader.num_workers=0', 'default_hooks.logger.interval=1'],
        *['1:train_dataloader.dataset.crop_size=64', '1:model.data_preprocessor.size=64'],
        *[f'2:{key}={value}' for key, value in shrinking_options(Config.fromfile(DBNET)).items()],
    ]


def test_models_train_for_the_budget_on_their_fitted_schedules(tmp_path, in_process):
    data, out = write_signs(tmp_path / 'data'), tmp_path / 'out'
    options = dict(steps=4, points=2, data=data, cfg_options=tiny_options())
    table = compare([OURS, DBNET], out, **options)
    assert table == (out / 'table.md').read_text()
    results = json.loads((out / 'table.json').read_text())
    for result in results.values():
        assert (result['steps'], result['long_side'], len(result['curve'])) == (4, 64, 2)
        assert result['training_data'] == [str(data / 'textdet_train.json')]
        assert result['megapixels_per_second'] == pytest.approx(
            result['images_per_second'] * 64**2 / 1e6
        )
    (log,) = out.glob('2_*/train/*/*.log')
    rates = [float(rate) for rate in re.findall(r'Iter\(train\).* lr: (\S+)', log.read_text())]
    np.testing.assert_allclose(rates, 0.007 * (1 - np.array([1, 3, 5, 7]) / 8) ** 0.9, rtol=0.01)
    assert (out / 'progress.png').exists() and len(list(out.glob('side_by_side/*'))) == 2

    with pytest.raises(InputError, match='holds a trained model. --resume keeps it'):
        compare([OURS, DBNET], out, **options)
    with pytest.raises(InputError, match='settings differ'):
        compare([OURS, DBNET], out, **{**options, 'steps': 5}, resume=True)
    assert compare([OURS, DBNET], out, **options, resume=True) == table
    assert len(in_process) == 2


def test_thresholds_come_from_validation_and_never_from_the_test_images(tmp_path, in_process):
    data, (config, weights) = write_signs(tmp_path / 'data'), pretrained()
    options = [f'1:model.data_preprocessor.size={2 * SIDE}', '2:model.data_preprocessor.size=32']

    def first_result():
        compare([config] * 2, tmp_path, weights=[weights] * 2, data=data, cfg_options=options)
        return next(iter(json.loads((tmp_path / 'table.json').read_text()).values()))

    result = first_result()
    assert (result['hmean'], result['long_side']) == (1, 2 * SIDE)
    labels = json.loads((data / 'textdet_test.json').read_text())
    labels['data_list'][0]['instances'] = []
    (data / 'textdet_test.json').write_text(json.dumps(labels))
    changed = first_result()
    assert (changed['precision'], changed['score_thr']) == (0.5, result['score_thr'])


def test_a_model_that_fails_in_its_own_process_is_named(tmp_path, capsys):
    data, weights = write_signs(tmp_path / 'data', ['test']), pretrained()[1]
    command = ['compare', DBNET, OURS, f'--data={data}', f'--out={tmp_path}']
    assert cli.run([*command, '--weights', weights, weights]) == 1
    assert re.search('1_dbnet.* stopped.*this DBNet do not match', capsys.readouterr().err, re.S)


@pytest.mark.parametrize(
    ('configs', 'options', 'message'),
    [
        ([OURS], dict(steps=1), 'two or more'),
        ([OURS, OURS], dict(), 'one of'),
        ([OURS, OURS], dict(minutes=0), 'above 0'),
        ([OURS, OURS], dict(weights=['a']), 'as many weights'),
        ([OURS, OURS], dict(weights=['a', 'b']), 'no such weights'),
        ([OURS, 'absent.py'], dict(steps=1), 'not a config file'),
        ([OURS, OURS], dict(steps=1, data='absent'), 'textdet_train.json does not exist'),
        ([OURS, OURS], dict(steps=1, cfg_options=['3:a=1']), 'N from 1 to 2'),
        ([OURS, OURS], dict(steps=1, cfg_options=['2:load_from=absent']), 'starts from absent'),
    ],
)
def test_mistakes_are_refused_before_any_model_runs(tmp_path, configs, options, message):
    with pytest.raises(InputError, match=message):
        compare(configs, tmp_path / 'out', **{'data': write_signs(tmp_path), **options})
    assert not (tmp_path / 'out').exists()


def test_options_go_to_every_config_or_to_one():
    assert share_options(['a=hf://x', '2:b.c=1:2'], 2) == [['a=hf://x'], ['a=hf://x', 'b.c=1:2']]


def test_stock_pipelines_follow_the_orientation_of_the_labels(tmp_path):
    data = write_signs(tmp_path)
    Image.new('RGB', (SIDE, SIDE // 2)).save(data / '0.png')
    for path in data.glob('*.json'):
        path.write_text(path.read_text().replace('"height"', '"orientation": 6, "height"'))
    job = Job(DBNET, [], None, str(data), None, 1, 'icdar2015', 1, 1)
    dataset = compare_trial.DATASETS.build(
        scoring_dataset(Config.fromfile(DBNET), job, 'test', job.records('test'))
    )
    assert (len(dataset), dataset[0]['data_samples'].ori_shape) == (1, (SIDE, SIDE // 2))
    assert trial_config(job).train_dataloader.dataset.pipeline[0]['type'] == 'ReadImage'


def test_a_schedule_may_count_both_steps_and_epochs():
    schedulers = [
        dict(type='ConstantLR', factor=0.5, end=2, by_epoch=False),
        dict(type='MultiStepLR', milestones=[2], gamma=0.1),
    ]
    factors = trace_schedule(schedulers, dict(max_epochs=3), 0.01, epoch_length=2)
    np.testing.assert_allclose(factors, [0.5, 1, 1, 1, 0.1, 0.1])


def test_a_name_stays_text_in_the_table():
    assert "| `a\\|<b>'` | 50.0% |" in format_table({'a|<b>`': {'hmean': 0.5}})


def test_a_budget_in_minutes_ends_the_run_that_starts_from_load_from(tmp_path):
    data, weights = write_signs(tmp_path / 'data', ['train', 'test']), pretrained()[1]
    options = [*share_options(tiny_options(), 2)[0], f'load_from={weights}']
    options += ['optim_wrapper.optimizer.lr=0', f'model.data_preprocessor.size={2 * SIDE}']
    job = Job(OURS, options, None, str(data), 1e-9, None, 'icdar2015', 3, None)
    result = compare_trial.run_trial(job, tmp_path)
    assert (result['steps'], result['start']) == (1, [weights])
    assert result['score_thr'] == Config.fromfile(OURS).model.det_head.postprocessor.score_thr
    assert result['hmean'] > 0.5


def test_whole_models_need_no_weights_and_no_test_split(tmp_path, in_process):
    data = write_signs(tmp_path / 'data', ['train'])
    shared = export(tmp_path / 'mine.safetensors', model='small', score_thr=1)
    table = compare(['small', shared], tmp_path / 'out', data=data)
    results = json.loads((tmp_path / 'out' / 'table.json').read_text())
    assert {name: x['hmean'] for name, x in results.items()} == {'1_small': 1, '2_mine': 0}
    assert 'textdet_train.json' in table


def test_heads_share_a_trunk_over_seeds_and_data_sets(tmp_path, in_process):
    data, other = write_signs(tmp_path / 'data'), write_signs(tmp_path / 'other')
    configs = [CONFIGS / 'heads' / f'head_{name}.py' for name in ('paper', 'db', 'pse')]
    roots = [f'train_dataloader.dataset.sources.{x}.dataset.data_root={data}' for x in range(3)]
    options = [*roots, 'train_dataloader.num_workers=0', 'train_dataloader.dataset.crop_size=64']
    options += ['1:model.data_preprocessor.size=64']
    options += [f'{x}:test_dataloader.dataset.pipeline.2.scale=(64,64)' for x in (2, 3)]
    settings = dict(steps=1, points=1, data=data, also=[other], seeds=2, cfg_options=options)
    assert '`other`: F' in compare(configs, tmp_path / 'out', **settings)
    trunk = read_weights(pretrained('small')[1])
    trained = [read_weights(folder / 'weights.safetensors') for folder in in_process]
    for weights in trained:
        frozen = [key for key in weights if key.startswith('backbone.') and 'tracked' not in key]
        assert all(torch.allclose(weights[key], trunk[key].float()) for key in frozen)
    key = 'det_head.out.weight'
    assert len(trained) == 6 and not torch.equal(trained[0][key], trained[1][key])


def test_the_table_has_the_mean_and_spread_of_the_seeds():
    runs = [dict(hmean=x, also={'b': dict(hmean=x / 2, merges=3)}) for x in (0.7, 0.8, 0.9)]
    row = format_table({'a': over_seeds(runs)}).splitlines()[-1]
    assert [cell.strip() for cell in row.split('|')[2:-1]] == [
        '80.0% ± 10.0%',
        '40.0% ± 5.0%',
        '3 ± 0',
    ]


def test_a_config_may_import_a_module_that_imports_mmocr(tmp_path, monkeypatch):
    (tmp_path / 'mine.py').write_text('import mmocr.models\n')
    config = pretrained('small')[0]
    path = tmp_path / 'config.py'
    path.write_text(f"_base_ = [{config!r}]\ncustom_imports = dict(imports=['mine'])\n")
    monkeypatch.setenv('PYTHONPATH', str(tmp_path))
    options = [
        '--weights',
        'small',
        '--data',
        write_signs(tmp_path, ['test']),
        '--out',
        tmp_path / 'o',
    ]
    command = [sys.executable, '-m', 'polyoffset_mmocr', 'compare', path, 'small', *options]
    assert subprocess.check_output(command, text=True).count('100.0% |') >= 6
