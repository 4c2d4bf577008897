"""Text instance inference, section 3.4.

Shapes: one image's maps are (channels, height, width) at stride 2, and its masks are
(levels, height, width). Components are found on those. Only the ones that are kept are enlarged
to the input's resolution and traced.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from mmengine.structures import InstanceData
from mmocr.models.textdet.postprocessors import BaseTextDetPostProcessor
from mmocr.registry import MODELS
from mmocr.structures import TextDetDataSample
from scipy.special import expit
from torch import Tensor

from ..geometry.components import Components, outline
from ..geometry.levels import merge_levels
from ..geometry.restore import restore_polygon, restore_quad
from ..geometry.suppress import suppress_by_score
from .layout import ALPHAS, STRIDE, MapLayout, offset_distance
from .rescorer import Rescorer

Detections = tuple[list[np.ndarray], np.ndarray]


class Pending(NamedTuple):
    """One image's maps on their way to the host."""

    maps: np.ndarray
    masks: np.ndarray
    scale: np.ndarray  # input pixels to an original pixel, along x and y
    copied: Any  # a CUDA event, or None


def border_augmentation(text: Any, border: Any) -> Any:
    """Equation 6 on logits: the result is above 0 where there is text and no border."""
    if border is None:
        return text
    return (torch if isinstance(text, Tensor) else np).minimum(text, -border)


def polygon_scores(components: Components, text_logits: np.ndarray) -> np.ndarray:
    """Equation 7: the mean text probability over each component."""
    return components.mean(expit(text_logits))


def component_offset(components: Components, offsets: np.ndarray, index: int) -> float:
    """Equation 8: the median offset over a component."""
    return components.median(offsets, index)


@MODELS.register_module()
class PolyOffsetPostprocessor(BaseTextDetPostProcessor):
    """Turns maps into scored polygons in the original image's coordinates.

    Args:
        text_repr_type: ``'poly'`` or ``'quad'``.
        score_thr: The lowest score kept.
        border_augmentation: Whether border pixels are taken out of the text masks.
        suppression: ``'level'`` takes words from the shallowest level, and lets the deepest split
            them. ``'score'`` is the paper's polygon non-maximum suppression.
        nms_iou: The overlap above which ``'score'`` drops the worse of two polygons.
        use_alphas: Decode only these levels.
        corners: Whether polygons get square ends, which a thin kernel loses.
        min_area: The smallest kernel kept, in input pixels.
        rescorer: What ``Rescorer`` takes. It changes the scores, and so the best ``score_thr``.
        alphas, border, log_offset: See ``MapLayout``. The head sets them.
    """

    def __init__(
        self,
        text_repr_type: str = 'poly',
        score_thr: float = 0.7,
        border_augmentation: bool = True,
        suppression: str = 'level',
        nms_iou: float = 0.3,
        use_alphas: Sequence[float] | None = None,
        corners: bool = True,
        min_area: float = 8,
        alphas: Sequence[float] = ALPHAS,
        border: bool = True,
        log_offset: bool = True,
        rescorer: str | dict | None = None,
    ) -> None:
        if text_repr_type not in ('poly', 'quad'):
            raise ValueError(f"text_repr_type must be 'poly' or 'quad', got {text_repr_type!r}")
        if suppression not in ('level', 'score'):
            raise ValueError(f"suppression must be 'level' or 'score', got {suppression!r}")
        if not set(use_alphas or ()) <= set(alphas):
            raise ValueError(f'use_alphas must be among {alphas}, got {use_alphas}')
        if rescorer is not None and (tuple(alphas), border, log_offset) != (ALPHAS, True, True):
            raise ValueError('A rescorer needs the default alphas, border and log_offset')
        super().__init__(text_repr_type)
        self.rescorer = None if rescorer is None else Rescorer(rescorer)
        self.layout = MapLayout(alphas, border, log_offset)
        self.score_thr, self.border_augmentation = score_thr, border_augmentation
        self.suppression, self.nms_iou = suppression, nms_iou
        self.use_alphas, self.corners, self.min_area = use_alphas or alphas, corners, min_area

    def get_text_instances(
        self, pred_results: Tensor, data_sample: TextDetDataSample, **kwargs: Any
    ) -> TextDetDataSample:
        return self.attach(data_sample, self.collect(self.launch_for(pred_results, data_sample)))

    @staticmethod
    def attach(sample: TextDetDataSample, detections: Detections) -> TextDetDataSample:
        polygons, scores = detections
        sample.pred_instances = InstanceData(polygons=polygons, scores=torch.from_numpy(scores))
        return sample

    def launch_for(self, maps: Tensor, sample: TextDetDataSample) -> Pending:
        shape = sample.get('img_shape', (maps.shape[1] * STRIDE, maps.shape[2] * STRIDE))
        # `scale_factor` says that a pipeline has resized the pixels; ours are left as they came.
        return self.launch(maps, shape, sample.get('resized_by') or sample.get('scale_factor'))

    def launch(
        self, maps: Tensor, shape: Sequence[int], scale: Sequence[float] | None = None
    ) -> Pending:
        """Threshold (channels, height, width) maps on their device, and start the copy back.

        ``shape`` is the height and width of the network's input without its padding, and
        ``scale`` how much the image was enlarged along x and y to make it.
        """
        maps = maps.detach()
        maps = maps.float() if maps.dtype == torch.bfloat16 else maps  # NumPy has no bf16
        masks = self._margin(*self.layout.split(maps, axis=0)[:2]) > 0
        copied = None
        if maps.is_cuda:
            stream = torch.cuda.current_stream(maps.device)
            maps, masks = maps.to('cpu', non_blocking=True), masks.to('cpu', non_blocking=True)
            copied = stream.record_event()
        height, width = math.ceil(shape[0] / STRIDE), math.ceil(shape[1] / STRIDE)
        return Pending(
            maps.cpu().numpy()[:, :height, :width],
            masks.cpu().numpy()[:, :height, :width],
            np.array((1, 1) if scale is None else scale[:2], np.float32),
            copied,
        )

    def collect(self, pending: Pending) -> Detections:
        """Wait for the maps and decode them: flat float32 polygons, and their scores."""
        if pending.copied is not None:
            pending.copied.synchronize()
        maps, levels = pending.maps, np.array(self._levels())
        components = Components(pending.masks[levels])
        if not len(components):
            return [], np.zeros(0, np.float32)
        text, _, offset = self.layout.split(maps, axis=0)
        pixels = levels[components.pixel_level], components.y, components.x
        scores = polygon_scores(components, text[pixels].astype(np.float32))
        usable = components.area * STRIDE**2 >= self.min_area
        if self.suppression == 'level' and len(levels) > 1:
            usable &= merge_levels(components, scores, shallow=0, deep=1)
            # Deeper maps are less sure everywhere, so one map scores all the words.
            shallow = text[levels[0]][components.y, components.x]
            scores = polygon_scores(components, shallow.astype(np.float32))
        least = self.rescorer.least_score(self.score_thr) if self.rescorer else self.score_thr
        chosen = np.flatnonzero(usable & (scores >= least))

        offsets = offset[pixels].astype(np.float32)
        polygons, kept = [], []
        for index, box in zip(chosen.tolist(), components.boxes()[chosen].tolist(), strict=True):
            level = int(levels[components.level[index]])
            polygon = self._restore(maps, components, index, level, box, offsets)
            if polygon is not None:
                # A contour runs through pixel centres, which are at whole numbers plus a half.
                polygons.append(polygon + 0.5)
                kept.append(index)
        scores = scores[kept].astype(np.float32)
        if self.rescorer and polygons:
            scores = self.rescorer(maps, polygons, scores)
            good = np.flatnonzero(scores >= self.score_thr)
            polygons, scores = [polygons[i] for i in good], scores[good]
        if self.suppression == 'score':
            best = suppress_by_score(polygons, scores, self.nms_iou)
            polygons, scores = [polygons[i] for i in best], scores[best]
        return [(polygon / pending.scale).ravel() for polygon in polygons], scores

    def _levels(self) -> list[int]:
        """Return the levels that are decoded: for the merge, the shallowest and the deepest."""
        alphas = list(self.use_alphas)
        inward = sorted(alpha for alpha in alphas if alpha < 1)
        if self.suppression == 'level':
            alphas = sorted({inward[0], inward[-1]}) if inward else alphas[:1]
        return [self.layout.alphas.index(alpha) for alpha in alphas]

    def _margin(self, text: Any, border: Any) -> Any:
        return border_augmentation(text, border if self.border_augmentation else None)

    def _restore(
        self,
        maps: np.ndarray,
        components: Components,
        index: int,
        level: int,
        box: list[int],
        offsets: np.ndarray,
    ) -> np.ndarray | None:
        left, top = max(box[0] - 1, 0), max(box[1] - 1, 0)
        right, bottom = min(box[2] + 1, maps.shape[2]), min(box[3] + 1, maps.shape[1])
        patch = maps[level : -self.layout.levels : self.layout.levels, top:bottom, left:right]
        patch = patch.astype(np.float32)
        margin = self._margin(patch[0], patch[1] if self.layout.border else None)
        if np.count_nonzero(margin > 0) > components.area[index]:
            margin[components.others(index, [left, top, right, bottom])] = -1
        contour = outline(margin, STRIDE, (left * STRIDE, top * STRIDE))
        if contour is None:
            return None

        distance = component_offset(components, offsets, index)
        if self.layout.log_offset:
            distance = offset_distance(self.layout.alphas[level], math.exp(min(distance, 20)))
        if not math.isfinite(distance):
            return None
        distance = min(max(distance, 0), STRIDE * max(maps.shape[1:]))
        # The kernel's edge is half a pixel outside its contour.
        distance = 0.5 - self.layout.directions[level] * distance
        if self.text_repr_type == 'quad':
            return restore_quad(contour, distance)
        return restore_polygon(contour, distance, corners=self.corners)
