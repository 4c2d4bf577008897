import contextlib
import io
import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from polyoffset_mmocr.errors import InputError
from polyoffset_mmocr.files.images import open_image, read_header, read_image
from polyoffset_mmocr.files.inputs import find_images
from polyoffset_mmocr.files.pixels import as_bgr

FILES = Path(__file__).with_name('files')


@pytest.fixture(scope='module')
def picture():
    pixels = np.full((48, 64, 3), 240, np.uint8)
    pixels[:16, :32] = 200, 20, 20
    pixels[32:, 48:] = 20
    return Image.fromarray(pixels)


def distance(pixels, picture):
    return np.abs(pixels[..., ::-1].astype(int) - np.asarray(picture.convert('RGB'))).mean()


@pytest.mark.parametrize(
    ('suffix', 'mode'),
    [
        *[('jpg', mode) for mode in ('RGB', 'L', 'CMYK')],
        *[('png', mode) for mode in ('RGB', 'L', 'P', '1', 'RGBA', 'LA')],
        *[('tif', mode) for mode in ('RGB', 'CMYK', '1', 'RGBA')],
        ('webp', 'RGB'),
        ('bmp', 'P'),
        ('gif', 'P'),
    ],
)
def test_formats_and_modes(tmp_path, picture, suffix, mode):
    path = tmp_path / f'тест.{suffix}'
    picture.convert(mode).save(path)
    pixels = read_image(path)
    assert pixels.dtype == np.uint8 and pixels.flags.writeable
    assert distance(pixels, picture.convert(mode)) < 3


@pytest.mark.parametrize('suffix', ['png', 'tif'])
@pytest.mark.parametrize(('mode', 'peak'), [('L', 65535), ('L', 4095), ('RGB', 65535)])
def test_deep_pixels_are_scaled(tmp_path, picture, suffix, mode, peak):
    deep = np.rint(np.asarray(picture.convert(mode)) / 255 * peak).astype(np.uint16)
    cv2.imwrite(str(tmp_path / f'a.{suffix}'), deep[..., ::-1] if mode == 'RGB' else deep)
    assert distance(read_image(tmp_path / f'a.{suffix}'), picture.convert(mode)) == 0


@pytest.mark.parametrize('suffix', ['jpg', 'png', 'webp', 'tif'])
@pytest.mark.parametrize('orientation', range(1, 9))
def test_orientation_is_the_viewers(tmp_path, picture, suffix, orientation):
    path, stored = tmp_path / f'a.{suffix}', picture.copy()
    stored.getexif()[0x0112] = orientation
    stored.save(path, exif=stored.getexif())
    shown = ImageOps.exif_transpose(stored)
    assert distance(read_image(path), shown) < 3
    if suffix == 'tif':
        assert read_header(path) == (shown.size, 1)
    else:
        assert read_header(path) == (picture.size, orientation)
        assert distance(read_image(path, 1), picture) < 3


@pytest.mark.parametrize('inks', [[0], [255], [0, 255]])
def test_ink_on_a_transparent_background_stays_visible(tmp_path, inks):
    pixels = np.zeros((40, 60, 4), np.uint8)
    pixels[..., :3] = inks[0]
    for index, ink in enumerate(inks):
        pixels[10 + 10 * index : 14 + 10 * index, 5:55] = ink, ink, ink, 255
    Image.fromarray(pixels).save(tmp_path / 'a.png')
    background = int(read_image(tmp_path / 'a.png')[0, 0, 0])
    assert min(abs(background - ink) for ink in inks) >= 127


def test_a_jpeg_with_a_trailer_reads_as_the_clean_one(tmp_path, picture):
    picture.save(tmp_path / 'a.jpg')
    (tmp_path / 'b.jpg').write_bytes((tmp_path / 'a.jpg').read_bytes() + b'a motion photo')
    np.testing.assert_array_equal(read_image(tmp_path / 'a.jpg'), read_image(tmp_path / 'b.jpg'))


def test_a_truncated_jpeg_is_an_error(tmp_path, picture):
    picture.save(tmp_path / 'a.jpg')
    (tmp_path / 'a.jpg').write_bytes((tmp_path / 'a.jpg').read_bytes()[:-60])
    with pytest.raises(InputError, match='(?i)a.jpg.*truncated'):
        read_image(tmp_path / 'a.jpg')


def test_the_pixel_limit_is_checked_in_the_header(tmp_path, picture):
    def claim(side):
        picture.save(tmp_path / 'a.png')
        data = bytearray((tmp_path / 'a.png').read_bytes())
        data[16:24] = struct.pack('>II', side, side)
        data[29:33] = struct.pack('>I', zlib.crc32(data[12:29]))
        (tmp_path / 'a.png').write_bytes(data)
        return read_header(tmp_path / 'a.png')

    assert claim(20000) == ((20000, 20000), 1)
    with pytest.raises(InputError, match='30000x30000 is over the limit'):
        claim(30000)


@pytest.mark.filterwarnings('error')
@pytest.mark.parametrize('mode', ['RGB', 'L', '1'])
@pytest.mark.parametrize('orientation', [1, 6])
def test_a_tiff_beyond_pillows_limit_is_read(tmp_path, picture, monkeypatch, mode, orientation):
    path = tmp_path / 'a.tif'
    picture.convert(mode).save(path, compression='tiff_lzw', tiffinfo={274: orientation})
    usual = read_image(path)
    monkeypatch.setattr(Image, 'MAX_IMAGE_PIXELS', 100)
    assert np.array_equal(read_image(path), usual)
    with open_image(path) as image:
        assert (image.size[::-1], image.pages()) == (usual.shape[:2], [0])


def test_pages_of_a_tiff(tmp_path, picture):
    picture.save(tmp_path / 'a.tif', save_all=True, append_images=[picture.resize((5, 7))])
    with open_image(tmp_path / 'a.tif') as image:
        assert image.pages() == [0, 1]
    with open_image(tmp_path / 'a.tif', 1) as image:
        assert image.decode().shape == (7, 5, 3)


@given(st.sampled_from(['jpg', 'png', 'gif', 'bmp', 'webp']), st.integers(0, 600), st.binary())
def test_damage_gives_pixels_or_a_named_error(tmp_path_factory, picture, suffix, cut, junk):
    path = tmp_path_factory.getbasetemp() / f'damaged.{suffix}'
    picture.save(path)
    path.write_bytes(path.read_bytes()[:cut] + junk)
    try:
        assert read_image(path).shape[2] == 3
    except InputError as error:
        assert path.name in str(error)


def test_arrays_of_other_layouts():
    assert (as_bgr(np.ones((1, 1), np.float32)) == np.full((1, 1, 3), 255)).all()
    with pytest.raises(InputError, match='channels last'):
        as_bgr(np.zeros((3, 20, 20), np.uint8))


@pytest.mark.parametrize(
    ('suffix', 'mode', 'peak', 'outlier'),
    [
        ('tif', 'L', 1.0, 1.02),
        ('tif', 'RGB', 1.0, 1.3),
        ('tif', 'L', 255.0, 290),
        ('png', 'RGB', 1023, 1023),
        ('tif', 'RGB', 4095, 4095),
        ('png', 'L', 1023, 65535),
    ],
)
def test_the_range_in_use_survives_an_outlier(tmp_path, picture, suffix, mode, peak, outlier):
    deep = np.asarray(picture.convert(mode)) / 255 * peak
    deep[20, 5] = outlier
    deep = deep.astype(np.float32) if isinstance(peak, float) else np.rint(deep).astype(np.uint16)
    path, plain = tmp_path / f'a.{suffix}', [cv2.IMWRITE_TIFF_COMPRESSION, 1] * (suffix == 'tif')
    cv2.imwrite(str(path), deep[..., ::-1] if mode == 'RGB' else deep, plain)
    assert distance(read_image(path), picture.convert(mode)) < 1


def test_only_exif_turns_an_image_wherever_it_lies(tmp_path, picture):
    picture.save(tmp_path / 'a.jpg', xmp=b'<x tiff:Orientation="6"/>')
    assert read_header(tmp_path / 'a.jpg')[1] == 1
    picture.save(tmp_path / 'a.png')
    exif, data = Image.Exif(), (tmp_path / 'a.png').read_bytes()
    exif[0x0112] = 6
    chunk = b'eXIf' + exif.tobytes()[6:]
    chunk = struct.pack('>I', len(chunk) - 4) + chunk + struct.pack('>I', zlib.crc32(chunk))
    (tmp_path / 'a.png').write_bytes(data[:-12] + chunk + data[-12:])
    assert distance(read_image(tmp_path / 'a.png'), picture.rotate(-90, expand=True)) == 0


@pytest.fixture(scope='module')
def noise():
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (96, 128, 3), np.uint8))


@given(st.floats(0.2, 0.8), st.floats(0.03, 0.15), st.just(False))
@example(0.5, 0.125, True)
def test_a_jpeg_with_a_zeroed_part_is_an_error(noise, start, length, progressive):
    noise.save(file := io.BytesIO(), 'JPEG', progressive=progressive)
    data = bytearray(file.getvalue())
    start, length = int(start * len(data)), int(length * len(data))
    data[start : start + length] = bytes(length)
    with pytest.raises(InputError), open_image(bytes(data)) as image:
        image.decode()


@pytest.mark.parametrize('padding', [b'\0' * 3, b'\0' * 500, b'left over by a scanner' * 9])
def test_padding_in_a_jpeg_is_no_damage(noise, padding):
    noise.save(file := io.BytesIO(), 'JPEG')
    data = file.getvalue()
    padded = data[:-2].replace(b'\xff\xc0', padding + b'\xff\xc0', 1) + data[-2:]
    for odd in (padded, data[:-2] + padding + data[-2:]):
        with open_image(odd) as image:
            assert distance(image.decode(), Image.open(file)) < 1


@pytest.mark.filterwarnings('ignore::UserWarning')
@pytest.mark.parametrize('compression', [None, 'tiff_lzw'])
def test_a_tiff_that_is_cut_anywhere_loses_no_page_in_silence(picture, compression):
    small = picture.resize((8, 6))
    small.save(
        file := io.BytesIO(),
        'TIFF',
        save_all=True,
        append_images=[small] * 2,
        compression=compression,
    )
    for length in range(8, file.seek(0, 2), 5):
        data, pages = file.getvalue()[:length], []
        with contextlib.suppress(InputError):
            with open_image(data) as image:
                indices = image.pages()
            for index in indices:
                with open_image(data, index) as image:
                    pages.append(distance(image.decode(), small))
            assert pages == [0, 0, 0], length


def test_a_pdf_is_rendered_page_by_page_and_faults_are_named(tmp_path, picture):
    picture.save(
        path := tmp_path / 'a.pdf',
        save_all=True,
        append_images=[picture.resize((32, 24))],
        resolution=100,
    )
    assert [(x.name, x.page) for x in find_images(tmp_path)] == [('a', 0), ('a.page2', 1)]
    with open_image(path, 1) as page:
        assert page.size == page.decode().shape[1::-1] and page.size == pytest.approx(
            (64, 48), abs=1
        )
    assert distance(cv2.resize(read_image(path), picture.size), picture) < 8
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match='a.pdf.*damaged'):
        read_image(path)
    with pytest.raises(InputError, match='locked.pdf.*is locked'):
        read_image(FILES / 'locked.pdf')


def test_a_phones_heic_is_read_upright(picture):
    assert distance(read_image(FILES / 'turned.heic'), picture) < 4
