"""Results as other detectors write them, and what ``eval`` and ``submit`` may replace."""

import json
import os
import zipfile

import label_files as files
import numpy as np
import pytest
from label_files import commas, contents, photo, points, write

from polyoffset_mmocr.apis.evaluate import evaluate
from polyoffset_mmocr.apis.evaluate.report import write_report
from polyoffset_mmocr.apis.submit import submit
from polyoffset_mmocr.errors import InputError
from polyoffset_mmocr.evaluation.result_files import read_results

STORED = [12, 8, 60, 8, 60, 24, 12, 24]
TURNED = [56, 12, 72, 12, 72, 60, 56, 60]  # by EXIF orientation 6


def doctr(geometry, size):
    word = dict(value='a', confidence=0.1, objectness_score=0.9, geometry=geometry.tolist())
    page = dict(dimensions=size[::-1], blocks=[dict(lines=[dict(words=[word])])])
    return json.dumps(dict(pages=[page, page]))


def writers(seen, size):
    """Return each detector's file, from the word as it sees it in an image of this size."""
    shares = np.divide(points(seen), size)
    box = dict(transcription='', points=points(seen))
    return {
        'mmocr': ('a.json', json.dumps(dict(det_polygons=[STORED], det_scores=[0.9]))),
        'predict_det': ('det_results.txt', f'a.jpg\t{[points(seen)]}\nb.jpg\t[]\n'),
        'infer_det': ('predicts_db.txt', f'D:/signs\\a.jpg\t{json.dumps([box])}\n'),
        'paddle 3': ('a_res.json', json.dumps(dict(input_path='a.jpg', dt_polys=[points(seen)]))),
        'doctr': ('a.json', doctr(shares[::2], size)),
        'doctr, tilted': ('a.json', doctr(shares, size)),
    }


@pytest.mark.parametrize('detector', writers(STORED, (1, 1)))
@pytest.mark.parametrize(('exif', 'seen', 'size'), [(1, STORED, (120, 80)), (6, TURNED, (80, 120))])
def test_each_detectors_file_scores_against_labels_in_either_frame(
    tmp_path, detector, exif, seen, size
):
    name, text = writers(seen, size)[detector]
    results = write(tmp_path / 'found' / name, text).parent
    photo(tmp_path / 'a.jpg', orientation=exif)
    for gt in [
        files.icdar2015(tmp_path, 'a', [(STORED, 'a')]),
        files.labelme(tmp_path, 'a', [(seen, 'a')]),
    ]:
        assert evaluate(gt, results).scorer.fit()['iou'] == pytest.approx(1)


def test_doctr_is_ranked_by_its_detectors_score(tmp_path):
    path = write(tmp_path / 'a.json', writers(STORED, (120, 80))['doctr'][1])
    assert read_results(path)[0].scores.tolist() == [0.9]


def test_a_paddle_project_is_both_the_labels_and_the_results(tmp_path):
    files.ppocr(photo(tmp_path / 'a.jpg').parent, 'a', [(STORED, 'a'), (TURNED, 'b')])
    write(tmp_path / 'output' / 'det_results.txt', f'a.jpg\t{[points(STORED)]}\n')
    write(tmp_path / 'fileState.txt', 'a.jpg\t1\n')
    summary = evaluate(tmp_path, tmp_path).summary
    assert (summary['precision'], summary['recall']) == (1, 0.5)


@pytest.mark.parametrize(
    ('line', 'scores'),
    [
        ('12,8,60,24,0.9,0', [0.9]),
        ('12 8 60 24 1 2', [1]),
        ('12,8,60,24,0.9', [0.9]),
        ('"12";"8";"60";"24"', None),
        (f'{commas(STORED)},0.9,1', [0.9]),
    ],
)
def test_boxes_scores_and_classes(tmp_path, line, scores):
    (result,) = read_results(write(tmp_path / 'a.txt', line))
    assert [polygon.ravel().tolist() for polygon in result.polygons] == [STORED]
    assert scores == (None if result.scores is None else result.scores.tolist())


@pytest.mark.parametrize(
    ('name', 'text', 'cause'),
    [
        ('a.txt', '12,8,60,24,90,0', 'either a triangle, or a box with a score and a class'),
        ('a.txt', '60,24,48,16,0.9,0', 'line 1: .*x,y,width,height'),
        ('a.txt', '0 0.3 0.2 0.4 0.2 0.9', 'either a triangle'),
        ('a.txt', '0.1,0.1,0.5,0.3,0.9', 'must be pixels'),
        ('a.json', '{"dt_polys": [], "doc_preprocessor_res": {"angle": 90}}', 'turned or unwarped'),
    ],
)
def test_results_that_would_score_nothing_get_a_message(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=f'{name}.*{cause}'):
        read_results(write(tmp_path / name, text))


@pytest.mark.parametrize('stated', [True, False])
def test_submitted_corners_are_inside_the_image(tmp_path, stated):
    frame = dict(width=120, height=80) if stated else dict(source=str(photo(tmp_path / 'a.jpg')))
    result = dict(polygons=[[-7, -7, 130, -2, 125, 90, -3, 70]], **frame)
    submit(write(tmp_path / 'a.json', json.dumps(result)), tmp_path / 'a.zip')
    assert zipfile.ZipFile(tmp_path / 'a.zip').read('res_a.txt') == b'0,0,119,0,119,79,0,70\r\n'


def test_a_name_that_no_zip_can_hold_is_reported(tmp_path):
    write(tmp_path / 'a.json', json.dumps(dict(polygons=[], source='caf\udce9.jpg')))
    with pytest.raises(InputError, match='a.json.*not UTF-8'):
        submit(tmp_path / 'a.json', tmp_path / 'a.zip')
    assert os.listdir(tmp_path) == ['a.json']


def test_submit_replaces_only_its_own_unedited_zip(tmp_path):
    monday, tuesday = (write(tmp_path / day / 'a.txt', commas(STORED)) for day in ('mon', 'tue'))
    out = tmp_path / 'zips' / 'a.zip'
    submit(monday.parent, out)
    submit(monday.parent, out.with_name('b.zip'))
    write(monday, commas(TURNED))
    submit(monday.parent, out)
    assert zipfile.ZipFile(out).read('res_a.txt').decode().strip() == commas(TURNED)
    assert out.with_name('b.zip').exists()
    with pytest.raises(InputError, match='was written from .*mon'):
        submit(tuesday.parent, out)
    with zipfile.ZipFile(out, 'a') as archive:
        archive.writestr('note.txt', 'mine')
    before = contents(out.parent)
    with pytest.raises(InputError, match='has been edited'):
        submit(monday.parent, out)
    assert contents(out.parent) == before


def test_a_report_replaces_only_its_own_unedited_files(tmp_path):
    gt, out = files.labelled(tmp_path / 'set', 'abc'), tmp_path / 'report'
    monday, tuesday = (write(tmp_path / day / 'a.txt', commas(STORED)) for day in ('mon', 'tue'))
    write_report(evaluate(gt, monday), out)
    first, _, edited = sorted((out / 'worst').iterdir())
    edited.write_bytes(b'drawn over')
    before = contents(out)
    with pytest.raises(InputError, match='was written from .*mon'):
        write_report(evaluate(gt, write(tuesday, commas(files.WORDS[0][0]))), out)
    assert contents(out) == before
    write_report(evaluate(gt, monday), out, worst=1)
    assert sorted((out / 'worst').iterdir()) == [first, edited]
    assert edited.read_bytes() == b'drawn over'
