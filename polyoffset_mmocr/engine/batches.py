"""The batch that grows during pretraining, section 4.2."""

import bisect
from collections.abc import Iterator, Sequence

from mmocr.registry import DATA_SAMPLERS
from torch.utils.data import BatchSampler

from ..datasets.crops import CropKey, CropSampler


@DATA_SAMPLERS.register_module()
class GrowingBatchSampler(BatchSampler):
    """Batches of one crop, and of one more after each milestone, up to ``batch_size``.

    A batch's size depends only on its first crop's number, so a resumed run has the same batches.

    Args:
        milestones: Numbers of crops seen by this rank. From the last on, batches are full.
    """

    def __init__(self, sampler: CropSampler, batch_size: int, milestones: Sequence[int]) -> None:
        if not isinstance(sampler, CropSampler):
            raise TypeError("GrowingBatchSampler needs sampler=dict(type='CropSampler')")
        super().__init__(sampler, batch_size, drop_last=False)
        self.milestones = sorted(milestones)

    def __iter__(self) -> Iterator[list[CropKey]]:
        keys = iter(self.sampler)
        for first in keys:
            passed = bisect.bisect_right(self.milestones, first.number)
            size = passed + 1 if passed < len(self.milestones) else self.batch_size
            yield [first, *(next(keys) for _ in range(min(size, self.batch_size) - 1))]
