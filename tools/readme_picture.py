"""Draw the bundled model's detections on synthetic images, for the README."""

import argparse
from pathlib import Path

import cv2
import numpy as np

from polyoffset_mmocr import Predictor
from polyoffset_mmocr.apis.detect.outputs import draw_outlines
from polyoffset_mmocr.apis.synth import FIRST_INDEX
from polyoffset_mmocr.datasets.synth.generator import TextImageGenerator

SIDE = 640
# The kind, scripts and number of each panel. The numbers were chosen for their varied layouts.
PANELS = [('scene', None, 4), ('scene', None, 16), ('document', 'latin', 4)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--fonts', default='data/fonts', help='as tools/collect_fonts.py writes it')
    parser.add_argument('--model', help='a bundled model or a config')
    parser.add_argument('--weights')
    parser.add_argument('--out', type=Path, default=Path('docs/detections.jpg'))
    args = parser.parse_args()

    predictor, pictures = Predictor(args.model, weights=args.weights), []
    for kind, scripts, number in PANELS:
        generator = TextImageGenerator(SIDE, args.fonts, scripts=scripts, kinds={kind: 1})
        image, _ = generator.render(FIRST_INDEX['test'] + number)
        outlines = [polygon.reshape(-1, 2) for polygon in predictor(image).polygons]
        pictures.append(draw_outlines(image, outlines))
    args.out.write_bytes(
        cv2.imencode('.jpg', np.hstack(pictures), [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
    )


if __name__ == '__main__':
    main()
