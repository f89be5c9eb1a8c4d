"""The prior on the sensors' noise.

With as many sources as sensors the bound can hardly tell noise from a source's quiet cells, and
its updates creep. So the level that is handed on is held near one that is measured directly.
"""

import numpy as np

from nsica.aliases import Array
from nsica.priors.gamma import Gamma

PATCH = 32  # cells
QUARTILE = 0.82  # of a chi-squared variable with PATCH degrees of freedom, over its mean
EMPTY = 1e-9  # an axis this far below the strongest is a dead or copied channel
SILENT = 1e-30
FLOOR = 1e-7  # of the cells' power
WIDEST_RATIO = 100.0  # between sensors, so that an exact copy cannot pass for a perfect sensor
EVENING = 0.9  # exponent by which the sensors' levels are drawn together in each prior
LEEWAY = (0.5, 1.0)  # about the measured level


def measure_noise(cosines: Array, loudest: float, sparse: bool) -> float | None:
    """The variance in quiet patches along the weakest axis. None for digital silence.

    A steady white source has no quiet patches and must not be taken for noise, so the answer
    stays well under `loudest`, the greatest power so far; further still unless cells are `sparse`.
    """
    powers, axes = np.linalg.eigh(cosines @ cosines.T / cosines.shape[1])
    if powers[-1] < SILENT:
        return None
    weakest = axes[:, np.argmax(powers > EMPTY * powers[-1])] @ cosines
    patches = weakest[: len(weakest) // PATCH * PATCH].reshape(-1, PATCH)
    levels = np.sort(np.einsum("pt,pt->p", patches, patches)) / PATCH
    levels = levels[levels > EMPTY**2 * levels.max(initial=0)]
    quiet = levels[len(levels) // 4] / QUARTILE if len(levels) else 0.0
    return float(max(FLOOR * powers.mean(), min(quiet, (0.03 if sparse else 1e-3) * loudest)))


def noise_prior(variances: Array, measured: float, shape: float) -> Gamma:
    """A prior on the precisions whose (N,) `variances` are brought near the measured level."""
    level = np.clip(variances.mean(), LEEWAY[0] * measured, LEEWAY[1] * measured)
    ratios = np.maximum(variances / variances.max(), 1 / WIDEST_RATIO) ** EVENING
    return Gamma(np.full(len(ratios), shape), shape * level / ratios.mean() * ratios)


def cell_weights(cells: Array, noise: Gamma, blur: float) -> Array:
    """(L,) w_t: a column that moves within the frame adds `blur` of a cell's energy as noise."""
    return 1 / (1 + blur / np.mean(1 / noise.mean) * np.einsum("nt,nt->t", cells, cells))
