"""A tiny labelled set, and the options that shrink a stock config to it."""

import json
from unittest import mock

import cv2
import numpy as np
import torch
from mmengine.structures import InstanceData

SIDE = 128


def write_signs(root, splits=('train', 'val', 'test')):
    """Write two images, each of two dark words on a light sign, and label them in each split."""
    root.mkdir(parents=True, exist_ok=True)
    records = []
    for number, words in enumerate([('SALE', 'EXIT'), ('OPEN', 'CAFE')]):
        image, instances = np.full((SIDE, SIDE, 3), 230, np.uint8), []
        for row, word in enumerate(words):
            ink = np.zeros((SIDE, SIDE), np.uint8)
            cv2.putText(ink, word, (22, 48 + 50 * row), cv2.FONT_HERSHEY_SIMPLEX, 1, 255, 2)
            image[ink > 127] = 20
            x, y, width, height = cv2.boundingRect(ink)
            x0, y0, x1, y1 = box = [x - 3, y - 3, x + width + 3, y + height + 3]
            polygon = [x0, y0, x1, y0, x1, y1, x0, y1]
            instances.append(dict(polygon=polygon, bbox=box, bbox_label=0, ignore=False, text=word))
        cv2.imwrite(str(root / f'{number}.png'), image)
        records.append(dict(img_path=f'{number}.png', height=SIDE, width=SIDE, instances=instances))
    for split in splits:
        (root / f'textdet_{split}.json').write_text(
            json.dumps(dict(metainfo={}, data_list=records))
        )
    return root


def score_with_right_answers(runner):
    """Run the test loop with the true words in place of what an untrained model finds."""
    detect = runner.model.test_step

    def answer(batch):
        samples = detect(batch)
        for sample in samples:
            polygons = sample.gt_instances.polygons
            sample.pred_instances = InstanceData(
                polygons=polygons, scores=torch.ones(len(polygons))
            )
        return samples

    with mock.patch.object(runner.model, 'test_step', answer):
        return runner.test()['icdar/hmean']
