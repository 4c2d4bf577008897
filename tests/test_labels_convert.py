import json
import pickle
import shutil

import label_files as files
import pytest
from label_files import WORDS, contents, labelled, photo, write
from mmocr.datasets import OCRDataset

from polyoffset_mmocr.apis.convert import convert
from polyoffset_mmocr.cli import run
from polyoffset_mmocr.datasets.formats import mmocr, read_labels
from polyoffset_mmocr.datasets.lazy import LazyOCRDataset
from polyoffset_mmocr.errors import InputError


def images(out, split):
    content = json.loads((out / f'textdet_{split}.json').read_text())
    return [record['img_path'] for record in content['data_list']]


@pytest.mark.parametrize(
    'layout',
    [
        {
            'train': ('ch8_training_images_3/img_1.png', 'ch8_training_gt_v2/gt_img_1.txt'),
            'val': ('ch8_validation_images/img_1.gif', 'ch8_validation_gt_v2/gt_img_1.txt'),
        },
        {'train': ('ImagesPart2/tr_img_05001.jpg', 'train_gt_t13/tr_img_05001.txt')},
    ],
)
def test_mlt_as_distributed(tmp_path, layout):
    for image, label in layout.values():
        photo(tmp_path / 'mlt' / image)
        write(tmp_path / 'mlt' / label, '1,1,9,1,9,9,1,9,Arabic,أ,ب\n1,1,9,1,9,9,1,9,None,###\n')
    result = convert(tmp_path / 'mlt', tmp_path / 'out')
    assert (result.format, result.counts) == ('mlt', dict.fromkeys(layout, (1, 2, 1)))
    for split, (image, _) in layout.items():
        assert images(tmp_path / 'out', split) == [str(tmp_path / 'mlt' / image)]


def test_coco_beside_its_image_folders(tmp_path):
    for split in ('train', 'val'):
        photo(tmp_path / f'{split}2017' / 'a.jpg')
        path = files.coco(tmp_path / 'annotations', 'a', WORDS)
        path = path.rename(path.with_name(f'instances_{split}2017.json'))
    assert list(convert(tmp_path, tmp_path / 'all').counts) == ['train', 'val']
    convert(path, tmp_path / 'one')
    assert images(tmp_path / 'one', 'val') == [str(tmp_path / 'val2017' / 'a.jpg')]


@pytest.mark.parametrize('pattern', ['{clip}/{kind}', '{kind}/{clip}', '{kind}/{clip}/frames'])
def test_each_folder_has_its_own_first_frame(tmp_path, pattern):
    expected = []
    for clip in ('shop', 'street', 'station'):
        expected.append(photo(tmp_path / pattern.format(clip=clip, kind='images') / '001.jpg'))
        files.icdar2015(tmp_path / pattern.format(clip=clip, kind='gt'), '001', [([1] * 8, clip)])
    found = {r['img_path']: r['instances'][0]['text'] for r in read_labels(tmp_path)['train']}
    assert [found[str(path)] for path in expected] == ['shop', 'street', 'station']


def test_a_users_names_make_no_split(tmp_path):
    source = labelled(tmp_path / 'test_photos', ['test', 'val'])
    assert convert(source, tmp_path / 'out').counts == {'train': (2, 6, 2)}


def test_labels_made_on_windows_and_moved(tmp_path):
    image = photo(tmp_path / 'photos' / 'Cafe\u0301.JPG')
    files.labelme(tmp_path / 'json', 'x', WORDS, imagePath='..\\old\\café.jpg')
    convert(tmp_path / 'json', tmp_path / 'out', images=image.parent)
    assert images(tmp_path / 'out', 'train') == [str(image)]


@pytest.mark.parametrize('folders', [('train', 'test'), ('a', 'b'), ('b', 'a')])
def test_a_missing_image_is_never_replaced_by_its_namesake(tmp_path, folders):
    lost, whole = (labelled(tmp_path / 'set' / f, ['img_1'], files.icdar2015) for f in folders)
    (lost / 'img_1.jpg').unlink()
    files.icdar2015(lost, 'img_1', WORDS[:1])
    with pytest.raises(InputError, match=f'{lost}/gt_img_1.txt is missing'):
        convert(tmp_path / 'set', tmp_path / 'out')
    result = convert(tmp_path / 'set', tmp_path / 'out', skip_missing=True)
    assert list(result.counts.values()) == [(1, 3, 1)]


def test_everything_left_out_is_named(tmp_path, capsys):
    source = labelled(tmp_path / 'set', ['good', 'missing', 'broken'])
    (source / 'missing.jpg').unlink()
    write(source / 'broken.jpg', 'not an image')
    files.labelme(
        photo(source / 'small.jpg').parent, 'small', WORDS, imageWidth=240, imageHeight=160
    )
    photo(source / 'unlabelled.jpg')
    write(source / 'notes.json', '{}')
    command = ['convert', str(source), '--out', str(tmp_path / 'out')]
    assert run(command) == 1
    error = capsys.readouterr().err
    assert all(part in error for part in ['missing.jpg', 'broken.jpg', 'labelled at 240x160'])
    assert run([*command, '--skip-missing']) == 0
    said = capsys.readouterr().out
    assert all(name in said for name in ['missing', 'broken', 'small', 'unlabelled', 'notes.json'])
    assert images(tmp_path / 'out', 'train') == [str(source / 'good.jpg')]


def test_an_image_labelled_twice_is_an_error(tmp_path):
    path = files.ppocr(photo(tmp_path / 'a.jpg').parent, 'a', WORDS)
    path.write_bytes(path.read_bytes() * 2)
    with pytest.raises(InputError, match='labelled twice'):
        convert(tmp_path, tmp_path / 'out')


def test_validation_depends_on_the_seed_and_the_names_alone(tmp_path):
    def held_out(source, **options):
        result = convert(source, source / 'out', val_fraction=0.2, **options)
        assert [count[0] for count in result.counts.values()] == [8, 2]
        return sorted(path[-5] for path in images(result.out, 'val'))

    flat = labelled(tmp_path / 'flat', 'abcdefghij')
    labelled(tmp_path / 'nested' / '1', 'fghij', files.icdar2015)
    labelled(tmp_path / 'nested' / '2', 'abcde', files.icdar2015)
    # Published scores rest on this choice, so it may never change.
    assert held_out(flat) == held_out(tmp_path / 'nested') == ['f', 'g']
    assert held_out(flat, seed=1) != held_out(flat)


def test_a_copy_of_a_test_image_is_not_trained_on(tmp_path):
    train, test = labelled(tmp_path / 'train', 'ab'), labelled(tmp_path / 'test', 'c')
    shutil.copy(test / 'c.jpg', train / 'a.jpg')
    result = convert(tmp_path, tmp_path / 'out')
    assert images(tmp_path / 'out', 'train') == [str(train / 'b.jpg')]
    assert f'{train}/a.jpg (train) repeats {test}/c.jpg (test)' in str(result)


def test_a_failed_run_leaves_earlier_output_whole(tmp_path, monkeypatch):
    source, out = labelled(tmp_path / 'set', 'abcd'), tmp_path / 'out'
    convert(source, out, val_fraction=0.25)
    before, real_write, calls = contents(out), mmocr.write, []

    def fill_the_disk(stream, lines):
        calls.append(real_write(stream, lines))
        if len(calls) == 2:
            raise OSError('No space left on device')

    monkeypatch.setattr(mmocr, 'write', fill_the_disk)
    with pytest.raises(OSError):
        convert(source, out, val_fraction=0.5)
    write(source / 'd.json', '{"shapes": [')
    with pytest.raises(InputError):
        convert(source, out)
    assert contents(out) == before


def test_earlier_files_are_neither_lost_nor_left_to_leak(tmp_path):
    source = labelled(tmp_path, 'abcd')
    convert(source, source, val_fraction=0.25)
    convert(source, source)
    assert images(source, 'train') == ['a.jpg', 'b.jpg', 'c.jpg', 'd.jpg']
    assert not (source / 'textdet_val.json').exists()
    with pytest.raises(InputError, match='would be overwritten'):
        convert(source / 'textdet_train.json', source)


def test_the_output_reads_back_as_the_source(tmp_path):
    source = labelled(tmp_path / 'set', 'ab')
    photo(source / 'a.jpg', orientation=8)
    convert(source, tmp_path / 'out')
    assert read_labels(tmp_path / 'out') == read_labels(source)


@pytest.mark.parametrize('reformatted', [False, True])
def test_the_lazy_data_set_equals_the_stock_one(tmp_path, reformatted):
    convert(labelled(tmp_path, 'abcd'), tmp_path)
    path = tmp_path / 'textdet_train.json'
    if reformatted:
        path.write_text(path.read_text().replace('"instances":', '\n"instances":'))
    options = dict(data_root=str(tmp_path), ann_file=path.name, indices=[3, 1, 0])
    stock, lazy = OCRDataset(**options), pickle.loads(pickle.dumps(LazyOCRDataset(**options)))
    assert [lazy[i] for i in range(len(lazy))] == [stock[i] for i in range(3)]
    assert lazy.metainfo == stock.metainfo
    assert (b'polygon' in lazy.data_bytes.tobytes()) == reformatted


def test_the_lazy_data_set_notices_a_replaced_file(tmp_path):
    convert(labelled(tmp_path, 'bc'), tmp_path)
    lazy = LazyOCRDataset(ann_file=str(tmp_path / 'textdet_train.json'))
    convert(labelled(tmp_path, 'a'), tmp_path)
    with pytest.raises(InputError, match='has changed'):
        lazy.get_data_info(0)
