import struct
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from polyoffset_mmocr.errors import InputError
from polyoffset_mmocr.files.images import as_bgr, open_image, read_header, read_image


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


def test_a_tiff_beyond_pillows_limit_is_read(tmp_path, picture, monkeypatch):
    picture.save(tmp_path / 'a.tif', compression='tiff_lzw')
    monkeypatch.setattr(Image, 'MAX_IMAGE_PIXELS', 100)
    assert distance(read_image(tmp_path / 'a.tif'), picture) == 0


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
