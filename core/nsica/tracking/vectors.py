"""Loops over a row of cells, which the compiler turns into vector instructions."""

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
    for k in range(width):
        out[k] = values[k]
    for shift in range(1, min(reach + 1, width)):
        add_scaled(out[shift:], 1.0, values[: width - shift])
        add_scaled(out[: width - shift], 1.0, values[shift:])
    for k in range(width):
        out[k] /= 1 + min(k, reach) + min(width - 1 - k, reach)
