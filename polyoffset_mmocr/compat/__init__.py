"""Makes stock OpenMMLab run on today's torch and NumPy. Nothing else patches another package."""

from . import config_text, cpu_distributed, mmcv_ext, numpy_names, safe_globals, spawned_workers

mmcv_ext.install()
numpy_names.install()
safe_globals.install()
cpu_distributed.install()
spawned_workers.install()
config_text.install()
