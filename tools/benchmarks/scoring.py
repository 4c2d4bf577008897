"""Time scoring beside MMOCR's HmeanIOUMetric, on ICDAR2015 and on a dense page.

The detections are a competition zip if one is given, and otherwise the labels, jittered. The peer
gets a single threshold, which is its fastest setting, while ours also sweeps 101.
"""

import argparse
import time
from typing import Any

import numpy as np
import torch

from polyoffset_mmocr.apis.evaluate import evaluate
from polyoffset_mmocr.datasets.formats import read_labels
from polyoffset_mmocr.evaluation import Sample
from polyoffset_mmocr.evaluation.metrics import TextDetMetric
from polyoffset_mmocr.evaluation.protocols import PROTOCOLS
from polyoffset_mmocr.evaluation.truth import true_words


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--gt', default='data/icdar2015/textdet_test.json')
    parser.add_argument('--pred', help='a folder or zip of results')
    parser.add_argument('--words', type=int, default=2000, help='on the dense page')
    parser.add_argument('--repeats', type=int, default=5, help='the peer reads the page only once')


def jittered(truth: list[Any], ignored: list[bool], rng: np.random.Generator) -> Sample:
    found = [
        np.add(polygon, rng.normal(0, 2, len(polygon)))
        for polygon, skip in zip(truth, ignored, strict=True)
        if rng.random() < (0.2 if skip else 0.9)
    ]
    return Sample(truth, ignored, found, np.ones(len(found)))


def page(words: int, rng: np.random.Generator) -> Sample:
    box = np.array([0, 0, 60, 0, 60, 20, 0, 20])
    truth = [box + [64 * (index % 30), 23 * (index // 30)] * 4 for index in range(words)]
    return jittered(truth, [False] * words, rng)


def timed(metric: Any, samples: list[Sample], repeats: int) -> tuple[float, float]:
    """Return the least seconds from data samples to scores, and F."""
    data_samples = [
        {
            'gt_instances': {
                'polygons': [np.float32(polygon) for polygon in truth],
                'ignored': torch.tensor(ignored, dtype=torch.bool),
            },
            'pred_instances': {
                'polygons': [np.float32(polygon).ravel() for polygon in found],
                'scores': torch.tensor(scores),
            },
        }
        for truth, ignored, found, scores in samples
    ]
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        for data_sample in data_samples:
            metric.process(None, [data_sample])
        scores = metric.evaluate(len(samples))
        seconds.append(time.perf_counter() - start)
    return min(seconds), scores['icdar/hmean']


def run(args: argparse.Namespace) -> None:
    from mmengine.logging import MMLogger
    from mmocr.evaluation import HmeanIOUMetric

    MMLogger.get_instance('scoring', log_level='ERROR')
    rng = np.random.default_rng(0)
    if args.pred:
        scenes = evaluate(args.gt, args.pred).scorer.samples
    else:
        records = [record for split in read_labels(args.gt).values() for record in split]
        scenes = [jittered(*true_words(record, PROTOCOLS['icdar2015']), rng) for record in records]
    print(f'{"":24}{"ours (s)":>10}{"peer (s)":>10}{"ratio":>8}{"our F":>10}{"peer F":>10}')
    for name, samples, peer_repeats in [
        (f'{len(scenes)} images', scenes, args.repeats),
        (f'page of {args.words} words', [page(args.words, rng)], 1),
    ]:
        ours, our_f = timed(TextDetMetric(score_thr=0.5, search=True), samples, args.repeats)
        metric = HmeanIOUMetric(pred_score_thrs={'start': 0.5, 'stop': 0.6, 'step': 1})
        peer, peer_f = timed(metric, samples, peer_repeats)
        print(f'{name:24}{ours:10.3f}{peer:10.3f}{peer / ours:8.1f}{our_f:10.6f}{peer_f:10.6f}')
