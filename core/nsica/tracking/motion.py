"""Takes the columns' motion out of short-time windows. Left in, it would act as noise."""

from dataclasses import replace

import numpy as np

from nsica.aliases import Array
from nsica.tracking.model import Blocks
from nsica.tracking.vectors import add_scaled, compiled


def steadied(blocks: Blocks, velocities: Array, sources: Array) -> Blocks:
    """The blocks as if the columns stood still within each: x - t A' s(t).

    `velocities` is (B, M, N), and `sources` holds (B, R, M, K) cells.
    """
    if blocks.ramp is None:
        return blocks
    cells = blocks.cells.copy()
    _subtract_motion(cells, blocks.ramp, np.ascontiguousarray(velocities), sources)
    return replace(blocks, cells=cells)


@compiled
def _subtract_motion(cells: Array, ramp: Array, velocities: Array, sources: Array) -> None:
    count, _, outputs, width = sources.shape
    timed = np.empty(width)
    for b in range(count):
        for m in range(outputs):
            for r in range(2):
                other, sign = sources[b, 1 - r, m], 1 - 2 * r
                for k in range(width):
                    timed[k] = 0.0
                for j in range(1, len(ramp) + 1):
                    add_scaled(timed[j:], sign * ramp[j - 1], other[: width - j])
                    add_scaled(timed[: width - j], -sign * ramp[j - 1], other[j:])
                for n in range(cells.shape[2]):
                    add_scaled(cells[b, r, n], -velocities[b, m, n], timed)
