"""Whole images, the endless data set, and ``polyoffset synth``."""

import json
import pickle
import subprocess
import sys
from random import Random

import cv2
import numpy as np
import pytest
import shapely
from mmocr.registry import DATASETS
from PIL import Image

from polyoffset_mmocr import cli
from polyoffset_mmocr.datasets.cache import RecentValues
from polyoffset_mmocr.datasets.crops import CropKey
from polyoffset_mmocr.datasets.synth.fonts import dejavu_files
from polyoffset_mmocr.datasets.synth.generator import KINDS, TextImageGenerator
from polyoffset_mmocr.datasets.synth.photos import crop, cut_words, find_photos

FONTS = [str(path) for path in dejavu_files()]
WORD = [120, 130, 200, 130, 200, 160, 120, 160]


def generator(**settings):
    return TextImageGenerator(**{'size': 256, 'fonts': FONTS, **settings})


def polygon(instance):
    return shapely.Polygon(np.reshape(instance['polygon'], (-1, 2)))


def synth(out, *options):
    small = ['--count', '3', '--size', '160', '128', '--workers', '1', '--fonts', *FONTS]
    return cli.run(['synth', '--out', str(out), *small, *options])


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob('*') if p.is_file()}


@pytest.fixture
def labelled(tmp_path):
    """A black photo, stored on its side, whose one word is a white box."""
    image = np.zeros((300, 320), np.uint8)
    image[130:160, 120:200] = 255
    Image.fromarray(np.rot90(image)).save(tmp_path / 'photo.png')
    word = dict(polygon=WORD, ignore=False, text='real word')
    entry = dict(img_path='photo.png', height=300, width=320, orientation=6, instances=[word])
    path = tmp_path / 'textdet_train.json'
    path.write_text(json.dumps(dict(data_list=[entry])))
    return path


@pytest.mark.parametrize('kind', KINDS)
@pytest.mark.parametrize('size', [(128, 128), (400, 150), (203, 333)])
def test_labels_are_valid_clockwise_and_inside_the_image(kind, size):
    source, readable = generator(size=size, kinds={kind: 1}), 0
    for index in range(12):
        image, instances = source.render(index)
        assert image.shape == (size[1], size[0], 3) and image.dtype == np.uint8
        for instance in instances:
            shape = polygon(instance)
            assert shape.is_valid and shape.exterior.is_ccw  # with y down, that is clockwise
            assert shapely.box(0, 0, *size).buffer(1e-6).contains(shape)
            assert list(shape.bounds) == instance['bbox'] and instance['text']
            readable += not instance['ignore']
    assert readable >= 12


def test_an_image_depends_only_on_its_seed_and_index(labelled):
    first = generator(backgrounds=labelled)
    second = pickle.loads(pickle.dumps(first))
    forward = [first.render(index) for index in range(12)]
    for index in reversed(range(12)):
        image, instances = second.render(index)
        assert (image == forward[index][0]).all() and instances == forward[index][1]
    assert len({image.tobytes() for image, _ in forward}) == 12
    assert generator(backgrounds=labelled, seed=1).render(0)[1] != forward[0][1]


def test_real_labels_move_with_their_pixels(labelled):
    (photo,) = find_photos([labelled])
    for seed in range(10):
        for pixels, (label,) in [
            crop(Random(seed), photo, 256, 200),
            *cut_words(Random(seed), photo, 256),
        ]:
            x, y, width, height = cv2.boundingRect(np.uint8(pixels[..., 0] > 127))
            assert label.instance()['bbox'] == pytest.approx([x, y, x + width, y + height], abs=1)


def test_new_words_avoid_real_ones_and_real_ones_are_pasted(labelled):
    source, counts = generator(backgrounds=labelled, kinds={'scene': 1}, real_words=1), []
    for index in range(20):
        instances = source.render(index)[1]
        real = [word for word in instances if word['text'] == 'real word']
        for word in real:
            assert not any(polygon(word).intersects(polygon(x)) for x in instances if x is not word)
        counts.append(len(real))
    assert max(counts) == 2


def test_a_folder_gives_backgrounds_and_a_broken_photo_is_named(tmp_path, capsys):
    Image.new('RGB', (1, 3), (255, 0, 0)).save(tmp_path / 'röd.PNG')
    (tmp_path / 'broken.jpg').write_bytes(b'not an image')
    source = generator(backgrounds=tmp_path, kinds={'scene': 1})
    medians = [np.median(source.render(index)[0], (0, 1)) for index in range(16)]
    assert sum(blue < 10 and green < 10 and red > 120 for blue, green, red in medians) >= 3
    assert capsys.readouterr().err.count('broken.jpg') == 1


def test_the_dataset_is_endless_and_feeds_stock_transforms():
    pipeline = [
        dict(type='mmocr.LoadOCRAnnotations', with_polygon=True, with_label=True),
        dict(type='mmocr.PackTextDetInputs', meta_keys=('img_path', 'ori_shape', 'img_shape')),
    ]
    config = dict(type='SyntheticTextDataset', size=256, fonts=FONTS, pipeline=pipeline)
    dataset = pickle.loads(pickle.dumps(DATASETS.build(config)))
    last = len(dataset) - 1
    assert dataset.endless and last > 10**8
    sample, info = dataset[last], dataset.get_data_info(last)
    assert (sample['inputs'].permute(1, 2, 0).numpy() == info['img']).all()
    assert len(sample['data_samples'].gt_instances) == len(info['instances']) > 0
    with pytest.raises(IndexError):
        dataset[last + 1]


def test_the_training_loader_cuts_crops_from_it():
    source = dict(dataset=dict(type='SyntheticTextDataset', size=256, fonts=FONTS), size=256)
    crops = DATASETS.build(dict(type='CropDataset', sources=[source], crop_size=128))
    assert sum(len(crops[CropKey(0, 0, number)].words) for number in range(8)) >= 8


class Flat:
    """An endless data set of plain images, whose colour is their index."""

    endless = True

    def __init__(self):
        self.rendered = []

    def __len__(self):
        return 2**24

    def get_data_info(self, index):
        self.rendered.append(index)
        return dict(img=np.full((64, 64, 3), list(index.to_bytes(3)), np.uint8))


def flat_crops():
    source = dict(dataset=Flat(), size=64, scale=(2, 2), reuse=8)
    return DATASETS.get('CropDataset')([source], crop_size=32, mosaic=0)


def test_a_batch_shows_many_images_and_each_is_rendered_once():
    crops = flat_crops()
    colours = [crops[CropKey(0, 0, number)].pixels[16, 16].tobytes() for number in range(2000)]
    assert len(set(colours[-32:])) >= 16
    rendered = crops.sources[0].dataset.rendered
    assert len(rendered) == len(set(rendered)) < 2000 / 8 + 100


def test_a_crop_does_not_depend_on_what_was_rendered_before():
    used = flat_crops()
    for key in [CropKey(seed, 0, number) for seed in (0, 1) for number in (0, 900, 5, 2000, 901)]:
        np.testing.assert_array_equal(used[key].pixels, flat_crops()[key].pixels)


def test_a_shared_value_is_whole_or_absent():
    values = RecentValues(slots=2, room=100)
    assert values.get(0) is None
    values.put(0, 'first')
    values.put(2, 'third')
    values.put(4, 'too long' * 100)
    assert [values.get(number) for number in (0, 2, 4)] == [None, 'third', None]
    values._bytes[15] ^= 1  # as while another worker writes there
    assert values.get(2) is None


def test_the_command_writes_a_set_that_mmocr_reads(tmp_path, capsys):
    out = tmp_path / 'données'
    assert synth(out) == synth(out, '--split', 'test') == 0
    assert 'fonts-noto-cjk' in capsys.readouterr().err
    dataset = DATASETS.build(
        dict(
            type='OCRDataset',
            data_root=str(out),
            ann_file='textdet_train.json',
            data_prefix=dict(img_path=''),
        )
    )
    assert len(dataset) == 3
    info, (image, instances) = dataset.get_data_info(2), generator(size=(160, 128)).render(2)
    assert np.abs(np.asarray(Image.open(info['img_path']), int)[..., ::-1] - image).mean() < 6
    assert [word['text'] for word in info['instances']] == [word['text'] for word in instances]
    assert len(set(files(out).values())) == 8


def test_workers_change_nothing_and_the_command_loads_no_torch(tmp_path):
    options = ['synth', '--count', '9', '--size', '256', '--fonts', *FONTS]
    code = (
        'import sys; from polyoffset_mmocr import cli;sys.exit(cli.run() or "torch" in sys.modules)'
    )
    for workers in '12':
        chosen = ['--workers', workers, '--out', tmp_path / workers]
        subprocess.run([sys.executable, '-c', code, *options, *chosen], check=True)
    assert files(tmp_path / '1') == files(tmp_path / '2')


def test_earlier_output_is_kept_and_a_stopped_run_leaves_nothing(tmp_path, capsys, monkeypatch):
    synth(tmp_path)
    before = files(tmp_path)
    assert synth(tmp_path, '--seed', '1') == 1 and 'exists' in capsys.readouterr().err

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(TextImageGenerator, 'render', interrupt)
    assert synth(tmp_path, '--split', 'val') == 130
    assert files(tmp_path) == before and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    'options, cause',
    [
        ('--count 0', 'count must be from 1'),
        ('--workers 0', 'at least one worker'),
        ('--size 100000', 'from 128 to 4096'),
        ('--size 200 200 200', 'one or two sides'),
        ('--scripts klingon', 'Choose from: latin'),
        ('--scripts thai', 'fonts-noto-core'),
        ('--fonts .', 'no .ttf'),
        ('--backgrounds absent', 'no such file'),
        ('--backgrounds .', 'is a labelled set'),
        ('--backgrounds other.json', "not MMOCR's labels"),
        ('--backgrounds textdet_train.json', '1 photos are missing'),
    ],
)
def test_mistakes_get_a_message(labelled, monkeypatch, capsys, options, cause):
    monkeypatch.chdir(labelled.parent)
    labelled.with_name('other.json').write_text('[]')
    labelled.with_name('photo.png').unlink()
    assert synth('out', *options.split()) == 1
    assert cause in capsys.readouterr().err and not labelled.with_name('out').exists()
