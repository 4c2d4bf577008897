"""Labels as annotation tools and document sets save them."""

import base64
import json
import shutil
import zipfile
from pathlib import Path

import cv2
import label_files as files
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from label_files import WORDS, commas, photo, write
from PIL import Image, features
from pycocotools import mask as coco_masks

from polyoffset_mmocr.apis.convert import convert
from polyoffset_mmocr.datasets.formats import read_labels
from polyoffset_mmocr.datasets.formats.masks import from_runs, unpack_runs
from polyoffset_mmocr.errors import InputError

CASES = Path(__file__).parent / 'cases' / 'labels'
BAKERY, CLOSED = [40, 34, 180, 34, 180, 78, 40, 78], [40, 114, 176, 114, 176, 152, 40, 152]
SIGN = [(BAKERY, 'Bakery', False), (CLOSED, 'Closed', False)]
NO_TEXT = [(BAKERY, '', False), (CLOSED, '', False)]
ONE_IGNORED = [SIGN[0], (CLOSED, '###', True)]
FIVE = [40, 114, 108.5, 112, *CLOSED[2:]]
SIX = [*FIVE[:8], 108.5, 154, 40, 152]


def only(source, **options):
    ((record,),) = read_labels(source, **options).values()
    return record


def words(source, **options):
    return [(w['polygon'], w['text'], w['ignore']) for w in only(source, **options)['instances']]


def corners(polygon):
    return sorted(map(tuple, files.points(polygon)))


@pytest.mark.parametrize(
    ('case', 'expected'),
    {
        'five-points': [SIGN[0], (FIVE, 'Closed', False)],
        'cvat-icdar-polygon': [SIGN[0], (SIX, 'Closed', False)],
        'cvat-icdar-box': SIGN,
        'icdar-no-text': NO_TEXT,
        'ppocr-difficult': SIGN,
        'x-anylabeling': ONE_IGNORED,
        'cvat-text': ONE_IGNORED,
        'label-studio-json': NO_TEXT,
        'paddle-project': SIGN,
        'paddle-unlabelled': SIGN,
    }.items(),
)
@pytest.mark.parametrize('skip_missing', [False, True])
def test_each_export_converts_to_the_words_on_the_sign(tmp_path, case, expected, skip_missing):
    convert(CASES / case, tmp_path, skip_missing=skip_missing)
    assert words(tmp_path) == expected


@pytest.mark.parametrize(
    ('ending', 'polygon', 'text'),
    [
        (',27,JALAN DEDAP 13,', BAKERY, '27,JALAN DEDAP 13,'),
        (',1,888', BAKERY, '1,888'),
        (',100,000', BAKERY, '100,000'),
        (',36,000,000', BAKERY, '36,000,000'),
        (',2024', BAKERY, '2024'),
        (',"2024"', BAKERY, '2024'),
        (',"30,60"', BAKERY, '30,60'),
        (',"say ""no"""', BAKERY, 'say "no"'),
        (',,', BAKERY, ','),
        (',30,60,###', [*BAKERY, 30, 60], '###'),
        (',30,60,32,50,word', [*BAKERY, 30, 60, 32, 50], 'word'),
    ],
)
def test_coordinates_end_where_the_text_starts(tmp_path, ending, polygon, text):
    assert words(write(tmp_path / 'a.txt', commas(BAKERY) + ending))[0][:2] == (polygon, text)


def test_quotes_among_bare_texts_are_part_of_the_word(tmp_path):
    files.icdar2015(tmp_path, 'a', [(BAKERY, '"SCAN"'), (CLOSED, 'here')])
    assert words(tmp_path)[0][1] == '"SCAN"'


def test_cvat_shapes_without_text(tmp_path):
    write(tmp_path / 'gt_a.txt', f'{commas(map(float, FIVE))}\n40.0 34.0 180.0 78.0\n')
    assert words(tmp_path) == [(FIVE, '', False), NO_TEXT[0]]


def test_a_line_with_two_readings_names_both_and_each_can_be_chosen(tmp_path):
    write(tmp_path / 'gt_a.txt', f'{commas(BAKERY)},30,60,word\n')
    with pytest.raises(InputError, match="line 1: .*four points .*'30,60,word'.*5 points .*'word'"):
        read_labels(tmp_path)
    assert words(tmp_path, format='icdar-quads') == [(BAKERY, '30,60,word', False)]
    assert words(tmp_path, format='icdar-polygons') == [([*BAKERY, 30, 60], 'word', False)]


@pytest.mark.parametrize(
    ('endings', 'cause'),
    [
        (['0.93,word'], 'either a column such as a score'),
        (['1,a', '2,b', '1,c'], 'either a column such as a score'),
        (['0.9', '0.8', '0.75'], 'either a column such as a score'),
        (['5,"word"'], '9 numbers come before the text'),
        (['30,60,32,50,7'], 'either four points .* or 6 points'),
        (['5,###'], '9 numbers come before the text'),
    ],
)
def test_a_column_of_numbers_does_not_become_text(tmp_path, endings, cause):
    files.icdar2015(tmp_path, 'a', [(BAKERY, ending) for ending in endings])
    with pytest.raises(InputError, match=cause):
        read_labels(tmp_path)


@pytest.mark.parametrize('separator', [';', '\t', '","'])
def test_lines_saved_by_a_spreadsheet(tmp_path, separator):
    def saved(*fields):
        quote = '"' * (separator == '","')
        return words(write(tmp_path / '1001.txt', quote + separator.join(map(str, fields)) + quote))

    assert saved(*BAKERY, 'Bakery, Ltd') == [(BAKERY, 'Bakery, Ltd', False)]
    assert saved(40, 34, 180, 78, *[0, 0, 140, 44] * 7)[0][0] == [40, 34, 180, 78] * 7


def test_a_bad_first_line_is_named_in_a_file_called_after_its_image(tmp_path):
    write(photo(tmp_path / 'a.jpg').with_suffix('.csv'), f'x1,y1\n{commas(BAKERY)},a')
    with pytest.raises(InputError, match="a.csv, line 1: expected 8 coordinates.*'x1'"):
        read_labels(tmp_path)


def test_ctw1500s_first_release(tmp_path):
    polygon = files.fourteen(CLOSED)
    offsets = np.subtract(files.points(polygon), [40, 114]).ravel().tolist()
    write(tmp_path / '1001.txt', commas([40, 114, 176, 152, *offsets]))
    assert words(tmp_path) == [(polygon, '', False)]
    sixteen = [500 + value for value in polygon + polygon[-4:]]
    write(tmp_path / '1001.txt', commas(map(float, sixteen)))
    assert words(tmp_path) == [(sixteen, '', False)]


def test_funsd_as_distributed(tmp_path):
    for folder in ('training_data', 'testing_data'):
        photo(tmp_path / folder / 'images' / 'a.png')
        boxes = [dict(box=[40, 34, 180, 78], text=text) for text in ('Bakery', ' ')]
        form = [dict(box=[0, 0, 9, 9], text='a field', words=boxes)]
        write(tmp_path / folder / 'annotations' / 'a.json', json.dumps(dict(form=form)))
    result = convert(tmp_path, tmp_path / 'out')
    assert result.counts == {'train': (1, 2, 1), 'test': (1, 2, 1)}
    assert '2 without text' in str(result)
    assert list(read_labels(tmp_path / 'testing_data' / 'annotations')) == ['test']
    assert words(tmp_path / 'testing_data') == [SIGN[0], (BAKERY, '', True)]


@pytest.mark.parametrize(('box', 'key'), [('box/0.csv', 'key/0.json'), ('t1/0.txt', 't2/0.txt')])
def test_sroie_as_distributed(tmp_path, box, key):
    image = photo(tmp_path / 'img' / '0.jpg')
    write(tmp_path / box, f'{commas(BAKERY)},12, JALAN 7/4,KL\r\n')
    write(tmp_path / key, '{\n    "total": "9.00"\n}')
    assert only(tmp_path)['img_path'] == str(image)
    assert words(tmp_path) == [(BAKERY, '12, JALAN 7/4,KL', False)]


@pytest.mark.parametrize('suffix', ['ppm', 'avif', 'jp2'])
def test_labels_pair_with_every_kind_of_image(tmp_path, suffix):
    if suffix == 'avif' and not features.check('avif'):
        pytest.skip('this Pillow has no AVIF')
    Image.new('RGB', (120, 80)).save(tmp_path / f'a.{suffix}')
    files.icdar2015(tmp_path, 'a', WORDS)
    assert convert(tmp_path, tmp_path / 'out').counts == {'train': (1, 3, 1)}


def test_results_beside_the_labels_are_not_labels(tmp_path):
    write(photo(tmp_path / 'a.jpg').with_name('res_a.txt'), commas(CLOSED))
    with pytest.raises(InputError, match="res_a.txt is a detector's result"):
        read_labels(tmp_path)
    files.icdar2015(tmp_path, 'a', [(BAKERY, 'Bakery')])
    assert words(tmp_path) == SIGN[:1]


@pytest.mark.parametrize(
    ('fields', 'ignored'),
    [
        (dict(iscrowd='0'), False),
        (dict(ignore='false'), False),
        (dict(attributes=dict(Ignore='True')), True),
        (dict(attributes=dict(content='###')), True),
        (dict(iscrowd='1'), True),
    ],
)
def test_coco_flags_written_as_text(tmp_path, fields, ignored):
    files.coco(tmp_path, 'a', [], [dict(segmentation=[BAKERY]) | fields])
    assert words(tmp_path) == [(BAKERY, '', ignored)]


def test_a_flag_that_is_neither_true_nor_false_is_named(tmp_path):
    files.coco(tmp_path, 'a', [], [dict(segmentation=[BAKERY], ignore='maybe')])
    with pytest.raises(InputError, match='annotation 1: "ignore" must be true or false'):
        read_labels(tmp_path)


@given(arrays(np.uint8, (9, 70), elements=st.integers(0, 1)))
def test_compressed_masks_decode_as_pycocotools_encodes_them(mask):
    counts = coco_masks.encode(np.asfortranarray(mask))['counts'].decode()
    assert (mask == from_runs(unpack_runs(counts), 70, 9).T).all()


def test_a_brush_stroke_is_a_word_in_every_tool(tmp_path):
    mask = np.zeros((200, 400), np.uint8, order='F')
    mask[34:78, 40:100] = mask[34:78, 110:180] = 1
    runs = dict(size=[200, 400], counts=coco_masks.encode(mask)['counts'].decode())
    painted = dict(segmentation=runs, iscrowd=1, attributes=dict(occluded=False))
    png = base64.b64encode(cv2.imencode('.png', mask[34:78, 40:180])[1]).decode()
    shape = dict(shape_type='mask', points=[[40, 34], [179, 77]], mask=png)
    rle = commas([0, 60, *[10, 130] * 43, 10, 70])
    xml = f'<mask rle="{rle}" left="40" top="34" width="140" height="44"/>'
    for path in [
        files.coco(tmp_path, 'a', [], [painted]),
        files.labelme(tmp_path, 'a', [], shapes=[shape]),
        files.cvat(tmp_path, 'a', [], xml),
    ]:
        ((polygon, _, ignored),) = words(path)
        assert (corners(polygon), ignored) == (corners(BAKERY), False), path


def test_cvat_turns_a_box_about_its_centre_and_names_the_split(tmp_path):
    for subset in ('Train', 'Validation'):
        image = photo(tmp_path / 'images' / subset / 'a.jpg')
    box = '<tag label="day"/><box xtl="10" ytl="10" xbr="14" ybr="12" rotation="90.00"/>'
    path = files.cvat(tmp_path, 'a', [], box)
    write(path, path.read_text().replace('<image ', '<image subset="Validation" '))
    (record,) = read_labels(tmp_path)['val']
    assert record['img_path'] == str(image)
    assert record['instances'][0]['polygon'] == [13, 9, 13, 13, 11, 13, 11, 9]
    with pytest.raises(InputError, match='a.jpg, shape 1: a polyline does not outline'):
        read_labels(files.cvat(tmp_path, 'a', [], '<polyline points="1,2;3,4"/>'))
    with pytest.raises(InputError, match='CVAT for video'):
        read_labels(write(path, '<annotations><track/></annotations>'))


def test_label_studio_turns_a_box_about_its_corner_in_pixels(tmp_path):
    box = dict(x=50, y=25, width=25, height=10, rotation=90)
    regions = [files.studio_result('r', box | extra) for extra in ({}, dict(text=['a', 'b']))]
    regions += [dict(type='relation'), dict(id='c', type='choices', value=dict(choices=['day']))]
    files.label_studio(tmp_path, 'a', [], annotations=[dict(result=regions)])
    assert words(tmp_path) == [([60, 20, 60, 50, 52, 50, 52, 20], 'a b', False)]


def test_label_studio_gives_finished_annotations_only(tmp_path):
    def drawn(text, **fields):
        value = dict(x=0, y=0, width=9, height=9, text=[text])
        return dict(result=[files.studio_result('r', value)], **fields)

    def read(*annotations):
        files.label_studio(tmp_path, 'a', [], annotations=annotations, predictions=[drawn('guess')])
        return read_labels(tmp_path)

    skipped = drawn('skipped', was_cancelled=True, updated_at='2026')
    assert read() == read(skipped) == {}
    read(drawn('old', updated_at='2024'), drawn('new', updated_at='2025'), skipped)
    assert words(tmp_path)[0][1] == 'new'
    write(tmp_path / 'export.json', '[{"annotation_id": 1, "bbox": [{"original_width": 9}]}]')
    with pytest.raises(InputError, match='JSON-MIN'):
        read_labels(tmp_path)


@pytest.mark.parametrize(
    'url',
    ['/data/upload/3/0a1b2c3d-a%20b.jpg', '/data/local-files/?d=x/a%20b.jpg', 's3://b/a b.jpg?k=1'],
)
def test_label_studio_finds_the_image_under_its_own_name(tmp_path, url):
    image = photo(tmp_path / 'photos' / 'a b.jpg')
    files.label_studio(tmp_path, '', WORDS, data=dict(note='x', ocr=url))
    assert only(tmp_path)['img_path'] == str(image)


def test_label_studios_coco_fits_a_turned_photo(tmp_path):
    photo(tmp_path / 'a.jpg', orientation=6)
    seen = [8, 30, 40, 30, 40, 60, 8, 60]
    stretched = [12, 20, 60, 20, 60, 40, 12, 40]
    box = dict(segmentation=[], bbox=[8, 30, 32, 30])
    path = files.coco(tmp_path, 'a', [(stretched, '')], [box], width=120, height=80)
    write(
        path, json.dumps(json.loads(path.read_text()) | {'info': {'contributor': 'Label Studio'}})
    )
    assert only(tmp_path)['orientation'] == 6
    assert words(tmp_path) == [(seen, '', False)] * 2


@pytest.mark.parametrize(('shape', 'orientation'), [({}, 3), (dict(difficult=False), 1)])
def test_x_anylabeling_shows_stored_pixels_unlike_labelme(tmp_path, shape, orientation):
    photo(tmp_path / 'a.jpg', orientation=3)
    shapes = [dict(label='Bakery', description='faded', points=files.points(WORDS[0][0])) | shape]
    files.labelme(tmp_path, 'a', [], shapes=shapes, imageWidth=120, imageHeight=80)
    assert only(tmp_path).get('orientation', 1) == orientation
    assert words(tmp_path)[0][1] == ('faded' if shape else 'Bakery')


@pytest.mark.parametrize('word', [(WORDS[0][0], '"a"'), ([9, 99, 50, 99, 50, 118, 9, 118], 'a')])
def test_icdar_lines_that_may_fit_the_turned_photo_need_a_frame(tmp_path, word):
    files.icdar2015(photo(tmp_path / 'a.jpg', orientation=6).parent, 'a', [word])
    with pytest.raises(InputError, match='--frame stored or --frame viewer'):
        read_labels(tmp_path)
    assert only(tmp_path, frame='viewer')['orientation'] == 6


def test_an_image_that_is_only_in_its_label_is_written_out(tmp_path):
    data = photo(tmp_path / 'lost.jpg').read_bytes()
    source = photo(tmp_path / 'set' / 'other' / 'a.jpg').parents[1]
    files.labelme(source, 'a', WORDS, imageData=base64.b64encode(data).decode())
    assert only(source)['width'] == 120
    out = shutil.move(convert(source, tmp_path / 'out').out, tmp_path / 'moved')
    assert (out / only(out)['img_path']).read_bytes() == data
    photo(source / 'a.jpg')
    convert(source, out)
    assert not list(out.rglob('*.jpg'))


def test_roboflows_yolo_export(tmp_path):
    image = photo(tmp_path / 'valid' / 'images' / 'a_jpg.rf.01.jpg', size=(400, 200))
    shares = ' '.join(str(value) for value in (np.reshape(CLOSED, (4, 2)) / (400, 200)).flat)
    path = write(tmp_path / 'valid/labels/a_jpg.rf.01.txt', f'0 0.275 0.28 0.35 0.22\n3 {shares}')
    write(tmp_path / 'README.roboflow.txt', 'signs - v1')
    assert list(read_labels(tmp_path)) == ['val'] and words(tmp_path) == NO_TEXT
    image.unlink()
    with pytest.raises(InputError, match='shares of the image, which was not found'):
        read_labels(tmp_path)
    with pytest.raises(InputError, match="line 1: .*a model's results"):
        read_labels(write(path, '0 0.275 0.28 0.35 0.22 0.9'))


def test_ppocrlabels_own_split_counts_each_image_once(tmp_path):
    lines = {}
    for name, split in dict(a='train', b='train', c='val', d=None).items():
        image = photo(tmp_path / f'{name}.jpg')
        lines[name] = files.ppocr(tmp_path, name, WORDS[:1]).read_text('utf-8')
        if split:
            (folder := tmp_path / 'det' / split).mkdir(parents=True, exist_ok=True)
            shutil.copy(image, folder)
            with folder.with_suffix('.txt').open('a', encoding='utf-8') as stream:
                stream.write(f'D:\\det\\{split}\\{name}.jpg\t' + lines[name].partition('\t')[2])
    write(tmp_path / 'guesses_test.txt', 'd.jpg\t[{"transcription": "", "points": [[1, 2]]}]')
    write(tmp_path / 'Label.txt', ''.join(lines.values()).replace('café', 'corrected'))
    result = convert(tmp_path, tmp_path / 'out')
    assert result.counts == {'train': (3, 3, 0), 'val': (1, 1, 0)}
    assert 'without labels' not in str(result)
    (record,) = read_labels(result.out)['val']
    assert (record['img_path'], record['instances'][0]['text']) == (
        str(tmp_path / 'c.jpg'),
        'corrected',
    )


def test_the_summary_says_why_words_were_ignored(tmp_path):
    flagged = [dict(segmentation=[BAKERY], **{flag: 1}) for flag in ('iscrowd', 'ignore', 'ignore')]
    files.coco(photo(tmp_path / 'a.jpg').parent, 'a', WORDS, flagged)
    summary = str(convert(tmp_path, tmp_path / 'out'))
    assert '1 marked ###, 1 flagged iscrowd, 2 flagged ignore.' in summary


def test_a_zip_with_backslashes(tmp_path):
    with zipfile.ZipFile(tmp_path / 'gt.zip', 'w') as archive:
        archive.writestr('test\\gt_a.txt', commas(BAKERY))
    assert read_labels(tmp_path / 'gt.zip')['test'][0]['img_path'] == 'a'


@pytest.mark.parametrize(('suffix', 'orientation'), [('jpg', 3), ('avif', 1)])
def test_labels_fit_a_photo_as_the_desktop_tool_showed_it(tmp_path, suffix, orientation):
    if suffix == 'avif' and not features.check('avif'):
        pytest.skip('this Pillow has no AVIF')
    exif = Image.Exif()
    exif[0x0112] = 3
    Image.new('RGB', (60, 40)).save(tmp_path / f'a.{suffix}', exif=exif)
    word = dict(transcription='a', points=[[1, 1], [30, 1], [30, 20], [1, 20]])
    (tmp_path / 'Label.txt').write_text(f'a.{suffix}\t{json.dumps([word])}\n')
    (record,) = read_labels(tmp_path)['train']
    assert record.get('orientation', 1) == orientation
