"""A run of ``polyoffset synth`` that is cut short leaves no worker and no scratch file."""

import os
import signal
import subprocess
import sys
import time

import pytest

from polyoffset_mmocr.datasets.synth.fonts import dejavu_files

pytestmark = pytest.mark.skipif(os.name != 'posix', reason='needs signals and file size limits')
INTERRUPTIBLE = 'import signal; signal.signal(signal.SIGTERM, signal.default_int_handler)'
DISK_FULL = 'import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))'


def start(out, prelude):
    code = f'{prelude}; import sys; from polyoffset_mmocr import cli; sys.exit(cli.run())'
    options = ['--count', '100000', '--size', '128', '--workers', '2', '--fonts', *dejavu_files()]
    command = [sys.executable, '-c', code, 'synth', '--out', out, *options]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)


def finish(run):
    """Return what was printed. The pipe closes only when every worker has gone."""
    try:
        return run.communicate(timeout=60)[1]
    except subprocess.TimeoutExpired:
        os.killpg(run.pid, signal.SIGKILL)
        raise


def start_writing(out):
    run, deadline = start(out, INTERRUPTIBLE), time.monotonic() + 60
    while not any(out.rglob('*.jpg')) and run.poll() is None and time.monotonic() < deadline:
        time.sleep(0.05)
    return run


@pytest.mark.parametrize('send', ['kill', 'killpg'])
def test_sigterm(tmp_path, send):
    run = start_writing(tmp_path)
    getattr(os, send)(run.pid, signal.SIGTERM)
    assert 'Traceback' not in finish(run)
    assert run.returncode == 130 and not list(tmp_path.iterdir())


def test_workers_go_with_a_killed_parent(tmp_path):
    run = start_writing(tmp_path)
    run.kill()
    assert 'Traceback' not in finish(run) and run.returncode == -signal.SIGKILL


def test_a_write_that_fails(tmp_path):
    run = start(tmp_path, DISK_FULL)
    printed = finish(run)
    assert 'File too large' in printed and 'Traceback' not in printed
    assert run.returncode == 1 and not list(tmp_path.iterdir())
