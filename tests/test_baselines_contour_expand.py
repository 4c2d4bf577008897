from collections import deque

import cv2
import mmcv.ops
import numpy as np
import pytest
import torch

from polyoffset_mmocr.compat.contour_expand import contour_expand


def random_case(seed, height=40, width=56):
    """Nested masks of blobs that touch, and the labels of the innermost."""
    rng = np.random.default_rng(seed)
    field = cv2.GaussianBlur(rng.normal(size=(height, width)), (0, 0), rng.uniform(0.5, 3))
    levels = np.quantile(field, np.linspace(0.3, 0.9, rng.integers(1, 8)))
    masks = (field > levels[:, None, None]).astype(np.uint8)
    count, labels = cv2.connectedComponents(masks[-1], connectivity=4)
    return torch.from_numpy(masks), torch.from_numpy(labels), int(rng.integers(0, 8)), count


def grow_with_a_queue(masks, labels, min_area, count):
    labels = labels.numpy().copy()
    labels[np.bincount(labels.ravel())[labels] < min_area] = 0
    queue = deque(np.argwhere(labels).tolist() if len(masks) > 1 else [])
    free = {tuple(point) for point in np.argwhere((masks[0].numpy() > 0) & (labels == 0)).tolist()}
    while queue:
        y, x = queue.popleft()
        for point in [(y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)]:
            if point in free:
                free.remove(point)
                labels[point] = labels[y, x]
                queue.append(point)
    return labels


@pytest.mark.parametrize('seed', range(10))
def test_mmcv_grows_kernels_as_a_queue_would(seed):
    case = random_case(seed)
    before = case[1].clone()
    np.testing.assert_array_equal(mmcv.ops.contour_expand(*case), grow_with_a_queue(*case))
    assert torch.equal(case[1], before)


def test_the_substitute_equals_the_compiled_op():
    compiled = pytest.importorskip('mmcv._ext').contour_expand
    if compiled is contour_expand:
        pytest.skip('mmcv-lite has no compiled op')
    for seed in range(200):
        case = random_case(seed)
        np.testing.assert_array_equal(contour_expand(*case), compiled(*case))


def test_a_map_without_text_stays_empty():
    masks, labels = torch.zeros(7, 4, 5, dtype=torch.uint8), torch.zeros(4, 5, dtype=torch.int32)
    np.testing.assert_array_equal(contour_expand(masks, labels, 0, 1), np.zeros((4, 5)))
