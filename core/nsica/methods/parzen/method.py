"""What the methods with Parzen densities share."""

from abc import abstractmethod
from itertools import islice
from typing import TypeVar

import numpy as np

from nsica.aliases import Array, Progress
from nsica.methods.density_view import AMPLITUDES
from nsica.methods.fixed_mixing import WhitenedIca, spread_draw
from nsica.methods.parzen.descent import Objective, descend, scan
from nsica.methods.parzen.grid import Grid, rule_of_thumb
from nsica.methods.parzen.likelihood_ratio import LikelihoodRatio
from nsica.settings import Settings, setting

SCAN_SHARE = 0.3
MOST_FOR_SCAN_ALONE = 8
START_STEPS = 100


class ParzenSettings(Settings):
    window: float = setting(
        1.0,
        "Window width",
        "The Parzen window, as a multiple of the rule of thumb 1.06 T^(-1/5) for T samples.",
        low=0.5,
        high=8.0,
        symbol="h",
        log=True,
    )
    iterations: int = setting(
        100, "Iterations", "The most gradient steps to take.", low=1, high=1000, log=True
    )


S = TypeVar("S", bound=ParzenSettings)


class ParzenIca(WhitenedIca[S]):
    """No source density is assumed: each is estimated from the outputs as they change."""

    @abstractmethod
    def objective_for(self, width: float) -> Objective:
        """What is lowered, for a window of this width."""

    @property
    def most_samples(self) -> int:
        """Samples beyond this many add time and little else."""
        return 100_000

    def demix(self, white: Array, progress: Progress) -> Array:
        demixing = self._start(white.T.copy(), lambda share: progress(SCAN_SHARE * share))
        width, most = self._width(len(white)), self.settings.iterations
        signals = spread_draw(white, self.most_samples, self.settings.seed).T.copy()
        steps = islice(descend(self.objective_for(width), demixing, signals), most + 1)
        for done, step in enumerate(steps):
            progress(SCAN_SHARE + (1 - SCAN_SHARE) * done / most)
            demixing = step[0]
        return demixing

    def density(self, output: Array) -> tuple[str, Array]:
        grid = Grid(self._width(len(output)), nodes_per_width=4)
        density = np.interp(AMPLITUDES, grid.nodes, grid.window @ grid.shares(output))
        return "The Parzen density of this output over the whole recording.", density

    def _start(self, signals: Array, progress: Progress) -> Array:
        """Any two mixtures of many sources look independent, so the start uses the full ratio."""
        ratio = LikelihoodRatio.with_window(rule_of_thumb(signals.shape[1]))
        demixing = scan(ratio, signals, progress)
        if len(signals) > MOST_FOR_SCAN_ALONE:
            for step in islice(descend(ratio, demixing, signals), START_STEPS):
                progress(1.0)
                demixing = step[0]
        return demixing

    def _width(self, samples: int) -> float:
        return self.settings.window * rule_of_thumb(min(samples, self.most_samples))
