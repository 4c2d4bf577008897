"""What the device at hand does fast."""

import contextlib
import ctypes
import functools
import importlib.util
import platform
import shutil
import sys
from collections.abc import Callable

import numpy as np
import torch
from mmengine.dist import is_distributed

from ..machine import usable_cores


@functools.cache
def has_bf16(device: torch.device) -> bool:
    """Tell whether the device has bf16 instructions. Emulated bf16 is slower than fp32."""
    if device.type == 'cuda':
        return torch.cuda.get_device_capability(device)[0] >= 8
    return device.type == 'cpu' and (
        torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    )


@functools.cache
def default_device() -> str:
    """Return ``cuda`` if there is a GPU that this torch has kernels for, and otherwise ``cpu``."""
    if not torch.cuda.is_available():
        return 'cpu'
    try:
        torch.ones(1, device='cuda').sum().item()
    except RuntimeError as error:
        cause = str(error).partition('\n')[0]
        print(f'polyoffset: using the CPU, since the GPU cannot be used: {cause}', file=sys.stderr)
        return 'cpu'
    return 'cuda'


def training_dtype(device: torch.device) -> torch.dtype:
    """Return the fastest precision. GPUs from before bf16, such as the T4, have fast fp16."""
    if has_bf16(device):
        return torch.bfloat16
    has_fp16 = device.type == 'cuda' and torch.cuda.get_device_capability(device)[0] == 7
    return torch.float16 if has_fp16 else torch.float32


def no_autocast(device: torch.device) -> contextlib.AbstractContextManager:
    """Switch autocast off. Not every other kind of device can be asked even that."""
    is_known = device.type in ('cpu', 'cuda')
    return torch.autocast(device.type, enabled=False) if is_known else contextlib.nullcontext()


def inference_dtype(device: torch.device) -> torch.dtype:
    if device.type == 'cuda':
        return torch.float16
    return torch.bfloat16 if has_bf16(device) else torch.float32


@functools.cache
def compiled(
    function: Callable, device: torch.device, dynamic: bool = False, graphs: bool = False
) -> Callable:
    """Compile a training function where that pays and can work: a GPU, Triton and a C compiler.

    With ``graphs``, one process on its own also replays it as CUDA graphs: launching the kernels
    one by one takes longer than running them. Its results then hold until the next step.
    """
    tools = importlib.util.find_spec('triton') and (shutil.which('gcc') or shutil.which('clang'))
    if device.type == 'cuda' and tools and has_bf16(device):
        mode = 'reduce-overhead' if graphs and not is_distributed() else None
        return torch.compile(function, dynamic=dynamic, mode=mode)
    return function


def upload(array: np.ndarray, device: torch.device) -> torch.Tensor:
    """Copy an array to the device without waiting for the work that is queued there."""
    tensor = torch.from_numpy(np.ascontiguousarray(array))
    if device.type == 'cuda':
        tensor = torch.empty_like(tensor, pin_memory=True)
        # torch's own copy wakes every core, and then waits for those that the workers hold.
        np.copyto(tensor.numpy(), array)
    return tensor.to(device, non_blocking=True)


@functools.cache
def tune_for_cpu() -> None:
    """Keep torch's threads within a container's quota, and have glibc reuse large freed blocks.

    By default glibc maps every large activation afresh, and a CPU then spends a sixth of each pass
    on page faults. It now keeps up to 1 GiB of them, for the whole process.
    """
    if torch.get_num_threads() > usable_cores():
        torch.set_num_threads(usable_cores())
    if platform.libc_ver()[0] == 'glibc':
        trim_threshold, mmap_max = -1, -4  # from malloc.h
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 2**30)
        mallopt(mmap_max, 0)
