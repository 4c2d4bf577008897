"""Writes the same few words in every label format."""

import json
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.io import savemat

SIZE = (120, 80)
WORDS = [
    ([10, 10, 50, 12, 50, 30, 10, 28], 'café'),
    ([60, 40, 110, 40, 110, 60, 60, 60], '1,000'),
    ([5, 60, 25, 60, 25, 70, 5, 70], '###'),
]


def photo(path, size=SIZE, orientation=1):
    """Write an image that differs from every other, with a red block at the stored top left."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.random.default_rng(list(str(path).encode())).integers(0, 60, (size[1], size[0], 3))
    pixels[:20, :40] = (255, 0, 0)
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(pixels.astype(np.uint8)).save(path, exif=exif.tobytes())
    return path


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding='utf-8')
    return path


def points(polygon):
    return np.reshape(polygon, (-1, 2)).tolist()


def commas(polygon):
    return ','.join(map(str, polygon))


def fourteen(polygon):
    """Repeat the last corner, for CTW1500's 14 points."""
    return polygon + polygon[-2:] * (14 - len(polygon) // 2)


def icdar2015(folder, name, words):
    return write(folder / f'gt_{name}.txt', ''.join(f'{commas(p)},{t}\n' for p, t in words))


def mlt(folder, name, words):
    return icdar2015(folder, name, [(p, f'Latin,{t}') for p, t in words])


def totaltext(folder, name, words):
    lines = [
        f"x: [{np.array(p[::2])}], y: [{np.array(p[1::2])}], ornt: [u'h'], "
        f'transcriptions: [u{"#" if t == "###" else t!a}]\n'
        for p, t in words
    ]
    return write(folder / f'poly_gt_{name}.txt', ''.join(lines))


def totaltext_mat(folder, name, words):
    table = np.empty((len(words), 6), object)
    for row, (p, t) in zip(table, words, strict=True):
        cells = ['x:', np.int16([p[::2]]), 'y:', np.int16([p[1::2]]), '#' if t == '###' else t, 'h']
        for column, cell in enumerate(cells):
            row[column] = cell
    savemat(path := folder / f'poly_gt_{name}.mat', {'polygt': table})
    return path


def ctw1500_text(folder, name, words):
    lines = [f'{commas(fourteen(p))},####{t}\n' for p, t in words]
    return write(folder / f'000{name}.txt', ''.join(lines))


def ctw1500_xml(folder, name, words):
    boxes = [
        f'<box>\n<label>{t}</label>\n<segs>{commas(fourteen(p))}</segs>\n</box>\n' for p, t in words
    ]
    text = f'<Annotations>\n<image file="{name}.jpg">\n{"".join(boxes)}</image>\n</Annotations>\n'
    return write(folder / f'{name}.xml', text)


def synthtext(folder, name, words):
    # Two words to a text, which MATLAB pads to one length.
    texts = ['\n '.join(t for _, t in words[i : i + 2]) for i in range(0, len(words), 2)]
    boxes = np.float32([p for p, _ in words]).reshape(-1, 4, 2).T.squeeze()
    variables = {}
    for key, value in dict(imnames=f'{name}.jpg', wordBB=boxes, txt=np.array(texts)).items():
        variables[key] = np.empty((1, 1), object)
        variables[key][0, 0] = value
    savemat(path := folder / 'gt.mat', variables)
    return path


def labelme(folder, name, words, **fields):
    shapes = [dict(label=t, points=points(p), shape_type='polygon', flags={}) for p, t in words]
    content = dict(version='5.4.1', shapes=shapes, imagePath=f'{name}.jpg', imageData=None)
    return write(
        folder / f'{name}.json', json.dumps(content | fields, indent=2, ensure_ascii=False)
    )


def ppocr(folder, name, words):
    boxes = [dict(transcription=t, points=points(p), difficult=False) for p, t in words]
    line = f'{folder.name}/{name}.jpg\t{json.dumps(boxes, ensure_ascii=False)}\n'
    return write(folder / 'Label.txt', line)


def coco(folder, name, words, annotations=(), **image):
    outlined = [dict(segmentation=[p], text=t) for p, t in words]
    content = dict(
        images=[dict(id=7, file_name=f'{name}.jpg', **image)],
        annotations=[dict(image_id=7, category_id=1) | a for a in [*outlined, *annotations]],
        categories=[dict(id=1, name='text')],
    )
    return write(folder / 'instances.json', json.dumps(content, indent=1))


def mmocr(folder, name, words):
    instances = [dict(polygon=p, text=t, ignore=t == '###') for p, t in words]
    content = dict(metainfo={}, data_list=[dict(img_path=f'{name}.jpg', instances=instances)])
    return write(folder / 'labels.json', json.dumps(content, indent=1))


def cvat(folder, name, words, shapes=''):
    for polygon, text in words:
        outline = ';'.join(map(commas, points(polygon)))
        attribute = f'<attribute name="Text">{text}</attribute>'
        shapes += f'<polygon label="word" points="{outline}">\n{attribute}\n</polygon>\n'
    image = f'<image id="0" name="{name}.jpg">\n{shapes}</image>'
    text = f'<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n{image}\n</annotations>\n'
    return write(folder / 'annotations.xml', text)


def studio_result(region, value):
    return dict(id=region, original_width=SIZE[0], original_height=SIZE[1], value=value)


def label_studio(folder, name, words, **fields):
    results = []
    for index, (polygon, text) in enumerate(words):
        outline = dict(points=(np.divide(points(polygon), SIZE) * 100).tolist())
        results += [studio_result(f'r{index}', outline | more) for more in ({}, dict(text=[text]))]
    task = dict(annotations=[dict(result=results)], data=dict(ocr=f'/data/upload/1/{name}.jpg'))
    return write(folder / 'export.json', json.dumps([task | fields], indent=1))


def labelled(folder, names, writer=labelme):
    for name in names:
        writer(photo(folder / f'{name}.jpg').parent, name, WORDS)
    return folder


def contents(folder):
    paths = filter(Path.is_file, folder.rglob('*'))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


TEXT_WRITERS = [icdar2015, mlt, totaltext, ctw1500_text, ctw1500_xml, labelme, ppocr, coco, mmocr]
TEXT_WRITERS += [cvat, label_studio]
WRITERS = [*TEXT_WRITERS, totaltext_mat, synthtext]
