"""Which sensors the filter works on, and at which one the outputs are heard."""

import numpy as np

from nsica.aliases import Array

DEAD = 1e-4
FAINT = 0.1
"""Shares of the largest gain over the sensors."""


def first_hearing(gains: Array, least: float = FAINT) -> Array:
    """The first sensor, along the last axis, whose gain reaches this share of the largest."""
    return np.argmax(abs(gains) >= least * abs(gains).max(axis=-1, keepdims=True), axis=-1)


def listening_points(gains: Array, before: Array, afresh: Array) -> Array:
    """(M,) the sensor at which each source of (M, K) `gains` is given out.

    It is the first, unless that would lose a source which it hardly hears, such as one panned hard
    to the right. A change would be a step in level, so a source stays while it can be heard.
    """
    sizes = abs(gains)
    lost = sizes[np.arange(len(sizes)), before] < FAINT / 3 * sizes.max(axis=1)
    return np.where(afresh | lost, first_hearing(gains), before)


def most_distinct(samples: Array, count: int) -> Array:
    """(count,) sensors in order: the first live one, and those that the rest predict worst."""
    covariance = samples.T @ samples
    chosen = [int(first_hearing(np.sqrt(covariance.diagonal()), DEAD))]
    while len(chosen) < count:
        last = covariance[chosen[-1]]
        if last[chosen[-1]] > 0:
            covariance = covariance - np.outer(last, last / last[chosen[-1]])
        unexplained = covariance.diagonal().copy()
        unexplained[chosen] = -np.inf
        chosen.append(int(unexplained.argmax()))
    return np.sort(chosen)
