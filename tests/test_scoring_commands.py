import json
import shutil
import zipfile

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from polyoffset_mmocr import cli
from polyoffset_mmocr.apis.evaluate import evaluate
from polyoffset_mmocr.apis.submit import submit
from polyoffset_mmocr.errors import InputError
from polyoffset_mmocr.evaluation.pictures import COLOURS, LINE_HEIGHT
from polyoffset_mmocr.evaluation.result_files import read_results
from polyoffset_mmocr.evaluation.submission import clockwise_quad
from polyoffset_mmocr.files.images import read_image
from polyoffset_mmocr.geometry.polygons import signed_area

WORD = [10, 5, 50, 5, 50, 15, 10, 15]
OTHER = [60, 30, 90, 30, 90, 45, 60, 45]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return path


def line(values):
    return ','.join(map(str, values)) + '\n'


def photo(path, word=WORD, exif_orientation=1):
    """Save a black 100x60 image in which the word is white."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.zeros((60, 100), np.uint8)
    pixels[word[1] : word[5], word[0] : word[2]] = 255
    exif = Image.Exif()
    exif[0x0112] = exif_orientation
    Image.fromarray(pixels).save(path, exif=exif, quality=95)
    return path


def labels(root, words, **extra):
    records = [
        dict(img_path=name, instances=[dict(polygon=word, ignore=False)], **extra)
        for name, word in words.items()
    ]
    return write(root / 'textdet_test.json', dict(data_list=records))


def white_box(image):
    x, y, width, height = cv2.boundingRect((image[..., 0] > 127).astype(np.uint8))
    return [x, y, x + width, y, x + width, y + height, x, y + height]


def detected(path, orientation=1):
    """What ``detect`` writes for a photo, as a viewer shows it."""
    image = read_image(path)
    size = dict(height=image.shape[0], width=image.shape[1], orientation=orientation)
    return dict(polygons=[white_box(image)], scores=[0.9], source=str(path), **size)


@pytest.mark.parametrize('orientation', range(1, 9))
def test_detections_are_turned_into_the_frame_of_the_labels(tmp_path, orientation):
    image = photo(tmp_path / 'img_1.jpg', exif_orientation=orientation)
    write(tmp_path / 'out/img_1.json', detected(image, orientation))
    assert evaluate(labels(tmp_path, {image.name: WORD}), tmp_path / 'out').scorer.fit()['iou'] == 1
    submit(tmp_path / 'out', tmp_path / 'a.zip')
    assert (
        zipfile.ZipFile(tmp_path / 'a.zip').read('res_img_1.txt').decode()
        == line(WORD)[:-1] + '\r\n'
    )

    as_viewed = labels(
        tmp_path, {image.name: white_box(read_image(image))}, orientation=orientation
    )
    assert evaluate(as_viewed, tmp_path / 'out').summary['hmean'] == 1
    write(tmp_path / 'mmocr/img_1.json', dict(polygons=[WORD], scores=[1]))
    assert evaluate(as_viewed, tmp_path / 'mmocr').summary['hmean'] == 1


@pytest.mark.parametrize('source', ['in place', 'moved', 'unrecorded'])
def test_images_that_share_a_stem_get_their_own_results(tmp_path, source):
    third = [5, 40, 40, 40, 40, 55, 5, 55]
    words = {'a/x.jpg': WORD, 'a/x.png': OTHER, 'b/x.jpg': third}
    for (name, word), stem in zip(words.items(), ['a/x.jpg', 'a/x.png', 'b/x'], strict=True):
        result = detected(photo(tmp_path / 'set' / name, word))
        result['source'] = {'in place': result['source'], 'moved': f'/gone/{name}'}.get(source)
        write(tmp_path / f'out/{stem}.json', result)
    assert evaluate(labels(tmp_path / 'set', words), tmp_path / 'out').summary['hmean'] == 1


def test_a_name_that_fits_two_images_is_an_error(tmp_path):
    write(tmp_path / 'out/x.txt', line(WORD))
    with pytest.raises(InputError, match='could be the result of a/x.jpg or of b/x.jpg'):
        evaluate(labels(tmp_path, {'a/x.jpg': WORD, 'b/x.jpg': WORD}), tmp_path / 'out')


def test_a_copy_of_an_image_counts_and_a_namesake_does_not(tmp_path):
    gt = labels(tmp_path / 'set', {photo(tmp_path / 'set/img_1.jpg').name: WORD})
    namesake = photo(tmp_path / 'other/img_1.jpg', OTHER)
    write(tmp_path / 'out/img_1.json', detected(namesake))
    with pytest.raises(InputError, match='No result .* is of a labelled image'):
        evaluate(gt, tmp_path / 'out')
    shutil.copy(tmp_path / 'set/img_1.jpg', namesake)
    write(tmp_path / 'out/img_1.json', detected(namesake))
    assert evaluate(gt, tmp_path / 'out').summary['hmean'] == 1


def test_a_result_of_another_size_is_an_error(tmp_path):
    write(tmp_path / 'out/a.json', dict(polygons=[WORD], scores=[1], width=50, height=30))
    with pytest.raises(InputError, match='50x30.*100x60'):
        evaluate(labels(tmp_path, {'a.jpg': WORD}, width=100, height=60), tmp_path / 'out')


def test_missing_and_extra_results_are_counted_and_named(tmp_path, capsys):
    gt = labels(tmp_path, {'img_1.jpg': WORD, 'img_2.jpg': WORD})
    for name in ('res_img_1', 'res_img_9'):
        write(tmp_path / f'out/{name}.txt', line(WORD))
    assert cli.run(['eval', '--gt', str(gt), '--pred', str(tmp_path / 'out'), '--json']) == 0
    out, err = capsys.readouterr()
    assert (json.loads(out)['precision'], json.loads(out)['recall']) == (1, 0.5)
    assert 'img_2.jpg' in err and 'res_img_9.txt' in err


def test_json_wins_over_the_other_files_that_detect_writes(tmp_path):
    write(tmp_path / 'a.json', dict(polygons=[WORD], scores=[0.5]))
    write(tmp_path / 'res_a.txt', line(OTHER))
    write(tmp_path / 'a.labelme.json', dict(shapes=[]))
    assert [result.polygons[0].ravel().tolist() for result in read_results(tmp_path)] == [WORD]


@pytest.mark.parametrize(
    ('text', 'y_first'),
    [
        ('\ufeff10, 5, 50, 5, 50, 15, 10, 15\r\n\r\n', False),
        ('10.0,5,5e1,5,50,15,10,15,', False),
        ('10 5 50\t5 50 15 10 15\r', False),
        ('5,10,5,50,15,50,15,10', True),
    ],
)
def test_text_results_as_people_save_them(tmp_path, text, y_first):
    (result,) = read_results(write(tmp_path / 'é/res_a.TXT', text).parent, y_first)
    assert [polygon.ravel().tolist() for polygon in result.polygons] == [WORD]
    assert result.scores is None


@pytest.mark.parametrize(
    ('name', 'content', 'message'),
    [
        ('a.txt', line(WORD) + line(WORD[:7]), 'a.txt, line 2: .*number missing'),
        ('a.txt', line([*WORD, 'word']), 'line 1: .*word'),
        ('a.txt', '1,2', 'line 1: .*3 or more points'),
        ('a.txt', line([*WORD[:7], 'nan']), 'not finite'),
        ('a.json', '{"polygons": [', 'not valid JSON'),
        ('a.json', dict(polygons=[WORD], scores=[]), 'one number for each'),
        ('a.json', dict(polygons=[], orientation=9), 'from 1 to 8'),
        ('a.json', dict(shapes=[]), 'holds no results'),
        ('a.zip', 'text', 'not a readable zip'),
    ],
)
def test_a_bad_result_file_is_named_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read_results(write(tmp_path / name, content))


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3), st.lists
)
keys = st.sampled_from(['polygons', 'scores', 'source', 'orientation', 'width', 'height'])
fields = st.integers(-50, 150).map(str) | st.sampled_from(['', ' ', '\n', '.5', '1e99', 'x', '\0'])
files = st.one_of(
    st.dictionaries(keys, values).map(lambda changes: ('json', {'polygons': [WORD], **changes})),
    st.lists(fields, min_size=6).map(lambda parts: ('txt', ','.join(parts))),
)


@given(files)
def test_any_result_file_gives_a_score_or_a_clear_error(tmp_path_factory, file):
    root = tmp_path_factory.mktemp('results')
    path = write(root / f'out/a.{file[0]}', file[1])
    try:
        scored = evaluate(labels(root, {'a.jpg': WORD}), path, 'mlt')
        false_hits = scored.summary['errors']['false_hits']
        missed = sum(scored.summary['errors'].values()) - false_hits
        assert missed + scored.summary['recall'] == 1  # the one word is found, or accounted for
        assert submit(path, root / 'a.zip', 'mlt') == 1
    except InputError as error:
        assert str(path) in str(error)


@given(st.lists(st.tuples(st.floats(-99, 999), st.floats(-99, 999)), min_size=3, max_size=9))
def test_submitted_quads_are_never_anticlockwise(points):
    quad = clockwise_quad(np.array(points))
    assert quad.shape == (4, 2) and quad.dtype.kind == 'i' and signed_area(quad) >= 0


def test_an_mlt_submission_is_named_and_written_as_the_server_asks(tmp_path):
    anticlockwise = [50.2, 15, 49.8, 5, 10, 5, 10, 15]
    hexagon = [60, 30, 75, 31, 90, 30, 90, 45, 75, 44, 60, 45]
    result = dict(polygons=[anticlockwise, hexagon], scores=[0.9, 1e-5])
    write(tmp_path / 'out/sub/ts_img_00001.json', result)
    write(tmp_path / 'out/ts_img_00002.json', dict(polygons=[], scores=[]))
    command = ['submit', str(tmp_path / 'out'), '--out', str(tmp_path / 'a.zip')]
    assert cli.run([*command, '--protocol', 'mlt']) == 0
    with zipfile.ZipFile(tmp_path / 'a.zip') as archive:
        assert {name: archive.read(name).decode().split() for name in archive.namelist()} == {
            'res_img_00001.txt': [line([*WORD, '0.900000'])[:-1], line([*OTHER, '0.000010'])[:-1]],
            'res_img_00002.txt': [],
        }
    gt = labels(tmp_path, {'ts_img_00001.jpg': WORD})
    summary = evaluate(gt, tmp_path / 'a.zip', 'mlt').summary
    assert (summary['precision'], summary['ap']) == (0.5, 1)
    assert cli.run([*command, '--score-thr', '0.5']) == 0
    assert evaluate(gt, tmp_path / 'a.zip').summary['precision'] == 1


def test_a_failed_submission_leaves_the_earlier_zip(tmp_path):
    earlier = write(tmp_path / 'a.zip', 'earlier')
    write(tmp_path / 'out/x.json', dict(polygons=[WORD], scores=[7]))
    with pytest.raises(InputError, match='from 0 to 1'):
        submit(tmp_path / 'out', earlier, 'mlt')
    write(tmp_path / 'out/b/x.json', dict(polygons=[WORD], scores=[1]))
    with pytest.raises(InputError, match='would both be res_x.txt'):
        submit(tmp_path / 'out', earlier)
    with pytest.raises(InputError, match='is the input'):
        submit(earlier, earlier)
    assert earlier.read_text() == 'earlier'


def test_the_report_draws_only_images_with_mistakes(tmp_path):
    names = [photo(tmp_path / f'{stem}.jpg').name for stem in ('good', 'bad')]
    gt, out = labels(tmp_path, dict.fromkeys(names, WORD)), tmp_path / 'report'
    write(tmp_path / 'found/good.txt', line([*WORD, 0.9]))
    write(tmp_path / 'found/bad.txt', line([*OTHER, 0.8]))
    for earlier in (mine := ['01_old.scored.jpg', '01_mine.jpg']):
        write(out / 'worst' / earlier, '')
    assert not cli.run(['eval', f'--gt={gt}', f'--pred={tmp_path / "found"}', f'--out={out}'])
    assert {path.name for path in (out / 'worst').iterdir()} == {'01_bad.scored.jpg', *mine}
    picture = read_image(out / 'worst/01_bad.scored.jpg')[LINE_HEIGHT:]
    np.testing.assert_allclose(picture[128, 384], np.add(COLOURS['miss'], 170) / 2, atol=10)
    np.testing.assert_allclose(picture[384, 960], COLOURS['false_hit'], atol=40)
    assert read_image(out / 'precision_recall.png').std() > 10


def test_the_report_needs_to_be_told_where_absent_images_are(tmp_path, capsys):
    write(tmp_path / 'gt/gt_img_1.txt', line([*WORD, 'word']))
    write(tmp_path / 'found/res_img_1.txt', line(OTHER))
    command = ['eval', f'--gt={tmp_path}/gt', f'--pred={tmp_path}/found', f'--out={tmp_path}']
    assert cli.run(command) == 1 and '--images' in capsys.readouterr().err
    assert cli.run([*command, f'--images={photo(tmp_path / "photos/img_1.jpg").parent}']) == 0
    assert (tmp_path / 'worst/01_img_1.scored.jpg').exists()


def test_later_pages_of_a_tiff_do_not_claim_its_labels(tmp_path):
    page = detected(photo(tmp_path / 'a.png'))
    write(tmp_path / 'out/a.json', page)
    write(tmp_path / 'out/a.page2.json', {**page, 'polygons': [OTHER], 'frame': 1})
    summary = evaluate(labels(tmp_path, {'a.png': WORD}), tmp_path / 'out').summary
    assert (summary['hmean'], summary['results_without_image']) == (1, 1)
