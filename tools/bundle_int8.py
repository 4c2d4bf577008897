"""Write the int8 graphs in which the bundled models run on a CPU.

Run it after changing a bundled model's weights, rescorer or config. It calibrates on scenes from
the model's training data, and on rendered pages and screenshots.
"""

import argparse
from pathlib import Path

from polyoffset_mmocr.apis.export.graph import with_settings
from polyoffset_mmocr.apis.export.int8 import quantise
from polyoffset_mmocr.datasets.formats import read_labels
from polyoffset_mmocr.datasets.synth.generator import TextImageGenerator
from polyoffset_mmocr.files.atomic import write_whole
from polyoffset_mmocr.inference.onnx_network import onnx_settings
from polyoffset_mmocr.paths import BUNDLED, int8_graph
from polyoffset_mmocr.runtime.loading import load_detector

SCENES = {'default': ['icdar2015', 'totaltext'], 'small': ['icdar2015']}
IMAGES_OF_EACH = 16


def calibration_images(name: str, data: Path) -> list:
    images = []
    for scenes in SCENES[name]:
        records = read_labels(data / scenes / 'textdet_train.json')['train']
        images += [x['img_path'] for x in records[:: len(records) // IMAGES_OF_EACH]]
    for kinds in (dict(scene=1), dict(document=2, screenshot=1)):
        generator = TextImageGenerator(kinds=kinds)
        images += [generator.render(index)[0] for index in range(IMAGES_OF_EACH)]
    return images


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--data', type=Path, default=Path('data'))
    parser.add_argument('--models', nargs='+', choices=BUNDLED, default=list(BUNDLED))
    args = parser.parse_args()
    for name in args.models:
        detector = load_detector(name, device='cpu').without_int8()
        graph = quantise(detector, {}, calibration_images(name, args.data), takes_bytes=True)
        std = detector.data_preprocessor.std.flatten().tolist()
        settings = onnx_settings(detector.parts_for_detection(), std)
        if 'rescorer' in (decoder := settings['head']['postprocessor']):
            decoder['rescorer'] = name  # its file is bundled too
        write_whole(int8_graph(name), with_settings(graph, settings))
        print(f'{int8_graph(name)}: {int8_graph(name).stat().st_size / 1e6:.1f} MB')


if __name__ == '__main__':
    main()
