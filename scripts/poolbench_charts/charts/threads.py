"""The axis of worker threads, on which pools stand side by side at each size."""

import math
from collections.abc import Sequence

from .model import Axis

# With one thread count, the pools spread over the whole axis. It spans so little (in natural
# logarithms) that no other count, such as that of the cores, falls among them.
_LONE_SPAN = 1e-4


def thread_axis(sizes: Sequence[int]) -> Axis:
    first, last = (sizes[0], sizes[-1]) if sizes else (1, 1)
    margin = (last / first) ** 0.15 if last > first else math.exp(0.65 * _LONE_SPAN)
    return Axis("Worker threads" if sizes else "Baselines have no thread count",
                limits=(first / margin, last * margin), log=True,
                ticks=[(size, str(size)) for size in sizes])


def nudges(pools: Sequence[str], sizes: Sequence[int], share: float) -> dict[str, float]:
    """Factors that move pools sideways, so that equal values do not hide each other.

    Neighbours are at most `share` of the axis apart.
    """
    if len(sizes) > 1:
        nearest = min(math.log(b / a) for a, b in zip(sizes, sizes[1:]))
        step = min(0.3 * nearest / len(pools), share * math.log(sizes[-1] / sizes[0]))
    else:
        step = _LONE_SPAN / max(len(pools), 5)
    return {pool: math.exp((i - (len(pools) - 1) / 2) * step) for i, pool in enumerate(pools)}
