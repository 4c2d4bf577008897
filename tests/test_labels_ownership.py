"""``convert`` replaces only what it wrote itself, from the same source and unedited."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from label_files import WORDS, contents, icdar2015, labelled, write

from polyoffset_mmocr.apis.convert import convert
from polyoffset_mmocr.cli import run
from polyoffset_mmocr.errors import InputError
from polyoffset_mmocr.files.ledger import LEDGER

TRAIN, VAL, TEST = SPLIT_FILES = [f'textdet_{split}.json' for split in ('train', 'val', 'test')]


def images(out, name):
    records = json.loads((out / name).read_bytes())['data_list']
    return [out / record['img_path'] for record in records]


def stems(out, name):
    return ''.join(sorted(path.stem for path in images(out, name)))


def edit(path):
    path.write_bytes(path.read_bytes().replace(b'"ignore":false', b'"ignore":true', 1) + b'\n')


def scored_by_mim_test(out):
    return (out / 'config.py').read_text().splitlines()[-1].split("'")[-2]


@pytest.mark.parametrize(
    ('source', 'edited', 'cause'), [('b', False, 'was written from .*a '), ('a', True, 'edited')]
)
def test_another_sources_split_or_an_edited_one_is_never_replaced(tmp_path, source, edited, cause):
    out = convert(labelled(tmp_path / 'a', 'abc'), tmp_path / 'o', val_fraction=0.3).out
    labelled(tmp_path / 'b', 'abc')
    if edited:
        edit(out / TRAIN)
    before = contents(out)
    with pytest.raises(InputError, match=f'{TRAIN} .*{cause}'):
        convert(tmp_path / source, out)
    assert contents(out) == before


def test_another_programs_split_is_never_replaced(tmp_path):
    write(tmp_path / 'o' / TRAIN, '{"metainfo": {}, "data_list": []}')
    before = contents(tmp_path / 'o')
    with pytest.raises(InputError, match='not on record'):
        convert(labelled(tmp_path / 'a', 'a'), tmp_path / 'o')
    assert contents(tmp_path / 'o') == before


@pytest.mark.parametrize('splits', [('test', 'train'), ('train', 'test')])
def test_a_copy_of_an_earlier_split_is_left_out_and_reported(tmp_path, splits):
    out = convert(first := labelled(tmp_path / 'x', 'ab'), tmp_path / 'o', split=splits[0]).out
    copy = shutil.copytree(first, tmp_path / 'copy')
    assert 'No image is left' in str(convert(copy, out, split=splits[1]))
    result = convert(labelled(copy, 'c'), out, split=splits[1])
    assert [stems(out, f'textdet_{split}.json') for split in splits] == ['ab', 'c']
    assert f'{copy / "a.jpg"} ({splits[1]}) repeats {first / "a.jpg"} ({splits[0]})' in str(result)


def test_the_config_follows_every_split_in_the_folder(tmp_path):
    out = convert(labelled(tmp_path / 'x', 'abcd'), tmp_path / 'o', val_fraction=0.25).out
    before = (out / 'config.py').read_text().splitlines()
    assert scored_by_mim_test(out) == VAL
    convert(labelled(tmp_path / 't', 'e'), out, split='test')
    assert (out / 'config.py').read_text().splitlines()[1:-1] == before[1:-1]
    assert scored_by_mim_test(out) == TEST
    convert(tmp_path / 'x', out)
    assert (scored_by_mim_test(out), (out / VAL).exists()) == (TEST, False)
    convert(tmp_path / 'x', out, split='val')
    assert not (out / 'config.py').exists()


def test_an_edited_config_is_told_of_a_new_split(tmp_path):
    result = convert(labelled(tmp_path / 'x', 'abcd'), tmp_path / 'o', val_fraction=0.25)
    edit(result.config)
    said = str(convert(labelled(tmp_path / 't', 'e'), result.out, split='test'))
    assert f"test_dataloader = dict(dataset=dict(data_root=data_root, ann_file='{TEST}'))" in said
    assert 'val_dataloader' not in said


def test_a_project_that_has_moved_whole_still_owns_its_files(tmp_path):
    convert(labelled(tmp_path / 'old' / 'x', 'ab'), tmp_path / 'old' / 'o')
    new = (tmp_path / 'old').rename(tmp_path / 'new')
    assert not convert(new / 'x', new / 'o').notes
    assert images(new / 'o', TRAIN) == [new / 'x' / 'a.jpg', new / 'x' / 'b.jpg']


def test_moved_images_convert_again_and_the_earlier_file_is_kept(tmp_path):
    out = convert(labelled(tmp_path / 'x', 'ab'), tmp_path / 'o').out
    before = (out / TRAIN).read_bytes()
    convert((tmp_path / 'x').rename(tmp_path / 'y'), out)
    assert all(map(Path.exists, images(out, TRAIN)))
    assert (out / f'{TRAIN}.old').read_bytes() == before


def test_a_source_on_another_windows_drive(tmp_path, monkeypatch):
    def across_drives(*paths):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    monkeypatch.setattr(os.path, 'relpath', across_drives)
    convert(labelled(tmp_path / 'x', 'a'), tmp_path / 'o')
    assert stems(convert(labelled(tmp_path / 'x', 'b'), tmp_path / 'o').out, TRAIN) == 'ab'


@pytest.mark.parametrize('edited', [False, True])
def test_a_folder_from_the_first_release_loses_nothing(tmp_path, edited):
    stored = Path(__file__).parent / 'stored' / 'v1'
    shutil.copytree(stored / 'photos', tmp_path / 'photos')
    for name in (TRAIN, VAL, 'config.py'):
        shutil.copy(stored / name, tmp_path)
    if edited:
        edit(tmp_path / TRAIN)
    before = contents(tmp_path)
    convert(tmp_path / 'photos', tmp_path, val_fraction=0.34)
    after = contents(tmp_path)
    assert set(after) - set(before) == {LEDGER, *[f'{TRAIN}.old'] * edited}
    assert (after[TRAIN + '.old' * edited], after[VAL]) == (before[TRAIN], before[VAL])


def test_a_run_killed_among_its_renames_can_be_repeated(tmp_path, monkeypatch):
    out = convert(source := labelled(tmp_path / 'x', 'abcd'), tmp_path / 'o', val_fraction=0.25).out
    replace, moved = Path.replace, []

    def die_at_the_third(path, target):
        if len(moved) == 2:
            raise KeyboardInterrupt
        moved.append(replace(path, target))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, 'replace', die_at_the_third)
        convert(source, out, val_fraction=0.5)
    assert convert(source, out).counts == {'train': (4, 12, 4)}
    assert set(contents(out)) == {TRAIN, 'config.py', LEDGER}


def test_test_images_are_cut_without_changing_the_validation_images(tmp_path):
    source, out = labelled(tmp_path / 'x', 'abcdefghij'), tmp_path / 'o'
    command = ['convert', str(source), f'--out={out}', '--test-fraction=0.3']
    assert run(command) == 0
    alone = stems(out, TEST)
    assert run([*command, '--val-fraction=0.2']) == 0
    assert (stems(out, VAL), stems(out, TEST), len(alone)) == ('fg', alone, 3)
    assert set(stems(out, TRAIN)) == set('abcdehij') - set(alone)
    assert scored_by_mim_test(out) == TEST


def test_fractions_leave_an_image_in_each_split_or_are_refused(tmp_path):
    source, out = labelled(tmp_path / 'x', 'abc'), tmp_path / 'o'
    counts = convert(source, out, val_fraction=0.9, test_fraction=0.01).counts
    assert [count[0] for count in counts.values()] == [1, 1, 1]
    with pytest.raises(InputError, match='add up to less than 1'):
        convert(source, out, val_fraction=0.5, test_fraction=0.5)
    with pytest.raises(InputError, match='already have a test split'):
        convert(source, out, split='test', test_fraction=0.5)
    with pytest.raises(InputError, match='needs 3 training images'):
        convert(labelled(tmp_path / 'y', 'ab'), out, val_fraction=0.1, test_fraction=0.1)


OPTIONS = st.sampled_from(
    [
        {},
        dict(val_fraction=0.3),
        dict(val_fraction=0.3, test_fraction=0.3, seed=1),
        dict(split='val'),
        dict(split='test'),
    ]
)
CONVERT = st.tuples(st.sampled_from('xyz'), OPTIONS)
BY_HAND = st.tuples(
    st.sampled_from(['edit', 'delete']), st.sampled_from([*SPLIT_FILES, 'config.py'])
)


@given(st.lists(st.one_of(CONVERT, BY_HAND), min_size=8, max_size=14))
def test_any_sequence_loses_nothing_and_leaks_nothing(steps):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for source in 'xyz':
            labelled(root / source, 'abcd', icdar2015)
        shutil.copy(root / 'x' / 'a.jpg', root / 'y' / 'b.jpg')
        shutil.copy(root / 'x' / 'c.jpg', root / 'z' / 'c.jpg')
        out = write(root / 'o' / 'notes.txt', 'mine').parent
        authors = {'notes.txt': 'user'}
        for actor, detail in steps:
            if actor == 'delete':
                (out / detail).unlink(missing_ok=True)
                authors.pop(detail, None)
            elif actor == 'edit' and (out / detail).exists():
                edit(out / detail)
                authors[detail] = 'user'
            elif actor != 'edit':
                icdar2015(root / actor, 'd', WORDS[: 1 + len(authors) % 3])
                authors = check_one_run(root / actor, out, detail, authors)


def check_one_run(source, out, options, authors):
    """Convert, assert the rule, and return who has now written each file."""
    before = contents(out)
    try:
        counts = convert(source, out, **options).counts
    except InputError as error:
        blocking = [name for name in SPLIT_FILES if str(out / name) in str(error)]
        assert authors[blocking[0]] != source and contents(out) == before
        return authors
    after = contents(out)
    others = {name: author for name, author in authors.items() if author != source}
    assert all(after.get(name) == before[name] for name in others)
    written = {f'textdet_{split}.json': source for split in counts}
    assert set(after) - {LEDGER, 'config.py'} == {*others, *written} - {'config.py'}
    present = [name for name in SPLIT_FILES if name in after]
    pixels = [{path.read_bytes() for path in images(out, name)} for name in present]
    assert sum(map(len, pixels)) == len(set().union(*pixels))
    if 'config.py' not in others:
        assert ('config.py' in after) == (TRAIN in after)
        assert TRAIN not in after or all(name.encode() in after['config.py'] for name in present)
    return others | written
