"""CPU time of one synthetic image, beside decoding a JPEG of it, and the rate of all cores."""

import argparse
import os
import tempfile
import time

import cv2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--images', type=int, default=300, help='for each row, and each worker')
    parser.add_argument('--size', type=int, default=704)
    parser.add_argument('--fonts', nargs='+', help="default: the machine's")
    parser.add_argument(
        '--backgrounds', nargs='+', help='such as data/icdar2015/textdet_train.json'
    )
    parser.add_argument('--workers', type=int, default=os.cpu_count())


def run(args: argparse.Namespace) -> None:
    from polyoffset_mmocr.apis.synth import write_dataset
    from polyoffset_mmocr.datasets.synth.generator import KINDS, TextImageGenerator

    cv2.setNumThreads(0)
    print(f'{"kind":<12}{"render ms":>10}{"decode ms":>11}{"words":>8}{"ignored":>9}')
    for name, kinds in [*((kind, {kind: 1}) for kind in KINDS), ('default mix', None)]:
        generator = TextImageGenerator(args.size, args.fonts, args.backgrounds, kinds=kinds)
        for index in range(args.images // 10):
            generator.render(args.images + index)
        rendering = decoding = words = ignored = 0.0
        for index in range(args.images):
            start = time.process_time()
            image, instances = generator.render(index)
            rendering += time.process_time() - start
            encoded = cv2.imencode('.jpg', image)[1]
            start = time.process_time()
            cv2.imdecode(encoded, cv2.IMREAD_COLOR)
            decoding += time.process_time() - start
            words += len(instances)
            ignored += sum(instance['ignore'] for instance in instances)
        each = 1000 / args.images
        print(
            f'{name:<12}{rendering * each:>10.1f}{decoding * each:>11.1f}'
            f'{words / args.images:>8.0f}{ignored / words:>9.0%}'
        )
    with tempfile.TemporaryDirectory() as out:
        start, count = time.perf_counter(), args.images * args.workers
        write_dataset(generator, out, count, workers=args.workers)
        rate = count / (time.perf_counter() - start)
    print(f'{args.workers} worker(s) write {rate:.0f} images a second')
