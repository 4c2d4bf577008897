import json
import subprocess
import sys

from tiny_training import TOOLS


def queue(out, *options):
    command = [sys.executable, TOOLS / 'gpu_queue.py', '--toy', '--out', out, *options]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_queue_stops_on_time_and_then_runs_every_job_once(tmp_path):
    from gpu_queue import OUT_OF_TIME, jobs

    assert queue(tmp_path, '--minutes', '0.001').returncode == OUT_OF_TIME
    assert not list(tmp_path.glob('*.done'))
    finished = queue(tmp_path)
    assert finished.returncode == 0, finished.stderr
    assert {path.stem for path in tmp_path.glob('*.done')} == set(jobs(tmp_path, toy=True))
    assert (tmp_path / 'convnext' / 'iter_1.pth').exists()
    assert 'documents/iter_1.pth' in (tmp_path / 'default.log').read_text()
    assert 'totaltext test' in (tmp_path / 'convnext_totaltext.log').read_text()
    assert len(json.loads((tmp_path / 'ablation' / 'table.json').read_text())) == 2
    assert len(json.loads((tmp_path / 'baselines' / 'table.json').read_text())) == 3
    assert queue(tmp_path).stdout == ''
