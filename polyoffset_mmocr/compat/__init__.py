"""Makes stock OpenMMLab run on today's torch and NumPy. Nothing else patches another package.

Each module here imports what it patches inside its ``install``, so importing it starts no hook.
"""

import importlib
from types import ModuleType

from wrapt import register_post_import_hook

# The patches to install after each of these modules is imported.
PATCHES = {
    'mmengine': (
        'find_loader',
        'mmcv_ext',
        'numpy_names',
        'safe_globals',
        'cpu_distributed',
        'spawned_workers',
        'config_text',
    ),
    'mmengine.runner': ('checkpoint_schemes',),
    'mmocr.registry': ('registries',),
    'mmocr.apis.inferencers': ('result_frames',),
}


def _patch(imported: ModuleType) -> None:
    for name in PATCHES[imported.__name__]:
        importlib.import_module(f'.{name}', __name__).install()


def install() -> None:
    """Patch what is imported already, and the rest as it comes."""
    for name in PATCHES:
        register_post_import_hook(_patch, name)
