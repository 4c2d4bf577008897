"""From images and PDFs to text."""

import json
from pathlib import Path
from unittest import mock

import mmocr
import numpy as np
import pytest
from mmengine import Config
from mmocr.apis import MMOCRInferencer, TextDetInferencer, TextRecInferencer
from model_parts import box, iou
from PIL import Image, ImageDraw, ImageFont
from safetensors.torch import save_file

from polyoffset_mmocr import (
    PolyOffsetInferencer,
    PolyOffsetOCRInferencer,
    Predictor,
    Reader,
    pretrained,
)
from polyoffset_mmocr.apis.evaluate import evaluate
from polyoffset_mmocr.cli import run
from polyoffset_mmocr.decoding.decoder import Words
from polyoffset_mmocr.decoding.text import arrange
from polyoffset_mmocr.inference.recogniser import Recognition
from polyoffset_mmocr.inference.transcribe import read_by_lines

TEXT = 'Fresh bread today\nTotal 16108.60\nThank you\n'
MMOCR_CONFIGS = Path(mmocr.__file__).parent / '.mim' / 'configs'
CRNN = str(MMOCR_CONFIGS / 'textrecog/crnn/crnn_mini-vgg_5e_mj.py')


@pytest.fixture(scope='module')
def page():
    image = Image.new('RGB', (400, 240), 'white')
    ImageDraw.Draw(image).text((30, 30), TEXT, 'black', ImageFont.load_default(32), spacing=20)
    return image


@pytest.fixture(scope='module')
def reader():
    pytest.importorskip('rapidocr')
    return Reader(device='cpu')


@pytest.mark.parametrize('turns', range(4))
def test_a_turned_page_reads_as_an_upright_one(reader, page, turns):
    upright, image = reader(page), np.rot90(np.array(page), -turns)
    text = reader(image)
    assert str(text) == TEXT and np.cos(np.radians(text.angles - 90 * turns)).min() > 0.99
    for crop, expected in zip(text.crops(image), upright.crops(np.array(page)), strict=True):
        assert np.abs(crop.astype(int) - expected).mean() < 2


@pytest.mark.parametrize('turns', range(4))
def test_a_full_page_is_turned_before_its_second_look(reader, page, turns):
    image = np.rot90(np.vstack([page] * 4), turns)
    with mock.patch.object(reader, 'looks', wraps=reader.looks) as looks:
        assert str(reader(image)) == 4 * TEXT
    assert looks.call_count == 1


def test_one_word_that_is_upside_down_among_upright_ones_is_read(reader, page):
    image = np.array(page)
    word = Image.new('RGB', (400, 80), 'white')
    ImageDraw.Draw(word).text((30, 20), 'Restaurant', 'black', ImageFont.load_default(32))
    text = reader(np.vstack([image, np.array(word.rotate(180))]))
    assert str(text) == f'{TEXT}Restaurant\n'
    assert np.cos(np.radians(text.angles[-1])) < -0.99


@pytest.mark.parametrize('degrees', [90, 270])
@pytest.mark.parametrize('word', ['OF', 'CITY'])
def test_a_short_word_on_its_side_among_upright_ones_is_read(reader, page, word, degrees):
    sign = Image.new('RGB', (240, 100), 'white')
    ImageDraw.Draw(sign).text((80, 30), word, 'black', ImageFont.load_default(32))
    text = reader(np.hstack([page, sign.rotate(degrees, expand=True)]))
    assert sorted(text.texts) == sorted([*TEXT.split(), word])
    assert np.cos(np.radians(text.angles[text.texts.index(word)] + degrees)) > 0.95


def two_words(first_length, second_length):
    words = [box(first_length / 2, 20, first_length, 20)]
    words += [box(first_length + 4 + second_length / 2, 20, second_length, 20)]
    return arrange(Words([np.float32(x).ravel() for x in words], np.ones(2, np.float32)))


@pytest.mark.parametrize(
    ('line', 'chance', 'score', 'texts'),
    [
        ('HOMECARE', 0.01, 0.99, ['HOME', 'CARE']),
        ('16108.60', 0.0001, 0.99, ['16108.60', '']),
        ('HOME!?!?', 0.01, 0.99, ['HOME!?!?', '']),
        ('HOMECARE', 0.01, 0.9, []),
    ],
)
def test_a_line_is_parted_where_the_detector_and_the_recogniser_allow(line, chance, score, texts):
    reading = Recognition(line, score, (np.arange(8) + 0.5) / 8, [chance] * 8)
    read = read_by_lines(lambda _: [reading], np.zeros((40, 200, 3), np.uint8), two_words(90, 80))
    assert list(read.values()) == texts


def test_a_doubtful_mark_is_kept_if_it_reads_surely(reader, page):
    strict, asked = Reader(device='cpu'), Reader(device='cpu', score_thr=1)
    strict.decoder.score_thr = 1  # every word is now a doubtful mark
    assert str(strict(page)) == TEXT and str(asked(page)) == ''
    for text, score, kept in (('qzxwv', 0.9, 0), ('bread', 0.7, 0), ('bread', 0.9, 7)):
        strict.recogniser = lambda crops, x=(text, score): [Recognition(*x)] * len(crops)
        assert len(strict(page).polygons) == kept


def test_an_unsure_word_is_read_again_with_a_tighter_crop(page):
    word = np.array(page)[20:80, 10:125]
    (crop,) = Predictor(device='cpu')(word).crops(word)

    def recogniser(crops):
        tight, loose = Recognition('tight', 0.99), Recognition('loose', 0.9)
        return [tight if len(x) < len(crop) else loose for x in crops]

    assert Reader(device='cpu', recogniser=recogniser)(word).texts == ['tight']


def test_read_writes_text_for_each_page_and_names_what_it_cannot_open(
    reader, page, tmp_path, capsys
):
    page.save(tmp_path / 'a.pdf', save_all=True, append_images=[page.rotate(180)], resolution=200)
    Image.new('RGB', (50, 50)).save(tmp_path / 'blank.png')
    locked, out = Path(__file__).with_name('files') / 'locked.pdf', tmp_path / 'out'
    assert run(['read', str(locked), str(tmp_path), f'--out={out}', '--lines']) == 1
    assert 'locked.pdf' in capsys.readouterr().err
    assert [(out / f'{x}.txt').read_text() for x in ('a', 'a.page2', 'blank')] == [TEXT, TEXT, '']
    record = json.loads((out / 'a.page2.json').read_text())
    assert (record['texts'], record['frame'], record['dpi']) == (TEXT.splitlines(), 1, 200)


def test_read_takes_an_mmocr_recogniser(page, tmp_path):
    model = TextRecInferencer(CRNN, device='cpu').model
    model.decoder.decoder[-1].embedding.bias.data[7] = 1e3  # it reads everything as "7"
    save_file(model.state_dict(), tmp_path / 'crnn.safetensors')
    page.save(tmp_path / 'a.png')
    command = ['read', str(tmp_path), f'--out={tmp_path}', f'--rec={CRNN}']
    assert run(command) == run([*command[:-1], '--rec=nothing']) == 1
    assert run([*command, f'--rec-weights={tmp_path}/crnn.safetensors']) == 0
    assert (tmp_path / 'a.txt').read_text() == '7 7 7\n7 7\n7 7\n'


def test_the_ocr_inferencer_feeds_straight_crops_in_order_and_then_kie(page, tmp_path):
    kie = Config.fromfile(MMOCR_CONFIGS / 'kie/sdmgr/sdmgr_novisual_60e_wildreceipt.py')
    ocr = PolyOffsetOCRInferencer(rec=CRNN, kie=kie, device='cpu')
    assert isinstance(ocr, MMOCRInferencer)
    page.rotate(20, expand=True, fillcolor='white').save(tmp_path / 'a.png')
    crops, recognise = [], ocr.textrec_inferencer.preprocess
    ocr.textrec_inferencer.preprocess = lambda x, **kw: crops.extend(x) or recognise(x, **kw)
    found, blank = ocr([tmp_path / 'a.png', np.zeros((40, 40, 3), np.uint8)])['predictions']
    assert (
        found['lines'] == [0, 0, 0, 1, 1, 2, 2] and blank['rec_texts'] == blank['kie_labels'] == []
    )
    assert len(found['rec_texts']) == len(found['kie_labels']) == len(crops) == 7
    assert max(crop.shape[0] for crop in crops) < 48  # an upright box round a tilted word is taller

    ocr = PolyOffsetOCRInferencer(rec=CRNN, device='cpu')
    ocr(tmp_path / 'a.png', out_dir=str(tmp_path), save_pred=True, save_vis=True)
    saved = json.loads((tmp_path / 'preds/a.json').read_text())
    assert min(map(iou, saved['det_polygons'], found['det_polygons'])) > 0.99
    assert (tmp_path / 'vis/a.jpg').exists()


@pytest.mark.parametrize('kind', ['ours', 'TextDetInferencer', 'MMOCRInferencer'])
def test_saved_results_of_a_turned_photo_are_scored_in_the_labels_frame(page, tmp_path, kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    page.rotate(90, expand=True).save(photo := tmp_path / 'a.jpg', exif=exif)
    assert run(['detect', str(photo), f'--out={tmp_path}/found', '--model=small']) == 0
    words = np.array(json.loads((tmp_path / 'found/a.json').read_text())['polygons'])
    stored = np.dstack([words[:, 1::2], page.width - words[:, ::2]]).reshape(-1, 8)
    (tmp_path / 'gt').mkdir()
    (tmp_path / 'gt/gt_a.txt').write_text(
        ''.join(','.join(map(str, x)) + ',word\n' for x in stored)
    )
    inferencer = {
        'ours': lambda *_: PolyOffsetInferencer('small'),
        'TextDetInferencer': TextDetInferencer,
        'MMOCRInferencer': MMOCRInferencer,
    }[kind](*pretrained('small'))
    inferencer(str(photo), out_dir=str(tmp_path), save_pred=True)
    assert evaluate(tmp_path / 'gt', tmp_path / 'preds').summary['hmean'] == 1


def test_a_page_is_read_by_lines_and_each_word_gets_its_own_text(reader):
    rows = [f'Invoice {n}041 came to 210.{n}5 in total' for n in range(1, 6)]
    image = Image.new('RGB', (640, 300), 'white')
    ImageDraw.Draw(image).text(
        (20, 20),
        '\n'.join(rows).replace(' ', '  '),
        'black',
        ImageFont.load_default(30),
        spacing=16,
    )
    text = reader(image)
    assert str(text).splitlines() == rows and text.texts == ' '.join(rows).split()
