import re
import tempfile
import zipfile
from pathlib import Path

import label_files as files
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from label_files import WORDS, photo, write

from polyoffset_mmocr.datasets.formats import LabelSet, read_labels
from polyoffset_mmocr.errors import InputError


def words_in(source, **options):
    ((record,),) = read_labels(source, **options).values()
    return record['instances']


def counts(records):
    words = [word for record in records for word in record['instances']]
    return len(records), len(words), sum(not word['ignore'] for word in words)


def test_icdar2015_has_its_published_counts(shared_data):
    splits = read_labels(shared_data / 'icdar2015')
    assert counts(splits['train']) == (1000, 11886, 4468)
    assert counts(splits['test']) == (500, 5230, 2077)
    assert all('ch4_test_images' in record['img_path'] for record in splits['test'])
    (zipped,) = read_labels(shared_data / 'scoring' / 'icdar2015_gt.zip').values()
    assert counts(zipped) == (500, 5230, 2077)


def test_totaltext_formats_agree_but_for_one_entry(shared_data):
    text = read_labels(shared_data / 'totaltext')
    mat = read_labels(shared_data / 'totaltext', 'totaltext-mat')
    assert [counts(text[split])[:2] for split in ('train', 'test')] == [(1255, 10589), (300, 2547)]
    assert [counts(mat[split])[:2] for split in ('train', 'test')] == [(1255, 10589), (300, 2548)]
    pairs = list(zip(text['train'] + text['test'], mat['train'] + mat['test'], strict=True))
    differing = [(a['instances'], b['instances']) for a, b in pairs if a != b]
    ((fewer, more),) = differing
    assert len([word for word in more if word not in fewer]) == 1
    assert all(word in more for word in fewer)


@pytest.mark.parametrize('writer', files.WRITERS)
def test_every_format_gives_the_same_words(tmp_path, writer):
    image = photo(tmp_path / 'Fotos ü 街' / '1001.JPG')
    path = writer(image.parent, '1001', WORDS)
    path.rename(path.with_suffix(path.suffix.upper()))
    labels = LabelSet(tmp_path)
    record = labels.record(*labels)
    assert (record['img_path'], record['width'], record['height']) == (str(image), 120, 80)
    words = record['instances']
    assert [word['polygon'][:8] for word in words] == [polygon for polygon, _ in WORDS]
    assert [word['text'] for word in words[:2]] == ['café', '1,000']
    assert [word['ignore'] for word in words] == [False, False, writer is not files.synthtext]
    assert words[0]['bbox'] == [10, 10, 50, 30]


VARIATIONS = {
    'bom': lambda text: '\ufeff' + text,
    'crlf': lambda text: text.replace('\n', '\r\n'),
    'cr': lambda text: text.replace('\n', '\r'),
    'blank lines': lambda text: '\n' + text.replace('\n', '\n \n'),
    'no last newline': str.rstrip,
    'spaces': lambda text: re.sub(',(?!000)', ', ', text),
    'decimals': lambda text: re.sub(r'\b([15]0)\b(?!\.)', r'\1.0', text),
}


@pytest.mark.parametrize('writer', files.TEXT_WRITERS)
def test_ordinary_variations_change_nothing(tmp_path, writer):
    path = writer(tmp_path, '1001', WORDS)
    clean, text = words_in(tmp_path), path.read_text('utf-8')
    for name, vary in VARIATIONS.items():
        path.write_bytes(vary(text).encode())
        assert words_in(tmp_path) == clean, name


@pytest.mark.parametrize('writer', files.WRITERS)
@given(data=st.data())
def test_a_damaged_file_gives_a_result_or_an_error_that_names_it(writer, data):
    with tempfile.TemporaryDirectory() as folder:
        path = writer(Path(folder), '1001', WORDS)
        content = path.read_bytes()
        start = data.draw(st.integers(0, len(content)))
        end = start + data.draw(st.sampled_from([0, 1, 3, 20, len(content)]))
        tokens = [b'', b'null', b'[]', b'{}', b'nan', b'1e999', b'"', b',', b'\n', b'\\', b'\xff']
        patch = b'' if path.suffix == '.mat' else data.draw(st.sampled_from(tokens) | st.binary())
        path.write_bytes(
            content[:start] + patch + content[len(content) if path.suffix == '.mat' else end :]
        )
        try:
            splits = read_labels(folder)
        except InputError as error:
            assert folder in str(error)
        else:
            words = [w for records in splits.values() for r in records for w in r['instances']]
            assert all(
                np.isfinite(w['polygon']).all() and len(w['polygon']) % 2 == 0 for w in words
            )


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=8,
)


@given(key=st.sampled_from(['points', 'segmentation', 'bbox', 'flags', 'attributes']), value=JSON)
def test_json_of_the_wrong_type_gives_a_result_or_a_located_error(key, value):
    shape = dict(points=[[0, 0], [9, 0], [9, 9]], bbox=[0, 0, 9, 9]) | {key: value}
    with tempfile.TemporaryDirectory() as folder:
        for path, place in [
            (files.labelme(Path(folder), 'a', [], shapes=[shape]), 'shape 1'),
            (files.coco(Path(folder), 'a', [], [shape]), 'annotation 1'),
        ]:
            try:
                assert words_in(path)
            except InputError as error:
                assert f'{path}, {place}: ' in str(error)


@pytest.mark.parametrize('writer', [files.icdar2015, files.mlt, files.totaltext, files.ppocr])
@given(
    polygon=st.lists(st.integers(-40, 4000).map(lambda n: n / 4), min_size=8, max_size=8),
    text=st.text('aé字"\',[]\\ #:', min_size=1).map(lambda text: f'<{text}>'),
)
def test_any_word_comes_back_as_written(writer, polygon, text):
    with tempfile.TemporaryDirectory() as folder:
        (word,) = words_in(writer(Path(folder), 'a', [(polygon, text)]))
    assert (word['polygon'], word['text']) == (polygon, text)


@pytest.mark.parametrize(
    ('line', 'cause'),
    [
        (b'1,2,3,4,5,6,7,word', "found 7 and then 'word'"),
        (b'1,2,3,4,5,6,7,8O,word', "found 7 and then '8O'"),
        (b'1,2,3,4,5,6,7,nan,word', "found 7 and then 'nan'"),
        (b'1,2,3,4,5,6,7', 'found 7 and no more'),
        (b'1,2,3,4,5,6,7,8,caf\xe9', 'not UTF-8'),
    ],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, line, cause):
    files.icdar2015(tmp_path, 'a', WORDS)
    (tmp_path / 'gt_b.txt').write_bytes(b'\n\n' + line + b'\n')
    with pytest.raises(InputError, match=f'gt_b.txt, line 3: .*{cause}'):
        read_labels(tmp_path)


def test_an_icdar2015_word_is_not_taken_for_a_script(tmp_path):
    files.icdar2015(tmp_path, 'a', [(WORDS[0][0], 'Korean,')])
    assert words_in(tmp_path)[0]['text'] == 'Korean,'


@pytest.mark.parametrize('writer', [files.icdar2015, files.mlt])
def test_dont_care_survives_a_spreadsheet(tmp_path, writer):
    writer(tmp_path, 'a', [(WORDS[0][0], text) for text in ('###,,', '"###"', '#1')])
    assert [word['ignore'] for word in words_in(tmp_path)] == [True, True, False]


def test_an_empty_file_is_an_image_without_text(tmp_path):
    files.mlt(tmp_path, 'a', WORDS)
    files.mlt(tmp_path, 'b', [])
    assert [len(record['instances']) for record in read_labels(tmp_path)['train']] == [3, 0]


def test_ctw1500_equals_mmocr_on_clean_files(tmp_path):
    from mmocr.datasets.preparers.parsers import CTW1500AnnParser

    for split, writer, words in [
        ('train', files.ctw1500_xml, [(WORDS[0][0], 'two words')]),
        ('test', files.ctw1500_text, [(WORDS[0][0], 'two words'), WORDS[2]]),
    ]:
        path = writer(tmp_path, '1001', words)
        _, expected = CTW1500AnnParser(split=split).parse_file('', str(path))
        assert [(w['polygon'], w['text'], w['ignore']) for w in words_in(path)] == [
            (w['poly'], w['text'], w['ignore']) for w in expected
        ]


def test_synthtext_with_one_word(tmp_path):
    assert words_in(files.synthtext(tmp_path, '8/ballet_0', WORDS[:1]))[0]['polygon'] == WORDS[0][0]


def test_labelme_shapes(tmp_path):
    box = dict(label='a', points=[[50, 30], [10, 10]], shape_type='rectangle')
    path = files.labelme(tmp_path, 'a', [], shapes=[box, box | dict(flags=dict(ignore=True))])
    words = words_in(path)
    assert words[0]['polygon'] == [10, 10, 50, 10, 50, 30, 10, 30]
    assert [word['ignore'] for word in words] == [False, True]
    files.labelme(tmp_path, 'a', [], shapes=[box, box | dict(shape_type='line')])
    with pytest.raises(InputError, match='shape 2: a line does not outline'):
        read_labels(path)


def test_coco_annotations(tmp_path):
    mask = dict(bbox=[0, 0, 4, 2], segmentation=dict(counts=[8], size=[2, 4]))
    annotations = [
        dict(segmentation=[WORDS[0][0], WORDS[1][0]]),
        dict(segmentation=[], bbox=[10, 10, 4, 2], attributes=dict(rotation=90, text=42)),
        mask | dict(iscrowd=1),
    ]
    words = words_in(files.coco(tmp_path, 'a', [], annotations))
    assert [(word['polygon'], word['text'], word['ignore']) for word in words] == [
        (WORDS[0][0], '', False),
        (WORDS[1][0], '', False),
        ([13, 9, 13, 13, 11, 13, 11, 9], '42', False),
        ([0, 0, 4, 0, 4, 2, 0, 2], '', True),
    ]
    with pytest.raises(InputError, match='annotation 1: the mask is empty'):
        read_labels(files.coco(tmp_path, 'a', [], [mask]))


@pytest.mark.parametrize('writer', [w for w in files.WRITERS if w is not files.coco])
def test_each_format_has_its_rule_on_exif(tmp_path, writer):
    writer(photo(tmp_path / '1001.jpg', orientation=6).parent, '1001', WORDS)
    (record,) = read_labels(tmp_path)['train']
    turns = writer in (files.labelme, files.ppocr, files.cvat)
    expected = (6, 80, 120) if turns else (1, 120, 80)
    assert (record.get('orientation', 1), record['width'], record['height']) == expected


def test_coco_orientation_comes_from_the_stated_size_or_the_user(tmp_path):
    def orientation(exif, size, polygon=WORDS[0][0], frame=None):
        photo(tmp_path / 'a.jpg', orientation=exif)
        files.coco(tmp_path, 'a', [(polygon, 'a')], width=size[0], height=size[1])
        labels = LabelSet(tmp_path, frame=frame)
        return labels.record(*labels).get('orientation', 1)

    low = [10, 100, 50, 100, 50, 118, 10, 118]
    assert orientation(6, (80, 120)) == 6
    assert orientation(6, (120, 80)) == 1
    assert orientation(6, (120, 80), low, frame='viewer') == 6
    assert orientation(3, (120, 80), frame='stored') == 1
    for ambiguous in [(3, (120, 80)), (6, (120, 80), low)]:
        with pytest.raises(InputError, match='--frame'):
            orientation(*ambiguous)


def test_two_formats_need_a_choice(tmp_path):
    files.labelme(tmp_path, 'a', WORDS)
    files.coco(tmp_path, 'a', WORDS[:1])
    with pytest.raises(InputError, match='several formats'):
        read_labels(tmp_path)
    assert len(words_in(tmp_path, format='coco')) == 1


def test_a_label_file_cut_short_is_an_error(tmp_path):
    files.labelme(tmp_path, 'a', WORDS)
    write(tmp_path / 'b.json', '{\n"version": "5')
    with pytest.raises(InputError, match='b.json, line 2: not valid JSON'):
        read_labels(tmp_path)


def test_a_zip_made_on_a_mac(tmp_path):
    with zipfile.ZipFile(tmp_path / 'gt.ZIP', 'w') as archive:
        archive.write(files.mlt(tmp_path, 'a', WORDS), 'validation/gt_a.txt')
        archive.writestr('__MACOSX/validation/._gt_a.txt', b'\0\5\x16\xff')
    (record,) = read_labels(tmp_path / 'gt.ZIP')['val']
    assert (record['img_path'], record['instances'][0]['script']) == ('a', 'Latin')
