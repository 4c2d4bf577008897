"""Lets ``--launcher pytorch`` run on a machine with no accelerator, over gloo."""

import functools
from typing import Any


def _start_group(backend: str, init_backend: str = 'torch', **kwargs: Any) -> None:
    import torch

    torch.distributed.init_process_group('gloo', **kwargs)


def install() -> None:
    from mmengine.device import get_device
    from mmengine.dist import utils
    from mmengine.model import MMDistributedDataParallel, revert_sync_batchnorm

    if get_device() != 'cpu':
        return
    stock_init = MMDistributedDataParallel.__init__

    @functools.wraps(stock_init)
    def init(self: MMDistributedDataParallel, module: Any, *args: Any, **kwargs: Any) -> None:
        kwargs.pop('device_ids', None)
        stock_init(self, revert_sync_batchnorm(module), *args, **kwargs)

    utils._init_dist_pytorch = _start_group
    MMDistributedDataParallel.__init__ = init
