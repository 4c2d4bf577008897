"""Time a whole process that detects in one photo, with torch blocked, beside RapidOCR's.

It reads each process's peak memory from the kernel, so it needs Linux.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time

OURS = """
import sys; sys.modules['torch'] = None
from polyoffset_mmocr.cli import main; main()
"""
PEER = """
import sys; from rapidocr import RapidOCR
engine = RapidOCR(params={'Global.log_level': 'error'})
assert len(engine(sys.argv[1], use_cls=False, use_rec=False).boxes)
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('photo')
    parser.add_argument('--repeats', type=int, default=9)


def measure(*arguments: str) -> tuple[float, float]:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, '-c', *arguments])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f'A process ended with the status {status}.')
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def run(args: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as out:
        detect = OURS, 'detect', args.photo, '--out', out, '--quiet'
        commands = {
            'default': detect,
            'small': (*detect, '--model', 'small'),
            'RapidOCR': (PEER, args.photo),
        }
        rounds = [[measure(*x) for x in commands.values()] for _ in range(args.repeats)]
    for name, runs in zip(commands, zip(*rounds, strict=True), strict=True):
        seconds, megabytes = map(statistics.median, zip(*runs, strict=True))
        print(f'{name:<10}{seconds:6.2f} s {megabytes:6.0f} MB')
