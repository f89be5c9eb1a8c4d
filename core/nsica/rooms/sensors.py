"""Which sensors the filter works on, and at which one the outputs are heard."""

import numpy as np

from nsica.aliases import Array

DEAD = 1e-8
"""A sensor with less than this share of the loudest one's power hears nothing."""


def first_alive(levels: Array) -> int:
    """The first sensor that is not dead, given each one's power."""
    return int(np.argmax(levels >= DEAD * levels.max()))


def most_distinct(samples: Array, count: int) -> Array:
    """(count,) sensors in order: the first live one, and those that the rest predict worst."""
    covariance = samples.T @ samples
    chosen = [first_alive(covariance.diagonal())]
    while len(chosen) < count:
        last = covariance[chosen[-1]]
        if last[chosen[-1]] > 0:
            covariance = covariance - np.outer(last, last / last[chosen[-1]])
        unexplained = covariance.diagonal().copy()
        unexplained[chosen] = -np.inf
        chosen.append(int(unexplained.argmax()))
    return np.sort(chosen)
