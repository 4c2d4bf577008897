"""Streaming and output files, on a detector that outlines white blobs."""

import contextlib
import json
import threading
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyoffset_mmocr.apis.detect import write_detections
from polyoffset_mmocr.apis.detect.writer import OUTPUT_KINDS, Writer
from polyoffset_mmocr.decoding.decoder import Words
from polyoffset_mmocr.decoding.restore import restore_quad
from polyoffset_mmocr.decoding.text import arrange
from polyoffset_mmocr.errors import InputError
from polyoffset_mmocr.files.images import StoredImage
from polyoffset_mmocr.files.inputs import find_images
from polyoffset_mmocr.files.results import read_result
from polyoffset_mmocr.inference import stream

KINDS = [kind for kind in OUTPUT_KINDS if kind != 'text']


def outline_blobs(image):
    mask = np.uint8(image[..., 0] > 127)
    contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    polygons = [restore_quad(contour, 0.5).ravel() + 0.5 for contour in contours]
    return arrange(Words(polygons, np.full(len(polygons), 0.9, np.float32)))


def blobs(*boxes, shape=(60, 100)):
    image = np.zeros((*shape, 3), np.uint8)
    for x0, y0, x1, y1 in boxes:
        image[y0:y1, x0:x1] = 255
    return image


def run(inputs, out, kinds=()):
    sources, writer = find_images(inputs), Writer(out, kinds)
    writer.prepare(sources)
    return write_detections(
        SimpleNamespace(find_text=outline_blobs), sources, writer, progress=False
    )


@pytest.fixture
def photo(tmp_path):
    cv2.imwrite(str(tmp_path / 'a.png'), blobs((10, 20, 70, 40)))
    return tmp_path / 'a.png'


def test_results_keep_their_order_and_a_broken_file_is_skipped(tmp_path, capsys):
    for index in range(30):
        cv2.imwrite(str(tmp_path / f'{index}.png'), blobs((index, 20, 70, 40)))
    (tmp_path / '7.png').write_bytes(b'<html>')
    summary = run([tmp_path], tmp_path / 'out')
    assert (summary.images, summary.words, len(summary.failures)) == (29, 29, 1)
    assert '7.png: not a readable image' in capsys.readouterr().err
    for index in set(range(30)) - {7}:
        record = json.loads((tmp_path / f'out/{index}.json').read_text())
        assert record['source'] == str(tmp_path / f'{index}.png')
        assert record['polygons'] == [[index, 20, 70, 20, 70, 40, index, 40]]


def test_large_images_are_not_read_ahead(photo, monkeypatch):
    monkeypatch.setattr(stream, 'PIXELS_IN_FLIGHT', 100)
    events, decode = [], StoredImage.decode
    monkeypatch.setattr(StoredImage, 'decode', lambda self: events.append('read') or decode(self))
    sources = find_images([photo]) * 12
    list(stream.detect_each(outline_blobs, sources, lambda *_: events.append('done'), workers=4))
    assert events == ['read', 'done'] * 12


def test_stopping_early_leaves_no_thread(photo, monkeypatch):
    monkeypatch.setattr(stream, 'PIXELS_IN_FLIGHT', 100)
    before = set(threading.enumerate())
    results = stream.detect_each(
        outline_blobs, find_images([photo]) * 30, lambda i, _: i, workers=4
    )
    assert next(results) == 0
    results.close()
    assert set(threading.enumerate()) <= before


def test_every_output_shows_the_same_word(photo, tmp_path):
    out = tmp_path / 'out'
    run([photo], out, KINDS)
    assert (out / 'res_a.txt').read_bytes() == b'10,20,70,20,70,40,10,40\r\n'
    mask = cv2.imread(str(out / 'a.mask.png'))
    assert mask[20:40, 10:70].all() and (mask[..., 0] > 0).sum() <= 61 * 21
    crop = cv2.imread(str(out / 'a.crops/0000.png'))
    np.testing.assert_array_equal(crop, cv2.imread(str(photo))[18:42, 8:72])
    blue, green, _ = cv2.imread(str(out / 'a.vis.jpg'))[19:21, 40].mean(0)
    assert green > blue + 40
    labelme = json.loads((out / 'labelme/a.json').read_text())
    assert (out / 'labelme' / labelme['imagePath']).read_bytes() == photo.read_bytes()
    assert labelme['shapes'][0]['points'] == [[10, 20], [70, 20], [70, 40], [10, 40]]


def test_a_second_run_beside_the_images_replaces_only_its_own_files(photo, tmp_path):
    run([tmp_path], tmp_path, KINDS)
    cv2.imwrite(str(photo), blobs())
    summary = run([tmp_path], tmp_path, KINDS)
    assert (summary.images, summary.failures) == (1, [])
    assert not list((tmp_path / 'a.crops').iterdir())


def test_corrected_labels_are_kept(photo, tmp_path):
    run([photo], tmp_path, ['labelme'])
    path = tmp_path / 'labelme/a.json'
    path.write_text(corrected := path.read_text().replace('"text"', '"EXIT"'))
    (failure,) = run([photo], tmp_path, ['labelme']).failures
    assert 'was kept' in failure and path.read_text() == corrected


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob('*') if path.is_file()}


@pytest.mark.parametrize('name', ['a.json', 'a.vis.jpg', 'a.crops/0000.png', 'res_a.txt'])
def test_an_edited_result_stops_the_run_before_any_write(photo, tmp_path, name):
    out = tmp_path / 'out'
    run([photo], out, KINDS)
    data = (out / name).read_bytes()
    (out / name).write_bytes(data.replace(b'20.0', b'21.0') if name == 'a.json' else data + b'\n')
    cv2.imwrite(str(tmp_path / '0.png'), blobs())
    before = contents(out)
    with pytest.raises(InputError, match=f'{name}.* edited'):
        run([tmp_path / '0.png', photo], out, KINDS)
    assert contents(out) == before


def test_another_image_of_the_same_name_keeps_its_result(photo, tmp_path):
    run([photo], tmp_path / 'out', ['crops'])
    cv2.imwrite(str(tmp_path / 'a.jpg'), blobs())
    with pytest.raises(InputError, match='result of another image, .*a.png'):
        run([tmp_path / 'a.jpg'], tmp_path / 'out')


def test_crops_of_other_words_do_not_stay_beside_a_result(photo, tmp_path):
    run([photo], tmp_path / 'out', ['crops'])
    run([photo], tmp_path / 'out')
    assert (tmp_path / 'out/a.crops/0000.png').exists()
    cv2.imwrite(str(photo), blobs((5, 5, 60, 20)))
    run([photo], tmp_path / 'out')
    assert not (tmp_path / 'out/a.crops/0000.png').exists()


def test_no_input_is_overwritten(photo, tmp_path):
    cv2.imwrite(str(tmp_path / 'a.mask.png'), blobs())
    assert run([tmp_path], tmp_path).images == 2
    with pytest.raises(InputError, match='a.mask.png is an input'):
        run([tmp_path], tmp_path, ['masks'])
    assert not cv2.imread(str(tmp_path / 'a.mask.png')).any()


IMAGES = ['mon/a.png', 'mon/a.bmp', 'tue/a.png', 'tue/b.png', 'out/b.mask.png']
STEPS = st.one_of(
    st.tuples(
        st.sets(st.sampled_from([*IMAGES, 'mon', 'out']), min_size=1),
        st.sets(st.sampled_from(KINDS)),
    ),
    st.integers(0, 99),
)


@given(st.lists(STEPS, max_size=6))
def test_no_sequence_of_runs_and_edits_loses_a_file(tmp_path_factory, steps):
    root = tmp_path_factory.mktemp('runs')
    for number, name in enumerate(IMAGES):
        (root / name).parent.mkdir(exist_ok=True)
        cv2.imwrite(str(root / name), blobs((number, 20, 70, 40)))
    users, sources = contents(root), {}
    for step in steps:
        if isinstance(step, int):
            files = sorted(contents(root / 'out'))
            path = files[step % len(files)]
            is_json = path.suffix == '.json'
            data = path.read_bytes()
            users[path] = data.replace(b'20.0', b'21.0') if is_json else data + b'note'
            path.write_bytes(users[path])
            if users[path] == data:
                del users[path]
            continue
        with contextlib.suppress(InputError):
            run([root / name for name in sorted(step[0])], root / 'out', step[1])
        now = {p: read_result(p)['source'] for p in root.rglob('*.json') if read_result(p)}
        assert sources.items() <= now.items() and users.items() <= contents(root).items()
        sources = now
