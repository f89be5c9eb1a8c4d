"""Loops over a row of cells, which the compiler turns into vector instructions."""

import numpy as np
from numba import njit

from nsica.aliases import Array

compiled = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


@compiled
def dot(first: Array, second: Array) -> float:
    total = 0.0
    for k in range(len(first)):
        total += first[k] * second[k]
    return total


@compiled
def add_scaled(target: Array, scale: float, values: Array) -> None:
    for k in range(len(target)):
        target[k] += scale * values[k]


@compiled
def smooth(values: Array, reach: int, out: Array) -> None:
    """The mean over the `reach` neighbours on either side, as far as there are any."""
    width = len(values)
    running = np.zeros(width + 2 * reach + 1)
    total = 0.0
    for k in range(width + reach):
        if k < width:
            total += values[k]
        running[k + reach + 1] = total
    ahead = running[2 * reach + 1 :]
    for k in range(width):
        out[k] = (ahead[k] - running[k]) / (1 + min(k, reach) + min(width - 1 - k, reach))
