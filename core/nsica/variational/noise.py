"""The prior on the sensors' noise.

With as many sources as sensors the bound can hardly tell noise from a source's quiet cells, and
its updates creep. So the level that is handed on is held near one that is measured directly.
"""

import numpy as np

from nsica.aliases import Array
from nsica.priors.gamma import Gamma

PATCH = 32  # cells
QUARTILE = 0.68  # of a patch's least variance in white noise, over the true variance
EMPTY = 1e-9  # an axis this far below the strongest is a dead or copied channel
SILENT = 1e-30
FLOOR = 1e-7  # of the cells' power
WIDEST_RATIO = 100.0  # between sensors, so that an exact copy cannot pass for a perfect sensor
EVENING = 0.9  # exponent by which the sensors' levels are drawn together in each prior
LEEWAY = (1.1, 1.3)  # times the measured level: too little noise pushes the columns apart


def measure_noise(cosines: Array, loudest: float, sparse: bool) -> float | None:
    """The variance along the weakest direction of quiet patches. None for digital silence.

    Each patch has its own direction, in the plane of the two weakest axes, so it may hold a source.
    A steady white source has no quiet patches and must not be taken for noise, so the answer
    stays well under `loudest`, the greatest power so far; further still unless cells are `sparse`.
    """
    powers, axes = np.linalg.eigh(cosines @ cosines.T / cosines.shape[1])
    if powers[-1] < SILENT:
        return None
    weakest = axes[:, powers > EMPTY * powers[-1]][:, :2].T @ cosines
    patches = weakest[:, : cosines.shape[1] // PATCH * PATCH].reshape(len(weakest), -1, PATCH)
    scatters = patches.transpose(1, 0, 2) @ patches.transpose(1, 2, 0) / PATCH
    extremes = np.linalg.eigvalsh(scatters)
    levels = np.sort(extremes[extremes[:, -1] > EMPTY**2 * powers[-1], 0])
    quiet = levels[len(levels) // 4] / QUARTILE if len(levels) else 0.0
    return float(max(FLOOR * powers.mean(), min(quiet, (0.03 if sparse else 1e-3) * loudest)))


def noise_prior(variances: Array, measured: float, shape: float) -> Gamma:
    """A prior on the precisions whose (N,) `variances` are brought near the measured level."""
    level = np.clip(variances.mean(), LEEWAY[0] * measured, LEEWAY[1] * measured)
    ratios = np.maximum(variances / variances.max(), 1 / WIDEST_RATIO) ** EVENING
    return Gamma(np.full(len(ratios), shape), shape * level / ratios.mean() * ratios)
