"""Average two sets of weights of one model, where the second was fine-tuned from the first.

A blend keeps most of what fine-tuning taught, and forgets less of what the first set knew.
"""

import argparse
from pathlib import Path

from polyoffset_mmocr.runtime.weights import blend, read_weights, to_safetensors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('first')
    parser.add_argument('second')
    parser.add_argument('--share', type=float, default=0.4, help="the second's (default: 0.4)")
    parser.add_argument('--out', type=Path, required=True, help='a new .safetensors file')
    args = parser.parse_args()
    if args.out.exists():
        parser.error(f'{args.out} exists')
    first, second = read_weights(args.first), read_weights(args.second)
    args.out.write_bytes(to_safetensors(blend(first, second, args.share)))


if __name__ == '__main__':
    main()
