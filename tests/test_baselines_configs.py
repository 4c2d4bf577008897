import math

import numpy as np
import pytest
import torch
from mmengine.config import Config
from mmengine.runner import Runner
from mmocr.apis import TextDetInferencer
from tiny_training import shrinking_options
from word_signs import SIDE, score_with_right_answers, write_signs

from polyoffset_mmocr.engine.fitted_schedule import trace_schedule
from polyoffset_mmocr.paths import CONFIGS

BASELINES = sorted((CONFIGS / 'baselines').glob('[a-z]*.py'))


def ideal_output(module, inputs, output):
    """Put one word in place of an untrained head's maps: DBNet's probabilities, PSENet's logits."""
    ideal = torch.full_like(output, 0 if output.ndim == 3 else -9)
    height, width = output.shape[-2:]
    ideal[..., height // 4 : height // 2, width // 4 : 3 * width // 4] = (
        1 if output.ndim == 3 else 9
    )
    return ideal


@pytest.mark.parametrize('path', BASELINES, ids=lambda path: path.stem)
def test_a_baseline_trains_tests_and_infers(path, tmp_path):
    cfg, data = Config.fromfile(path), write_signs(tmp_path / 'data')
    assert cfg.val_dataloader.dataset.ann_file == 'textdet_val.json'
    assert cfg.test_dataloader.dataset.ann_file == 'textdet_test.json'
    cfg.merge_from_dict(
        {
            **shrinking_options(cfg),
            **{f'{s}_dataloader.dataset.data_root': str(data) for s in ('train', 'val', 'test')},
            'work_dir': str(tmp_path),
            'train_cfg.max_iters': 2,
            'param_scheduler': None,
            'default_hooks.checkpoint': None,
            'randomness.seed': 0,
        }
    )
    runner = Runner.from_cfg(cfg)
    model = runner.train()
    assert 0 < runner.message_hub.get_scalar('train/grad_norm').max() < math.inf
    assert 'val/icdar/best_hmean' in runner.message_hub.log_scalars
    assert score_with_right_answers(runner) == 1

    inferencer = TextDetInferencer(cfg, device='cpu')
    inferencer.model.load_state_dict(model.state_dict())
    inferencer.model.det_head.register_forward_hook(ideal_output)
    (polygon,) = inferencer(str(data / '0.png'), progress_bar=False)['predictions'][0]['polygons']
    centre = np.reshape(polygon, (-1, 2)).mean(axis=0)
    np.testing.assert_allclose(centre, [SIDE / 2, 3 * SIDE / 8], atol=6)


@pytest.mark.parametrize('path', BASELINES, ids=lambda path: path.stem)
def test_a_baseline_keeps_the_shape_of_mmocrs_schedule(path):
    stock = next(text for text in path.read_text().split("'") if text.startswith('mmocr::'))
    curves = []
    for cfg in (Config.fromfile(path), Config.fromfile(Config._get_cfg_path(stock, str(path))[0])):
        factors = trace_schedule(
            cfg.param_scheduler, cfg.train_cfg, cfg.optim_wrapper.optimizer.lr, 63
        )
        curves.append(factors[(np.linspace(0.01, 0.99, 20) * len(factors)).astype(int)])
    np.testing.assert_allclose(*curves, atol=0.02)
    assert curves[0].max() > 0.9 and curves[0][-1] < 0.05
