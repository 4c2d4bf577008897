import json
import shlex
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from mmengine.config import Config
from mmengine.registry import RUNNERS
from mmengine.runner import Runner
from mmocr.registry import DATASETS
from safetensors.torch import save_file
from tiny_training import draw_data, read, same, tiny_config, train
from word_signs import write_signs

from polyoffset_mmocr import InputError, Predictor, pretrained
from polyoffset_mmocr.apis.convert import convert
from polyoffset_mmocr.apis.export import export
from polyoffset_mmocr.datasets.crops import CropKey, collate_crops
from polyoffset_mmocr.decoding.decoder import Decoder
from polyoffset_mmocr.decoding.layout import MapLayout
from polyoffset_mmocr.engine.fine_tuning import choice, plan
from polyoffset_mmocr.engine.fine_tuning.held_out import hold_out, marks_words
from polyoffset_mmocr.evaluation import Sample, Scorer
from polyoffset_mmocr.models.anchor import anchor_loss
from polyoffset_mmocr.runtime.loading import load_detector
from polyoffset_mmocr.runtime.stored_config import SETTINGS_KEY
from polyoffset_mmocr.runtime.weights import read_weights

pytestmark = pytest.mark.usefixtures('quick_configs')


@pytest.fixture
def quick_configs(monkeypatch):
    monkeypatch.setattr('mmengine.config.config.FormatCode', lambda text, **_: (text, False))
    monkeypatch.setattr('gc.collect', lambda: 0)


def write_pages(folder, by_lines, count=5):
    """Write pages of three words to a line, labelled by words or by lines."""
    folder.mkdir()
    rng = np.random.default_rng(0)
    for number in range(count):
        image, labels = np.full((192, 288, 3), 240, np.uint8), []
        for baseline in range(30, 190, 36):
            x, boxes = 12, []
            for word in rng.choice(['SALE', 'EXIT', 'OPEN', 'CAFE', 'BANK'], 3):
                cv2.putText(image, word, (x, baseline), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (0, 0, 0), 2)
                width = cv2.getTextSize(word, cv2.FONT_HERSHEY_SIMPLEX, 0.8, 2)[0][0]
                boxes.append((x - 2, x + width + 2))
                x += width + 16
            for left, right in [(boxes[0][0], boxes[-1][1])] if by_lines else boxes:
                top, bottom = baseline - 21, baseline + 4
                labels.append(f'{left},{top},{right},{top},{right},{bottom},{left},{bottom},a')
        cv2.imwrite(str(folder / f'{number}.png'), image)
        (folder / f'gt_{number}.txt').write_text('\n'.join(labels))
    return folder


def fine_tune(config, capsys, **options):
    cfg = Config.fromfile(config)
    cfg.merge_from_dict({'train_dataloader': dict(batch_size=4, num_workers=0), **options})
    runner = RUNNERS.build(cfg)
    runner.train()
    return runner, capsys.readouterr().out


def test_a_run_that_spoils_the_model_ends_with_its_start(tmp_path, capsys):
    pages = write_pages(tmp_path / 'pages', by_lines=False)
    config = convert(pages, tmp_path / "it's").config
    options = {'train_cfg.max_iters': 2, 'train_dataloader.dataset.crop_size': 64}
    runner, log = fine_tune(config, capsys, **options, **{'optim_wrapper.optimizer.lr': 0.03})
    assert len(runner.train_dataloader.dataset.sources[0].dataset) == 4
    assert 'train/loss_anchor' in runner.message_hub.log_scalars
    assert '1 held-out image with 15 labels' in log and 'is the starting one' in log
    assert len(log.splitlines()) < 12 and shlex.split(log.splitlines()[-1])[-1] == runner.work_dir

    expected, checkpoint = Predictor()(pages / '0.png'), Path(runner.work_dir, 'iter_2.pth')
    for predictor in (Predictor(runner.work_dir), Predictor(config, weights=checkpoint)):
        found = predictor(pages / '0.png')
        np.testing.assert_array_equal(found.polygons, expected.polygons)
        np.testing.assert_array_equal(found.scores, expected.scores)
    key, start = 'det_head.out.weight', read_weights(pretrained()[1])
    assert not torch.equal(read(checkpoint)['ema_state_dict'][f'module.{key}'], start[key].float())


def test_line_labels_are_learnt_and_the_chosen_settings_travel(tmp_path, capsys):
    pages = write_pages(tmp_path / 'pages', by_lines=True, count=10)
    config = convert(pages, tmp_path / 'set').config
    source = 'train_dataloader.dataset.sources.0'
    options = {'train_cfg.max_iters': 30, 'optim_wrapper.optimizer.lr': 1e-3}
    options |= {f'{source}.size': 288, f'{source}.scale': (0.9, 1.1)}
    options |= {'model.data_preprocessor.size': 288, 'train_dataloader.dataset.crop_size': 160}
    runner, log = fine_tune(config, capsys, **options)
    assert 'train/loss_anchor' not in runner.message_hub.log_scalars
    assert '0.0% before, 100.0% after' in log

    chosen = Predictor(runner.work_dir)
    assert len(chosen(pages / '0.png').polygons) == 5
    shared = export(tmp_path / 'shared.safetensors', model=runner.work_dir)
    last = Path(runner.work_dir, 'last_checkpoint')
    for other in (Predictor(shared), Predictor(last), Predictor(config, weights=shared)):
        assert other.decoder.score_thr == chosen.decoder.score_thr
        assert other.size.apply(192, 288) == (192, 288)
        assert len(other(pages / '0.png').polygons) == 5
    weights = read_weights(runner.work_dir)
    fine_tune(config, capsys, **options, resume=True)
    assert same(weights, read_weights(runner.work_dir))
    with pytest.raises(InputError, match='is the input'):
        export(Path(runner.work_dir, 'fine_tuned.safetensors'), model=runner.work_dir)


@pytest.mark.parametrize(('count', 'held', 'left'), [(2, 2, None), (3, 1, 2), (20, 4, 16)])
def test_a_fifth_of_the_images_is_held_out(tmp_path, count, held, left):
    data = dict(type='OCRDataset', data_root=str(draw_data(tmp_path, count)))
    training = dict(data, ann_file='textdet_train.json')
    found = hold_out(training, None)
    assert (len(found.records), found.training and len(found.training)) == (held, left)
    assert not {x['sample_idx'] for x in found.records} & set(found.training or ())
    assert hold_out(training, dict(data, ann_file='textdet_val.json')).training is None


def test_a_damaged_image_is_not_held_out(tmp_path):
    data = draw_data(tmp_path)
    training = dict(type='OCRDataset', data_root=str(data), ann_file='textdet_train.json')
    (first,) = hold_out(training, None).records
    Path(first['img_path']).write_bytes(b'damaged')
    (second,) = hold_out(training, None).records
    assert second['img_path'] != first['img_path']


def row_of_words(words, found, scores=None):
    boxes = [[20 * x, 0, 20 * x + 18, 0, 20 * x + 18, 9, 20 * x, 9] for x in range(2 * words)]
    scores = [0.9] * found if scores is None else scores
    return Scorer([Sample(boxes[:words], [False] * words, boxes[:found], scores)])


@pytest.mark.parametrize(('words', 'is_clear'), [(20, False), (1000, True)])
def test_the_same_gain_counts_only_on_enough_words(words, is_clear):
    start, result = (
        choice.Choice(0, Decoder(), None, row_of_words(words, round(share * words)))
        for share in (0.85, 0.9)
    )
    assert (result.hmean - start.hmean > choice.chance_error(start, result)) == is_clear


@pytest.mark.parametrize(('words', 'moves'), [(20, False), (2000, True)])
def test_the_threshold_moves_only_on_enough_words(words, moves):
    wrong = words // 20
    scorer = row_of_words(words, words + wrong, [0.97] * words + [0.8] * wrong)
    assert (choice.best_threshold(scorer, 0.7) > 0.8) == moves


def test_labels_that_join_words_are_not_taken_for_words():
    words = row_of_words(3, 3)
    line = Sample([[0, 0, 58, 0, 58, 9, 0, 9]], [False], *words.samples[0][2:])
    assert marks_words(words, 0.7) and not marks_words(Scorer([line]), 0.7)


def test_the_batch_and_length_follow_the_machine_unless_they_are_set(tmp_path, monkeypatch):
    config = convert(write_pages(tmp_path / 'pages', False), tmp_path / 'set').config

    def fitted(gib=0, **options):
        cfg = Config.fromfile(config)
        cfg.merge_from_dict(options)
        monkeypatch.setattr(plan, 'get_device', lambda: 'cuda' if gib else 'cpu')
        card = type('Card', (), dict(total_memory=gib * 2**30))
        monkeypatch.setattr(torch.cuda, 'get_device_properties', lambda _: card)
        plan.fit_to_device(cfg)
        return cfg.train_dataloader.batch_size, cfg.train_cfg.max_iters, cfg.train_cfg.max_minutes

    batch, steps, minutes = fitted()
    assert minutes < 3
    assert fitted(gib=80) == (4 * batch, 3 * steps, minutes)
    assert fitted(gib=1)[0] == batch
    own = {'train_dataloader.batch_size': 3, 'train_cfg.max_iters': 5000}
    assert fitted(gib=80, **own) == (3, 5000, None)


def test_the_anchor_pulls_only_when_the_maps_differ():
    start = torch.randn(2, 9, 8, 8, generator=torch.Generator().manual_seed(0))
    assert anchor_loss(start, start, MapLayout()) == 0
    maps = (start + 0.5).requires_grad_()
    anchor_loss(maps, start, MapLayout()).backward()
    assert (maps.grad > 0).all()


def test_each_batch_has_its_share_of_anchored_crops_last(tmp_path):
    dataset = tiny_config(draw_data(tmp_path), tmp_path).train_dataloader.dataset
    dataset.sources = [dict(dataset.sources[0], weight=1, anchored=True), *dataset.sources * 3]
    crops = DATASETS.build(dict(dataset, on_word=1))
    for first in (0, 8, 16):
        batch = collate_crops([crops[CropKey(0, 0, first + x)] for x in range(8)])
        assert batch['labelled'] == 6 and batch['words'][:, 0].max() == 5


def test_a_model_of_another_shape_teaches_if_its_maps_mean_the_same(tmp_path):
    cfg = tiny_config(draw_data(tmp_path / 'data'), tmp_path / 'run')
    sources = cfg.train_dataloader.dataset.sources
    sources.append(dict(sources[0], anchored=True))
    cfg.default_hooks.anchor = dict(type='AnchorHook', teacher='small')
    runner = train(cfg, {'train_cfg.max_iters': 2})
    teacher, inputs = load_detector('small', device='cpu').network(), torch.randn(1, 3, 64, 64)
    own, taught = (runner.model.anchor.loss(inputs, x(inputs)) for x in (runner.model, teacher))
    assert taught < 0.1 * own and 'train/loss_anchor' in runner.message_hub.log_scalars
    with pytest.raises(InputError, match='small cannot teach'):
        train(cfg, {'model.det_head.alphas': (0.8, 0.7, 0.6)})


def test_the_work_dir_of_any_run_is_a_model(tmp_path):
    cfg = tiny_config(draw_data(tmp_path / 'data'), tmp_path / 'run')
    cfg.merge_from_dict({'train_cfg.max_iters': 1, 'model.det_head.postprocessor.score_thr': 0.4})
    with pytest.raises(InputError, match='not the work dir of a run'):
        Predictor(tmp_path / 'data')
    Runner.from_cfg(cfg).train()
    assert Predictor(tmp_path / 'run').decoder.score_thr == 0.4
    assert train(cfg, dict(load_from=cfg.work_dir, work_dir=str(tmp_path / 'next'))).iter == 1


def test_exported_weights_need_no_config(tmp_path):
    image = write_signs(tmp_path) / '0.png'
    path = export(tmp_path / 'm.safetensors', model='small', quad=True, score_thr=0.6)
    found, expected = Predictor(path), Predictor('small', quad=True, score_thr=0.6)
    assert json.dumps(found.decoder.settings()) == json.dumps(expected.decoder.settings())
    np.testing.assert_array_equal(found(image).polygons, expected(image).polygons)
    assert str(Path(pretrained()[1]).parent).encode() not in path.read_bytes()


@pytest.mark.parametrize(
    'backbone',
    [
        dict(type='os.mkdir', path='ran'),
        dict(type='mmdet.ResNet', depth=18, norm_cfg=dict(type='os.mkdir', path='ran')),
        dict(type='TimmBackbone', name='resnet18', checkpoint_path='ran'),
    ],
)
def test_settings_in_weights_cannot_call_or_open_anything(tmp_path, monkeypatch, backbone):
    monkeypatch.chdir(tmp_path)
    head = dict(type='PolyOffsetHead', in_channels=8, postprocessor={})
    header = {SETTINGS_KEY: json.dumps(dict(type='PolyOffset', backbone=backbone, det_head=head))}
    save_file({'a': torch.zeros(1)}, 'm.safetensors', header)
    with pytest.raises(InputError, match='which only a config may name'):
        Predictor('m.safetensors')
    assert not Path('ran').exists()
