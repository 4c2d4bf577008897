"""The crop loader, and training under our loop and under MMOCR's stock one."""

import json

import cv2
import numpy as np
import pytest
import torch
from mmengine import Config, init_default_scope
from mmengine.hub import get_config
from mmengine.runner import Runner
from model_parts import box, tiny_config

from polyoffset_mmocr.datasets import crop_source
from polyoffset_mmocr.datasets.augment import Augmentation
from polyoffset_mmocr.datasets.crops import CropDataset, CropKey, collate_crops
from polyoffset_mmocr.errors import InputError
from polyoffset_mmocr.inference.onnx_network import normalise
from polyoffset_mmocr.models import PolyOffsetDataPreprocessor, PolyOffsetTargetGenerator
from polyoffset_mmocr.paths import CONFIGS
from polyoffset_mmocr.runtime.torch_network import TorchNetwork


def write_set(folder, ignore=False):
    """Four dark images with white bars as words."""
    records = []
    for index in range(4):
        image = np.zeros((96, 128, 3), np.uint8)
        words = [box(50 + 8 * index, 26, 70, 20, 4 * index), box(80 - 9 * index, 68, 50, 22, -8)]
        for word in words:
            cv2.fillPoly(image, [np.int32((word - 0.5) * 16)], (255, 255, 255), shift=4)
        cv2.imwrite(str(folder / f'{index}.png'), image)
        instances = [
            dict(polygon=w.ravel().tolist(), bbox=[0, 0, 1, 1], bbox_label=0, ignore=ignore)
            for w in words
        ]
        records.append(dict(img_path=f'{index}.png', height=96, width=128, instances=instances))
    for split in ('train', 'val', 'test'):
        labels = dict(metainfo={}, data_list=records)
        (folder / f'textdet_{split}.json').write_text(json.dumps(labels))


def crops_of(folder, scale=(0.8, 1.5), **settings):
    init_default_scope('mmocr')
    dataset = dict(type='OCRDataset', data_root=str(folder), ann_file='textdet_train.json')
    return CropDataset([dict(dataset=dataset, size=128, scale=scale)], 96, **settings)


@pytest.mark.parametrize('scale', [(0.8, 1.5), (0.6, 0.7)])
def test_labels_follow_the_pixels_through_every_augmentation(tmp_path, scale):
    write_set(tmp_path)
    crops = crops_of(tmp_path, scale, flip=0.5, rotation=[(1, 180)])
    batch = collate_crops([crops[CropKey(0, 0, n)] for n in range(24)])
    targets = PolyOffsetTargetGenerator(alphas=(0.01,), stride=1)(
        batch['words'].numpy(), (24, 96, 96)
    )
    valid = targets.valid[:, 0] > 0
    white, text = (batch['inputs'][..., 0] > 160) & valid, (targets.text[:, 0] > 0.5) & valid
    assert (white & text).sum() / (white | text).sum() > 0.9


@pytest.mark.parametrize('cache_gib', [1, 0])
def test_images_are_decoded_once_if_they_fit(tmp_path, monkeypatch, cache_gib):
    write_set(tmp_path)
    reads, read = [], crop_source.read_image
    monkeypatch.setattr(crop_source, 'read_image', lambda *args: reads.append(args) or read(*args))
    crops = crops_of(tmp_path, cache_gib=cache_gib)
    first = [crops[CropKey(0, 0, n)] for n in range(20)]
    assert (len(reads) == 4) == bool(cache_gib)
    assert np.array_equal(crops[CropKey(0, 0, 0)].pixels, first[0].pixels)
    assert not np.array_equal(crops[CropKey(0, 1, 0)].pixels, first[0].pixels)


def test_a_set_with_only_ignored_labels_is_refused(tmp_path):
    write_set(tmp_path, ignore=True)
    with pytest.raises(InputError, match='every label is ignored'):
        crops_of(tmp_path)


def test_training_and_detection_see_the_same_colours():
    image = torch.randint(0, 256, (1, 32, 32, 3), dtype=torch.uint8)
    preprocessor, rng = PolyOffsetDataPreprocessor(size=32), np.random.default_rng(0)
    mean, std = preprocessor.mean, preprocessor.std
    expected = torch.from_numpy(
        TorchNetwork(torch.nn.Identity(), mean, std, False)(image[0].numpy())
    )
    for_onnx = normalise(image[0].numpy(), mean.flatten().tolist(), std.flatten().tolist())
    np.testing.assert_allclose(for_onnx[0], expected, atol=1e-4)
    for photometric in (0, 1):
        colour = torch.from_numpy(Augmentation(photometric=photometric).colour(rng))[None]
        inputs = preprocessor(dict(inputs=image, colour=colour, words=torch.zeros(0)), True)[
            'inputs'
        ]
        assert torch.allclose(inputs[0], expected, atol=1e-4) != photometric


def test_four_images_are_learnt(tmp_path):
    write_set(tmp_path)
    cfg = Config.fromfile(CONFIGS / 'polyoffset/polyoffset_resnet18_fpnc_12k_icdar2015.py')
    cfg.model = dict(tiny_config(), data_preprocessor=dict(cfg.model.data_preprocessor, size=128))
    cfg.train_dataloader.update(batch_size=4, num_workers=0)
    cfg.train_dataloader.dataset.update(crop_size=96, mosaic=0)
    cfg.train_dataloader.dataset.sources[0].update(size=128, scale=(0.9, 1.1))
    cfg.train_dataloader.dataset.sources[0].dataset.data_root = str(tmp_path)
    for loader in (cfg.val_dataloader, cfg.test_dataloader):
        loader.num_workers, loader.dataset.data_root = 0, str(tmp_path)
    cfg.train_cfg.max_iters, cfg.optim_wrapper.optimizer.lr = 150, 0.02
    cfg.work_dir, cfg.log_level = str(tmp_path / 'run'), 'WARNING'
    runner = Runner.from_cfg(cfg)
    runner.train()
    assert runner.test()['icdar/hmean'] > 0.9


@pytest.mark.parametrize('preprocessor', ['TextDetDataPreprocessor', 'PolyOffsetDataPreprocessor'])
def test_only_the_model_needs_swapping_in_a_stock_dbnet_config(tmp_path, monkeypatch, preprocessor):
    folder = tmp_path / 'data' / 'icdar2015'
    folder.mkdir(parents=True)
    write_set(folder)
    monkeypatch.chdir(tmp_path)
    cfg = get_config('mmocr::textdet/dbnet/dbnet_resnet18_fpnc_1200e_icdar2015.py')
    stock = preprocessor == 'TextDetDataPreprocessor'
    data_preprocessor = cfg.model.data_preprocessor if stock else dict(type=preprocessor)
    cfg.model = dict(tiny_config(), data_preprocessor=data_preprocessor)
    for loader in (cfg.train_dataloader, cfg.val_dataloader):
        loader.update(num_workers=0, persistent_workers=False)
    cfg.train_cfg.update(max_epochs=1, val_interval=1)
    cfg.work_dir, cfg.log_level = 'run', 'WARNING'
    runner = Runner.from_cfg(cfg)
    before = runner.model.det_head.out.weight.clone()
    model = runner.train()
    assert model.det_head.out.weight.isfinite().all()
    assert not torch.equal(model.det_head.out.weight, before)

    # Text everywhere is one word, which must come back at the original size and without padding.
    with torch.no_grad():
        model.det_head.out.weight.zero_()
        model.det_head.out.bias.copy_(torch.tensor([9.0] * 3 + [-9] * 6))
    (result,) = model.eval().test_step(next(iter(runner.val_dataloader)))
    (polygon,) = result.pred_instances.polygons
    assert polygon.reshape(-1, 2).max(0) == pytest.approx([128, 96], abs=0.5)
