"""Write a model as ONNX, or a checkpoint as small safetensors weights for sharing.

The file keeps the size, shape and threshold given here as its defaults.
"""

import argparse

from .detect import add_model_arguments, model_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        '--out', required=True, metavar='FILE', help='NAME.onnx or NAME.safetensors'
    )
    parser.add_argument(
        '--int8',
        nargs='+',
        default=[],
        metavar='INPUT',
        help='quantise an ONNX file for CPUs, on these typical images: files, folders or globs',
    )
    add_model_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ..apis.export import export

    path = export(args.out, args.int8, **model_options(args))
    print(f'{path} ({path.stat().st_size / 1e6:.1f} MB)')
