import json
import math

import pytest
import torch
from tiny_training import draw_data, same, tiny_config, train


@pytest.fixture
def cfg(tmp_path):
    cfg = tiny_config(draw_data(tmp_path / 'data', 3), tmp_path / 'run')
    cfg.train_cfg.update(max_iters=4, sync_interval=2, patience=3)
    return cfg


def poison(steps):
    def action(runner, batch):
        if runner.iter in steps:
            batch['colour'].fill_(math.nan)

    return action


@pytest.mark.parametrize('optimizer', [dict(type='AdamW'), dict(type='SGD', momentum=0.9)], ids=str)
def test_a_non_finite_step_changes_nothing_and_training_goes_on(cfg, optimizer):
    cfg.optim_wrapper.optimizer.update(optimizer)
    states = []

    def action(runner, batch):
        poison({0, 2})(runner, batch)
        state = runner.model.state_dict()
        states.append({key: x.clone() for key, x in state.items() if x.is_floating_point()})

    runner = train(cfg, action=action)
    assert [same(*pair) for pair in zip(states, states[1:], strict=False)] == [True, False, True]
    saved = torch.load(runner.message_hub.get_info('last_ckpt'))
    moments = [x for state in saved['optimizer']['state'].values() for x in state.values()]
    tensors = [*saved['state_dict'].values(), *saved['ema_state_dict'].values(), *moments]
    assert all(tensor.isfinite().all() for tensor in tensors)
    assert len(runner.message_hub.get_scalar('train/loss').data[0]) == 2


def spoil_weights(runner, batch):
    runner.model.det_head.out.bias.data[0] = math.nan


@pytest.mark.parametrize(
    ('options', 'action', 'cause'),
    [
        ({'optim_wrapper.optimizer.lr': 1e30}, None, 'learning rate is too high'),
        ({'model.data_preprocessor.std': (0, 0, 0)}, None, 'mean and std'),
        ({}, spoil_weights, 'initial weights'),
    ],
)
def test_a_loss_that_stays_non_finite_stops_the_run_with_its_cause(cfg, options, action, cause):
    with pytest.raises(FloatingPointError, match=cause):
        train(cfg, {'train_cfg.max_iters': 20, **options}, action)


def test_a_corrupt_image_is_named_and_training_and_validation_go_on(cfg, tmp_path, capsys):
    broken = tmp_path / 'data' / '1.png'
    broken.write_bytes(broken.read_bytes()[:200])
    runner = train(cfg)
    assert runner.iter == 4
    assert runner.message_hub.get_scalar('val/icdar/recall').current() < 1
    notes = [line.split(':')[0] for line in capsys.readouterr().err.splitlines() if '1.png' in line]
    assert notes == ['Skipped in training', 'Scored as blank']


def test_data_without_a_validation_split_is_never_validated_on_test_images(cfg, tmp_path):
    (tmp_path / 'data' / 'textdet_val.json').unlink()
    runner = train(cfg, {'train_cfg.max_iters': 1})
    assert not any(key.startswith('val/') for key in runner.message_hub.log_scalars)


def test_labels_that_are_all_ignored_are_an_error_before_training(cfg, tmp_path):
    path = tmp_path / 'data' / 'textdet_train.json'
    labels = json.loads(path.read_text())
    for image in labels['data_list']:
        image['instances'][0]['ignore'] = True
    path.write_text(json.dumps(labels))
    with pytest.raises(Exception, match='every label is ignored'):
        train(cfg)
