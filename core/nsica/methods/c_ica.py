"""Convex-divergence ICA (Chien and Hsieh, 2012), and the divergences that it is compared with."""

import math
from typing import Literal

from nsica.methods.parzen.divergences import (
    CAUCHY_SCHWARZ,
    EUCLIDEAN,
    KULLBACK_LEIBLER,
    PairwiseDivergence,
    convex,
)
from nsica.methods.parzen.grid import Grid
from nsica.methods.parzen.method import ParzenIca, ParzenSettings
from nsica.settings import setting

MOST_PAIRED_SAMPLES = 120_000
"""Samples times pairs of outputs, which is what one measure of the divergence costs."""
LEAST_SAMPLES = 12_000


class CIcaSettings(ParzenSettings):
    divergence: Literal["convex", "kl", "euclidean", "cauchy-schwarz"] = setting(
        "convex",
        "Divergence",
        "How the outputs' joint density is compared with the product of their own densities.",
        symbol="D",
    )
    alpha: float = setting(
        -1.0,
        "Convexity",
        "Shapes the convex divergence: -1 uses the logarithm, and 1 is Jensen-Shannon.",
        low=-1.0,
        high=1.0,
        symbol="α",
    )


class CIca(ParzenIca[CIcaSettings]):
    """Lowers the divergence between each pair of outputs."""

    settings_type = CIcaSettings

    @property
    def most_samples(self) -> int:
        pairs = max(1, math.comb(self.layout.outputs, 2))
        return max(LEAST_SAMPLES, MOST_PAIRED_SAMPLES // pairs)

    def objective_for(self, width: float) -> PairwiseDivergence:
        divergence = {
            "convex": convex(self.settings.alpha),
            "kl": KULLBACK_LEIBLER,
            "euclidean": EUCLIDEAN,
            "cauchy-schwarz": CAUCHY_SCHWARZ,
        }[self.settings.divergence]
        return PairwiseDivergence(divergence, Grid(width))
