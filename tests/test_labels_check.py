import cv2
import label_files as files
import numpy as np
import pytest
from label_files import WORDS, photo, write

from polyoffset_mmocr.apis.check import check
from polyoffset_mmocr.apis.check import labels as kinds
from polyoffset_mmocr.apis.convert import convert
from polyoffset_mmocr.cli import run
from polyoffset_mmocr.errors import InputError
from polyoffset_mmocr.paths import CONFIGS

STOCK = """
_base_ = ['mmocr::textdet/dbnet/dbnet_resnet18_fpnc_1200e_icdar2015.py']
train_dataloader = dict(dataset=dict(data_root={root!r}))
"""


def converted(folder, names, words=WORDS, orientation=1):
    for name in names:
        files.labelme(photo(folder / f'{name}.jpg', orientation=orientation).parent, name, words)
    return convert(folder, folder / 'out').config


def test_a_sound_set_passes(tmp_path, capsys):
    config = converted(tmp_path, 'ab')
    assert run(['check', str(config), '--samples', '2']) == 0
    assert '2 images, 6 words, 2 ignored (33%)\n' in capsys.readouterr().out
    assert len(list((tmp_path / 'out' / 'work_dir' / 'check').glob('*.jpg'))) == 2


def test_every_kind_of_flaw_is_found(tmp_path):
    flawed = [
        [0, 0, 20, 20, 20, 0, 0, 20],
        [5, 5],
        [100, 10, 140, 10, 140, 30, 100, 30],
        [10, 50, 40, 50, 40, 51, 10, 51],
    ]
    files.labelme(photo(tmp_path / 'e.jpg').parent, 'e', [(polygon, 'a') for polygon in flawed])
    config = converted(tmp_path, 'abcd')
    (tmp_path / 'a.jpg').unlink()
    (tmp_path / 'b.jpg').write_bytes((tmp_path / 'b.jpg').read_bytes()[:-500])
    photo(tmp_path / 'c.jpg', size=(240, 160))
    report = check(config, samples=1)
    found = {kind: places for kind, places in report.surveys[0].found.items() if places}
    expected = {
        kinds.MISSING: 'a.jpg',
        kinds.UNREADABLE: 'b.jpg',
        kinds.WRONG_SIZE: 'c.jpg is 240x160, labelled as 120x80',
        kinds.CROSSING: 'e.jpg, word 1',
        kinds.EMPTY: 'e.jpg, word 2',
        kinds.OUTSIDE: 'e.jpg, word 3',
        kinds.SMALL: 'e.jpg, word 4',
    }
    assert found.keys() == expected.keys()
    assert all(len(found[k]) == 1 and place in found[k][0] for k, place in expected.items())
    assert run(['check', str(config), '--samples', '0']) == 1


def test_a_word_outside_its_image_is_a_fault(tmp_path):
    astray = ([200, 10, 240, 10, 240, 30, 200, 30], 'a')
    report = check(converted(tmp_path, 'a', [astray]), samples=0)
    assert (report.faults, len(report.surveys[0].found[kinds.BAD_SET])) == (2, 1)
    report = check(converted(tmp_path, 'a', [*WORDS, astray]), samples=0)
    assert report.faults == 1
    assert report.surveys[0].found[kinds.ASTRAY] == [f'{tmp_path / "a.jpg"}, word 4']


def test_an_edited_report_is_kept(tmp_path):
    config = converted(tmp_path, 'a')
    report = write(check(config, samples=0).out / 'check_report.txt', 'my notes')
    assert check(config, samples=0).out.name == check(config, samples=0).out.name == 'check_2'
    with pytest.raises(InputError, match='has been edited'):
        check(config, report.parent, samples=0)
    assert report.read_text() == 'my notes'


def test_too_small_depends_on_the_configured_size(tmp_path):
    config = converted(tmp_path, 'a')
    config.write_text(config.read_text().replace('_base_.model.data_preprocessor.size', '36'))
    assert len(check(config, samples=0).surveys[0].found[kinds.SMALL]) == 1


def test_targets_lie_on_the_words_of_a_turned_photo(tmp_path):
    # A viewer shows the stored red block at the top right.
    words = [([60, y, 80, y, 80, y + 19, 60, y + 19], 'red') for y in (0, 21)]
    config = converted(tmp_path, 'a', words, orientation=6)
    config.write_text(config.read_text().replace('mosaic=0,', 'mosaic=0, photometric=0,'))
    (path,) = check(config, samples=1).pictures
    sample, text, border, _ = np.hsplit(cv2.imread(str(path))[40:], 4)
    red = (sample[..., 2] > 200) & (sample[..., 1] < 80)
    assert red[text.max(2) > 180].mean() > 0.95
    assert (border.max(2) > 180).sum() > 100


@pytest.mark.parametrize('orientation', [1, 6])
def test_a_stock_pipeline_is_drawn_and_its_frame_checked(tmp_path, orientation):
    root = converted(tmp_path, 'a', orientation=orientation).parent
    report = check(write(tmp_path / 'stock.py', STOCK.format(root=str(root))), tmp_path, samples=1)
    assert cv2.imread(str(report.pictures[0])).shape[1] == 4 * 640
    assert report.faults == len(report.surveys[0].found[kinds.WRONG_FRAME]) == (orientation == 6)


def test_absent_data_and_a_broken_config_are_named(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shipped = CONFIGS / 'polyoffset' / 'polyoffset_resnet18_fpnc_12k_totaltext.py'
    assert run(['check', str(shipped)]) == 1
    assert 'No such file' in capsys.readouterr().out
    assert run(['check', str(write(tmp_path / 'broken.py', 'model = dict('))]) == 1
    assert 'broken.py is not a readable config' in capsys.readouterr().err
