"""The prior on the sensors' noise.

With as many sources as sensors the bound can hardly tell noise from a source's quiet cells, and
its updates creep. So the level that is handed on is held near one that is measured directly.
"""

import numpy as np

from nsica.aliases import Array
from nsica.priors.gamma import Gamma

PATCH = 32
EMPTY = 1e-9  # an axis this far below the strongest is a dead or copied channel
FLOOR = 1e-7  # of the cells' power
WIDEST_RATIO = 100.0  # between sensors, so that an exact copy cannot pass for a perfect sensor


def measure_noise(cells: Array, sparse: bool) -> float | None:
    """The variance in quiet patches along the weakest axis. None for digital silence."""
    powers, axes = np.linalg.eigh(cells @ cells.T / cells.shape[1])
    if powers[-1] < 1e-30:
        return None
    weakest = axes[:, np.argmax(powers > EMPTY * powers[-1])] @ cells
    patches = weakest[: len(weakest) // PATCH * PATCH].reshape(-1, PATCH)
    levels = np.sort(np.einsum("pt,pt->p", patches, patches)) / PATCH
    levels = levels[levels > EMPTY**2 * levels[-1]]
    # The lower quartile of a chi-squared variable of 32 degrees is 0.82 of its mean.
    quiet = levels[len(levels) // 4] / 0.82 if len(levels) else 0.0
    # A steady white source has no quiet patches, and must not be taken for noise.
    ceiling = 0.03 if sparse else 1e-3
    return float(np.clip(quiet, FLOOR * powers.mean(), ceiling * powers.mean()))


def noise_prior(variances: Array, measured: float, count: float) -> Gamma:
    """Precisions worth `count` cells, for (N,) `variances` brought near the measured level."""
    variances = np.maximum(variances, variances.max() / WIDEST_RATIO)
    level = variances.mean()
    variances = variances**0.8 * level / np.mean(variances**0.8)
    shape = np.full(len(variances), count / 2)
    return Gamma(shape, shape * variances * np.clip(level, LO * measured, HI * measured) / level)


def cell_weights(cells: Array, noise: Gamma, blur: float) -> Array:
    """(L,) w_t: a column that moves within the frame adds `blur` of a cell's energy as noise."""
    return 1 / (1 + blur / np.mean(1 / noise.mean) * np.einsum("nt,nt->t", cells, cells))


LO, HI = 0.5, 1.5
