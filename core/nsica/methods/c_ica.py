"""Convex-divergence ICA (Chien and Hsieh, 2012), and the divergences that it is compared with."""

import math
from typing import Literal

from nsica.aliases import Array, Progress
from nsica.methods.fixed_mixing import WhitenedIca, spread_draw
from nsica.methods.parzen.descent import ParzenSettings, minimise
from nsica.methods.parzen.divergences import (
    CAUCHY_SCHWARZ,
    EUCLIDEAN,
    KULLBACK_LEIBLER,
    PairwiseDivergence,
    convex,
)
from nsica.methods.parzen.grid import Grid, rule_of_thumb
from nsica.settings import setting

MOST_PAIRED_SAMPLES = 120_000
"""Samples times pairs of outputs, which is what one measure of the divergence costs."""
LEAST_SAMPLES = 4000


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
        high=3.0,
        symbol="α",
    )


class CIca(WhitenedIca[CIcaSettings]):
    """Lowers the divergence between each pair of outputs. No source density is assumed."""

    settings_type = CIcaSettings

    def demix(self, white: Array, progress: Progress) -> Array:
        settings = self.settings
        count = max(LEAST_SAMPLES, MOST_PAIRED_SAMPLES // math.comb(white.shape[1], 2))
        white = spread_draw(white, count, settings.seed)
        divergence = {
            "convex": convex(settings.alpha),
            "kl": KULLBACK_LEIBLER,
            "euclidean": EUCLIDEAN,
            "cauchy-schwarz": CAUCHY_SCHWARZ,
        }[settings.divergence]
        grid = Grid(settings.window * rule_of_thumb(len(white)))
        return minimise(PairwiseDivergence(divergence, grid), white, settings.iterations, progress)
