"""The package's rooms: what each may import, and that a name has one meaning."""

import ast
import subprocess
import sys
from collections import defaultdict
from importlib.util import resolve_name
from pathlib import Path

import polyoffset_mmocr
from polyoffset_mmocr.paths import WEIGHTS

PACKAGE = Path(polyoffset_mmocr.__file__).parent
MODULES = {
    '.'.join(path.relative_to(PACKAGE.parent).with_suffix('').parts): ast.parse(path.read_bytes())
    for path in PACKAGE.rglob('*.py')
}
# A room imports only those before it.
ORDER = [
    'errors',
    'machine',
    'paths',
    'geometry',
    'files',
    'decoding',
    'runtime',
    'inference',
    'datasets',
    'evaluation',
    'models',
    'engine',
    'apis',
    'cli',
    'compat',
]
WITHOUT_TORCH = [
    'files',
    'geometry',
    'decoding',
    'inference',
    'evaluation',
    'datasets.formats',
    'datasets.synth',
    'cli',
    'compat',
    'apis.detect',
    'apis.convert',
    'apis.evaluate',
    'apis.submit',
    'apis.synth',
]


def test_imports_point_one_way():
    backwards = []
    for name, tree in MODULES.items():
        room = name.split('.')[1]
        for node in ast.walk(tree) if room in ORDER else ():
            if isinstance(node, ast.ImportFrom) and node.level:
                target = resolve_name(
                    '.' * node.level + (node.module or ''), name.rpartition('.')[0]
                )
                if target.split('.')[1] not in ORDER[: ORDER.index(room) + 1]:
                    backwards.append((name, target))
    assert backwards == []


def test_the_torch_free_rooms_load_neither_torch_nor_openmmlab():
    rooms = tuple(f'polyoffset_mmocr.{room}.' for room in WITHOUT_TORCH)
    names = [name.removesuffix('.__init__') for name in MODULES if f'{name}.'.startswith(rooms)]
    names.remove('polyoffset_mmocr.evaluation.metrics')
    code = f'import sys, {", ".join(names)}; print(*{{"torch", "mmengine"}} & set(sys.modules))'
    assert subprocess.check_output([sys.executable, '-c', code], text=True).split() == []


def test_the_commands_for_deployment_work_without_torch():
    subprocess.run([sys.executable, Path(__file__).with_name('without_torch.py')], check=True)


def test_a_public_name_has_one_meaning():
    homes = defaultdict(list)
    for name, tree in MODULES.items():
        for node in tree.body:
            if isinstance(node, ast.ClassDef | ast.FunctionDef) and node.name[0] != '_':
                homes[node.name].append(name)
    interfaces = {'add_arguments', 'run', 'main', 'install'}  # of commands and of patches
    assert {name for name, found in homes.items() if len(found) > 1} <= interfaces


def test_the_bundled_files_stay_small():
    assert sum(path.stat().st_size for path in WEIGHTS.iterdir()) <= 42e6
