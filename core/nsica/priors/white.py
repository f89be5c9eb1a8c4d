"""Sources with flat, steady spectra, which only the shape of their samples tells apart.

A cell is a sample. A source with heavy tails is a Student-t: a Gaussian whose variance follows the
sample. One with light tails is a pair of Gaussians at -a and a: its mean follows the sample.
"""

import numpy as np

from nsica.aliases import Array
from nsica.tracking.model import Blocks, CellPosterior, CellPrior

FREEDOM = 3.0  # of the Student-t
WITHIN = 0.15  # the share of a pair's variance that lies within each Gaussian


def sample_blocks(samples: Array, length: int, width: int) -> Blocks:
    """Cut the first `length` of (T, N) samples, rounded up, into blocks of `width`."""
    count = -(-length // width)
    cells = samples[: count * width].reshape(count, 1, width, -1).mT.copy()
    times = np.minimum((np.arange(count) + 0.5) * width, length - 1) / length
    return Blocks(cells, times, (width / length) ** 2 / 12)


def refit_white(sources: CellPosterior) -> CellPrior:
    """One step of EM on each sample's hidden variance or side."""
    samples = sources.means[:, 0]
    squares = samples**2 + (1 - sources.shares) * sources.prior.variances
    power = squares.mean(axis=(0, 2), keepdims=True)
    is_light = (samples**4).mean(axis=(0, 2), keepdims=True) < 3 * power**2

    scale = power / 2
    heavy = (FREEDOM * scale + squares) / (FREEDOM + 1)
    heavy_density = FREEDOM / 2 * (np.log(scale / heavy) - scale / heavy + 1)

    within, centre = WITHIN * power, np.sqrt((1 - WITHIN) * power)
    odds = centre * samples / within
    side = np.tanh(odds)
    entropy = np.logaddexp(odds, -odds) - odds * side
    light_density = entropy - np.log(2) - centre**2 * (1 - side**2) / (2 * within)
    return CellPrior(
        np.where(is_light, within, heavy),
        (is_light * centre * side)[:, None],
        float(np.where(is_light, light_density, heavy_density).sum()),
    )
