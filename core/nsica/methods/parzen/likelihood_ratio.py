"""The nonparametric likelihood ratio of a test for independence."""

from dataclasses import dataclass

import numpy as np

from nsica.aliases import Array
from nsica.methods.parzen.grid import LEAST_DENSITY, Grid

REACH = 12.0
NODES_PER_WIDTH = 2


@dataclass(frozen=True)
class LikelihoodRatio:
    """-log(lambda) = L1 - L0 per sample, up to a constant, as an `Objective`.

    L0 = sum_m mean log p(y_m) is the Parzen likelihood of independent outputs. L1 is that of
    their joint density. Its window is round among the whitened samples and is carried along by
    W, so that L1 = constant - log|det W| in any number of dimensions.
    """

    grid: Grid

    @classmethod
    def with_window(cls, width: float) -> "LikelihoodRatio":
        return cls(Grid(width, REACH, NODES_PER_WIDTH))

    def __call__(self, demixing: Array, signals: Array) -> tuple[float, Array]:
        value, gradient = -np.linalg.slogdet(demixing)[1], -np.linalg.inv(demixing).T
        for row, output in zip(gradient, demixing @ signals, strict=True):
            shares = self.grid.shares(output)
            density = self.grid.window @ shares + LEAST_DENSITY
            value -= shares @ np.log(density)
            # A sample counts twice: where the density is read, and as the centre of a window.
            by_share = np.log(density) + self.grid.window @ (shares / density)
            row -= signals @ self.grid.pull_back(by_share, output)
        return float(value), gradient
