"""Parzen densities by binning, so that a sum over all pairs of samples costs one pass."""

import math

import numpy as np
from numba import njit

from nsica.aliases import Array

REACH = 7.0
"""The grid covers this many standard deviations each way. Samples beyond count at its edge."""
LEAST_DENSITY = 1e-12


def rule_of_thumb(samples: int) -> float:
    """Silverman's window width for data of unit variance."""
    return 1.06 * samples**-0.2


class Grid:
    """Evenly spaced nodes, one window width apart or closer, for signals of about unit variance.

    A sample is shared between its nearest nodes, which gives `shares` that sum to 1. Then
    `window @ shares` is the Parzen density at the nodes, and `shares` weights a sum over samples.
    """

    def __init__(self, width: float, reach: float = REACH, nodes_per_width: int = 1) -> None:
        self.nodes = np.linspace(-reach, reach, 2 * math.ceil(nodes_per_width * reach / width) + 1)
        self.spacing = self.nodes[1] - self.nodes[0]
        window = np.exp(-0.5 * ((self.nodes[:, None] - self.nodes) / width) ** 2)
        window[window < LEAST_DENSITY] = 0  # denormal products are slow
        self.window = window / (width * math.sqrt(2 * math.pi))

    def shares(self, signal: Array) -> Array:
        """(G,) for a (T,) signal."""
        return _shares(signal, self.nodes)

    def joint_shares(self, first: Array, second: Array) -> Array:
        """(G, G) for two (T,) signals."""
        return _joint_shares(first, second, self.nodes)

    def pull_back(self, by_share: Array, signal: Array) -> Array:
        """Turn a (G,) derivative by `shares` into the (T,) derivative by the samples."""
        return _pull_back(by_share, signal, self.nodes)

    def joint_pull_back(self, by_share: Array, first: Array, second: Array) -> Array:
        """Turn a (G, G) derivative by `joint_shares` into the (2, T) one by the samples."""
        return _joint_pull_back(by_share, first, second, self.nodes)


@njit(cache=True, nogil=True, inline="always")
def _locate(value: float, reach: float, size: int) -> tuple[int, float, float]:
    """The node below a value, the share of the node above, and how fast that share grows."""
    per_unit = (size - 1) / (2 * reach)
    place = (min(max(value, -reach), reach) + reach) * per_unit
    below = min(int(place), size - 2)
    return below, place - below, per_unit if abs(value) < reach else 0.0


@njit(cache=True, nogil=True)
def _shares(signal: Array, nodes: Array) -> Array:
    reach, size, each = nodes[-1], len(nodes), 1 / len(signal)
    shares = np.zeros(size)
    for value in signal:
        i, up, _ = _locate(value, reach, size)
        shares[i] += each * (1 - up)
        shares[i + 1] += each * up
    return shares


@njit(cache=True, nogil=True)
def _joint_shares(first: Array, second: Array, nodes: Array) -> Array:
    reach, size, each = nodes[-1], len(nodes), 1 / len(first)
    shares = np.zeros((size, size))
    for t in range(len(first)):
        i, u, _ = _locate(first[t], reach, size)
        j, v, _ = _locate(second[t], reach, size)
        shares[i, j] += each * (1 - u) * (1 - v)
        shares[i, j + 1] += each * (1 - u) * v
        shares[i + 1, j] += each * u * (1 - v)
        shares[i + 1, j + 1] += each * u * v
    return shares


@njit(cache=True, nogil=True)
def _pull_back(by_share: Array, signal: Array, nodes: Array) -> Array:
    reach, size, each = nodes[-1], len(nodes), 1 / len(signal)
    slopes = np.empty(len(signal))
    for t in range(len(signal)):
        i, _, rate = _locate(signal[t], reach, size)
        slopes[t] = each * rate * (by_share[i + 1] - by_share[i])
    return slopes


@njit(cache=True, nogil=True)
def _joint_pull_back(by_share: Array, first: Array, second: Array, nodes: Array) -> Array:
    reach, size, each = nodes[-1], len(nodes), 1 / len(first)
    slopes = np.empty((2, len(first)))
    for t in range(len(first)):
        i, u, first_rate = _locate(first[t], reach, size)
        j, v, second_rate = _locate(second[t], reach, size)
        along_first = by_share[i + 1, j] - by_share[i, j]
        along_second = by_share[i, j + 1] - by_share[i, j]
        twist = by_share[i + 1, j + 1] - by_share[i, j + 1] - along_first
        slopes[0, t] = each * first_rate * (along_first + v * twist)
        slopes[1, t] = each * second_rate * (along_second + u * twist)
    return slopes
