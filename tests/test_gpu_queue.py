import json
import subprocess
import sys

from tiny_training import TOOLS


def queue(out, *options):
    command = [sys.executable, TOOLS / 'gpu_queue.py', '--toy', '--out', out, *options]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_queue_stops_on_time_and_then_runs_each_job_once(tmp_path):
    from gpu_queue import OUT_OF_TIME, jobs

    assert queue(tmp_path, '--minutes', '0.001').returncode == OUT_OF_TIME
    assert not list(tmp_path.glob('*.done'))
    # The others take long, and run the same programs as these or as other tests.
    names = set(jobs(tmp_path, toy=True)) - {'tests', 'small', 'convnext_icdar2015', 'baselines'}
    finished = queue(tmp_path, '--only', *names)
    assert finished.returncode == 0, finished.stderr
    assert {path.stem for path in tmp_path.glob('*.done')} == names
    assert 'documents/iter_1.pth' in (tmp_path / 'default.log').read_text()
    assert 'totaltext test' in (tmp_path / 'convnext_totaltext.log').read_text()
    assert len(json.loads((tmp_path / 'ablation' / 'table.json').read_text())) == 2
    assert queue(tmp_path, '--only', *names).stdout == ''
