import shlex

import label_files as files
import pytest
import torch
from label_files import WORDS, photo
from mmengine import Config
from mmengine.registry import RUNNERS

from polyoffset_mmocr import pretrained
from polyoffset_mmocr.apis.convert import convert
from polyoffset_mmocr.runtime.weights import read_weights


def photos(folder, words=WORDS, size=(120, 80)):
    for name in 'abcd':
        files.labelme(photo(folder / f'{name}.jpg', size).parent, name, words)
    return folder


@pytest.mark.parametrize('val_fraction', [0, 0.25])
def test_four_photos_fine_tune_and_resume_from_any_folder(tmp_path, monkeypatch, val_fraction):
    monkeypatch.chdir(photos(tmp_path / 'Fotos ü'))
    result = convert('.', "it's out", val_fraction=val_fraction)
    *command, path = shlex.split(str(result).splitlines()[-1])
    assert command == ['mim', 'train', 'mmocr']
    monkeypatch.chdir(tmp_path)
    # yapf takes seconds over each dump of a config that holds a path as long as this one.
    monkeypatch.setattr('mmengine.config.config.FormatCode', lambda text, **_: (text, False))
    monkeypatch.setattr('huggingface_hub.hf_hub_download', None)

    for steps in (1, 2):
        cfg = Config.fromfile(path)
        small = {'batch_size': 2, 'num_workers': 0, 'dataset': {'crop_size': 64}}
        cfg.merge_from_dict(dict(train_dataloader=small, resume=steps > 1))
        cfg.train_cfg.max_iters = steps
        runner = RUNNERS.build(cfg)
        model = runner.train()
    saved = sorted(path.name for path in (result.out / 'work_dir').glob('*.pth'))
    assert saved == ['iter_1.pth', 'iter_2.pth']
    assert len(runner.train_dataloader.dataset.sources[0].dataset) == 3
    bundled = read_weights(pretrained()[1])
    trained = torch.load(result.out / 'work_dir' / 'iter_2.pth')['ema_state_dict']
    moved = [(trained[f'module.{k}'] - bundled[k]).abs().max() for k, _ in model.named_parameters()]
    assert 0 < max(moved) < 1e-2


def test_a_path_stays_text_in_the_config(tmp_path):
    out = tmp_path / '{{ fileDirname }} {{$HOME:x}} {{_base_.model}} "\\n\n街'
    assert Config.fromfile(convert(photos(tmp_path / 'set'), out).config).data_root == str(out)


def test_the_config_suits_the_labels(tmp_path):
    def chosen(polygon):
        source = photos(tmp_path / 'set', [(polygon, 'a')], size=(800, 800))
        cfg = Config.fromfile(convert(source, tmp_path / 'out').config)
        shape = cfg.model.det_head.postprocessor.text_repr_type
        return shape, cfg.train_dataloader.dataset.crop_size

    assert chosen(WORDS[0][0]) == ('quad', 256)
    assert chosen([0, 0, 400, 9, 780, 0, 780, 30, 400, 39, 0, 30]) == ('poly', 512)


def test_an_edited_config_is_kept(tmp_path):
    path = convert(photos(tmp_path), tmp_path / 'out').config
    path.write_text(edited := path.read_text().replace('lr=2e-4', 'lr=1e-4'))
    assert 'has been edited' in str(convert(tmp_path, tmp_path / 'out', val_fraction=0.5))
    assert path.read_text() == edited


def test_no_config_where_every_word_is_ignored(tmp_path):
    result = convert(photos(tmp_path, WORDS[2:]), tmp_path / 'out')
    assert result.config is None
    assert 'not ignored' in str(result)
