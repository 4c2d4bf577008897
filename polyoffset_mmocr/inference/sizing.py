"""The size at which the network sees an image."""

import math
from dataclasses import asdict, dataclass

from ..errors import InputError


@dataclass(frozen=True)
class SizeRule:
    """Scale an image as far as all three limits allow."""

    short_side: float = 800
    long_side: float = 1600
    max_scale: float = 3

    def __post_init__(self) -> None:
        limits = (self.short_side, self.long_side, self.max_scale)
        if not 0 < min(limits) < math.inf:
            raise InputError(f'Size limits must be above 0, and one must be finite: got {limits}.')

    @classmethod
    def of(cls, size: 'int | dict | SizeRule | None') -> 'SizeRule':
        """Read a config's value: a long side, a dict of limits, or None for the default."""
        if isinstance(size, cls):
            return size
        if isinstance(size, int | float):
            return cls(math.inf, size, math.inf)
        return cls(**(size or {}))  # type: ignore[arg-type]

    def limits(self) -> dict[str, float]:
        """Return what ``of`` takes, in a form for JSON, which has no infinity."""
        return {name: min(limit, 1e9) for name, limit in asdict(self).items()}

    def scale(self, height: int, width: int) -> float:
        short, long = sorted((height, width))
        return min(self.short_side / short, self.long_side / long, self.max_scale)

    def apply(self, height: int, width: int) -> tuple[int, int]:
        scale = self.scale(height, width)
        return max(1, round(height * scale)), max(1, round(width * scale))


FULL_RESOLUTION = SizeRule(math.inf, math.inf, 1)
