"""Time of converting labels beside MMOCR's preparer, and memory on a made-up SynthText."""

import argparse
import multiprocessing
import os
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from scipy.io import savemat

SYNTHTEXT_IMAGES = 858_750
WORDS = 9  # In each image. SynthText has 8.5 on average.
WORKERS = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--images', type=int, default=1000, help='and ten times as many')
    parser.add_argument('--synthtext', type=int, default=SYNTHTEXT_IMAGES, help='0 skips it')


def _link_images(folder: Path, names: list[str]) -> None:
    """Make every name a link to one smooth 1280x720 JPEG, which is as fast to decode as any."""
    picture = folder.parent / 'picture.jpg'
    Image.linear_gradient('L').resize((1280, 720)).convert('RGB').save(picture)
    for parent in {os.path.dirname(name) for name in names}:
        (folder / parent).mkdir(parents=True, exist_ok=True)
    for name in names:
        os.symlink(picture, os.path.join(folder, name))


def _make_icdar(folder: Path, count: int) -> None:
    _link_images(folder, [f'img_{index}.jpg' for index in range(count)])
    for index, quads in enumerate(np.random.default_rng(0).integers(0, 720, (count, WORDS, 8))):
        lines = [','.join(map(str, quad)) + ',word\n' for quad in quads]
        (folder / f'gt_img_{index}.txt').write_text(''.join(lines))


def _make_synthtext(folder: Path, count: int) -> None:
    names = [f'{index % 200}/ballet_{index}_0.jpg' for index in range(count)]
    _link_images(folder, names)
    boxes = 600 * np.random.default_rng(0).random((count, 2, 4, WORDS), np.float32)
    texts = np.array(['Lines:\nof the\nnews'] + ['some words '] * 2 + ['here'])
    variables = {key: np.empty((1, count), object) for key in ('imnames', 'wordBB', 'txt')}
    for index, name in enumerate(names):
        for cells, value in zip(variables.values(), (name, boxes[index], texts), strict=True):
            cells[0, index] = value
    savemat(folder / 'gt.mat', variables)


def _ours(folder: Path) -> None:
    from polyoffset_mmocr.apis.convert import convert

    convert(folder, folder / 'out')


def _mmocr(folder: Path, processes: int) -> None:
    from mmocr.datasets.preparers import JsonDumper, TextDetPacker
    from mmocr.datasets.preparers.parsers import ICDARTxtTextDetAnnParser

    images = sorted(folder.glob('*.jpg'))
    labels = [str(folder / f'gt_{image.stem}.txt') for image in images]
    samples = ICDARTxtTextDetAnnParser(split='train', nproc=processes)(
        list(map(str, images)), labels
    )
    packed = TextDetPacker(str(folder), 'train', nproc=processes)(samples)
    JsonDumper('textdet', 'train', str(folder))(packed)


def _read_as_training_does(folder: Path) -> float:
    """Return the gigabytes that the main process and its workers hold, shared pages once."""
    from torch.utils.data import DataLoader

    from polyoffset_mmocr.datasets.lazy import LazyOCRDataset

    dataset = LazyOCRDataset(ann_file=str(folder / 'out' / 'textdet_train.json'))
    loader = DataLoader(
        dataset,
        batch_size=256,
        shuffle=True,
        num_workers=WORKERS,
        collate_fn=len,
        persistent_workers=True,
        multiprocessing_context='fork',
    )
    if sum(loader) != len(dataset):
        raise RuntimeError('The workers did not read every image.')
    ids = [os.getpid(), *(child.pid for child in multiprocessing.active_children())]
    reports = [Path(f'/proc/{pid}/smaps_rollup').read_text() for pid in ids]
    return sum(int(report.split('Pss:')[1].split()[0]) for report in reports) * 1024 / 1e9


def _measure(job: Callable[..., Any], *args: Any) -> tuple[float, float, Any]:
    import polyoffset_mmocr.apis.convert  # noqa: F401

    if job is _mmocr:
        import mmocr.datasets.preparers  # noqa: F401

        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Its progress bars.
        multiprocessing.set_start_method('fork', force=True)
    start = time.perf_counter()
    result = job(*args)
    seconds = time.perf_counter() - start
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9, result


def _alone(job: Callable[..., Any], *args: Any) -> tuple[float, float, Any]:
    """Return a job's seconds without imports, peak gigabytes and result, from a new process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context('fork')) as pool:
        return pool.submit(_measure, job, *args).result()


def run(args: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        print(f'{"images":>8} {"ours, s":>9} {"MMOCR, s":>9}')
        for count in (args.images, 10 * args.images):
            _make_icdar(folder := Path(scratch, str(count)), count)
            ours = _alone(_ours, folder)[0]
            peer = min(_alone(_mmocr, folder, n)[0] for n in {1, len(os.sched_getaffinity(0))})
            print(f'{count:8} {ours:9.2f} {peer:9.2f}')
        if args.synthtext:
            _alone(_make_synthtext, folder := Path(scratch, 'synthtext'), args.synthtext)
            seconds, peak, _ = _alone(_ours, folder)
            print(f'A made-up SynthText of {args.synthtext} images, imports included in memory:')
            print(f'  converting takes {seconds:.0f} s and {peak:.2f} GB')
            held = _alone(_read_as_training_does, folder)[2]
            print(f'  reading every label in {WORKERS} workers holds {held:.2f} GB')
