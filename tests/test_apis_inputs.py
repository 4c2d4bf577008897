import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from polyoffset_mmocr.errors import InputError
from polyoffset_mmocr.files.inputs import distinct_names, find_images


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()

    return make


def names(*inputs):
    return [source.name for source in find_images(inputs)]


def test_folders_are_mirrored_without_hidden_and_other_files(files):
    files('in/a.JPG', 'in/sub/b.v2.png', 'in/notes.txt', 'in/._a.JPG', 'in/.git/c.png')
    assert names('in') == names('in/**/*') == ['a', 'sub/b.v2']
    assert names('in/*/*.png') == ['sub/b.v2']
    os.symlink('..', 'in/sub/loop')
    assert names('in') == ['a', 'sub/b.v2']


def test_shared_stems_keep_their_extension(files):
    files('in/a.jpg', 'in/a.png', 'in/a.jpg.png', 'in/b.jpg')
    assert names('in') == ['a.jpg', 'a.jpg.png', 'a.png', 'b']


def test_equal_names_are_told_apart_by_their_folders(files):
    files('x/a.jpg', 'x/b.jpg', 'y/a.jpg')
    assert names('x', 'y') == names('x/a.jpg', 'x/b.jpg', 'y/a.jpg') == ['x/a', 'x/b', 'y/a']
    assert names('x', 'x/a.jpg') == ['a', 'b']


@given(st.lists(st.from_regex(r'[aA](\.(jpg|png|2)){1,3}', fullmatch=True), max_size=12))
def test_no_two_files_share_a_name(file_names):
    assert len({name.lower() for name in distinct_names(file_names)}) == len(file_names)


def test_a_name_with_brackets_is_not_a_glob(files):
    files('scan [1].png')
    assert names('scan [1].png') == ['scan [1]']


def test_earlier_results_are_not_inputs(files):
    files('a.jpg', 'a.json', 'a.vis.jpg', 'a.mask.png', 'a.crops/0000.png', 'b.mask.png')
    Path('a.json').write_text('{"source": "a.jpg"}')
    assert names('.') == ['a', 'b.mask']


def test_each_page_of_a_tiff_is_an_image(files):
    Image.new('L', (4, 4)).save('a.tif', save_all=True, append_images=[Image.new('L', (4, 4))])
    assert [(s.name, s.page) for s in find_images(['a.tif'])] == [('a', 0), ('a.page2', 1)]


@pytest.mark.parametrize(
    ('given', 'cause'), [('b.jpg', 'no such'), ('*.png', 'no images'), ('x', 'no images')]
)
def test_an_input_without_images_is_an_error(files, given, cause):
    files('x/notes.txt')
    with pytest.raises(InputError, match=cause):
        find_images([given])


def test_a_glob_enters_a_linked_folder_once(files):
    files('loop/a.png', 'loop/deep/b.png', 'loop/c.jpg')
    for link in ('loop/x', 'loop/y', 'loop/deep/z'):
        os.symlink('.', link)
    assert names('loop/**/*.png') == ['a', os.path.join('deep', 'b')]
    assert len(names('loop/**')) == len(names('**/**/*.*')) == 3
