"""Makes stock OpenMMLab run on today's torch and NumPy. Nothing else patches another package."""

from . import mmcv_ext, numpy_names, safe_globals

mmcv_ext.install()
numpy_names.install()
safe_globals.install()
