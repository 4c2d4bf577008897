"""Writes synthetic images and their labels as an MMOCR data set."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from ..datasets.formats import mmocr
from ..datasets.synth.generator import TextImageGenerator
from ..errors import InputError
from ..files.atomic import staged

# Each split has indices of its own, and the held-out ones lie beyond the endless data set's.
FIRST_INDEX = {'train': 0, 'val': 10**12, 'test': 2 * 10**12}
MAX_IMAGES = 10**7
_AHEAD = 16  # images that are asked of each worker in advance
_worker_generator: TextImageGenerator


def _write_image(generator: TextImageGenerator, root: Path, split: str, number: int) -> bytes:
    image, instances = generator.render(FIRST_INDEX[split] + number)
    name = f'{split}/{number:07}.jpg'
    (root / name).write_bytes(cv2.imencode('.jpg', image, [cv2.IMWRITE_JPEG_QUALITY, 95])[1])
    for instance in instances:
        for key in ('polygon', 'bbox'):
            instance[key] = np.round(instance[key], 2).tolist()
    height, width = image.shape[:2]
    return mmocr.encode(dict(img_path=name, height=height, width=width, instances=instances))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _start_worker(generator: TextImageGenerator) -> None:
    global _worker_generator
    _worker_generator = generator
    cv2.setNumThreads(0)
    # The parent tidies up, so a signal to the whole group must print no traceback here.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _write_in_worker(root: Path, split: str, number: int) -> bytes:
    return _write_image(_worker_generator, root, split, number)


def _write_images(
    generator: TextImageGenerator, root: Path, split: str, count: int, workers: int
) -> Generator[bytes]:
    if workers == 1:
        yield from map(partial(_write_image, generator, root, split), range(count))
        return
    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(generator,))
    try:
        # Only the pool may cancel its tasks. `map` does it from this thread, and
        # that can crash a pool which is just then clearing up after a killed worker.
        running: deque[Future[bytes]] = deque()
        for number in range(count):
            running.append(pool.submit(_write_in_worker, root, split, number))
            if len(running) > _AHEAD * workers:
                yield running.popleft().result()
        yield from (task.result() for task in running)
    except BrokenProcessPool:
        raise ChildProcessError(
            'A worker was killed. If memory ran out, use fewer workers or a smaller size.'
        ) from None
    finally:
        # No worker may still be writing when the scratch folder is removed.
        pool.shutdown(cancel_futures=True)


def write_dataset(
    generator: TextImageGenerator,
    out: str | os.PathLike,
    count: int,
    split: str = 'train',
    workers: int = 1,
    progress: bool = False,
) -> Path:
    """Write ``out/<split>/*.jpg`` and ``out/textdet_<split>.json``, and return the latter.

    Both appear only when every image is written, and neither replaces anything. The result does
    not depend on ``workers``.
    """
    if not 1 <= count <= MAX_IMAGES:
        raise InputError(f'The count must be from 1 to {MAX_IMAGES:,}, not {count}.')
    if workers < 1:
        raise InputError(f'There must be at least one worker, not {workers}.')
    if split not in FIRST_INDEX:
        raise InputError(f'The split must be one of {", ".join(FIRST_INDEX)}, not {split!r}.')
    out, labels = Path(out).expanduser(), f'textdet_{split}.json'
    for name in (labels, split):
        if os.path.lexists(out / name):
            raise InputError(f'{out / name} exists. Remove it, or choose another --out.')
    with staged(out) as stage:
        (stage / split).mkdir()
        lines = _write_images(generator, stage, split, count, min(workers, count))
        with closing(lines), (stage / labels).open('wb') as stream:
            mmocr.write(
                stream, tqdm(lines, total=count, unit='image', disable=None if progress else True)
            )
    return out / labels
