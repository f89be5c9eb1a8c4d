"""Which source each cell belongs to: a mixture of complex angular central Gaussians.

A direction u of K sensors has the density 1 / (det R_m (u^H R_m^-1 u)^K) under source m, relative
to the uniform one. The mixture's weights are shared by the bins of a band, which ties each
source's label across frequencies.
"""

from dataclasses import dataclass, replace

import numpy as np

from nsica.aliases import Array
from nsica.rooms.cells import Bands, Cells
from nsica.rooms.columns import Columns

ACTIVITY_STEPS = 2


@dataclass(frozen=True)
class Mixture:
    """One frame's cells under given columns. T counts windows, M sources and F bins."""

    cells: Cells
    bands: Bands
    pseudo_counts: Array  # (M, 1) of the Dirichlet prior on the activity; 0 rules a source out
    activity: Array  # (T, M, bands), adding up to 1 over sources
    distances: Array  # (T, M, F)
    densities: Array  # (T, M, F), divided by their largest over sources
    log_largest: Array  # (T, F)

    @classmethod
    def start(cls, cells: Cells, bands: Bands, pseudo_counts: Array, columns: Columns) -> "Mixture":
        expected = (pseudo_counts / pseudo_counts.sum())[:, None]
        activity = np.tile(expected, (len(cells.power), 1, bands.count))
        return cls(cells, bands, pseudo_counts[:, None], activity, *_densities(cells, columns))

    def under(self, columns: Columns) -> "Mixture":
        seen = _densities(self.cells, columns)
        return Mixture(self.cells, self.bands, self.pseudo_counts, self.activity, *seen)

    def fit_activity(self) -> "Mixture":
        activity = self.activity
        for _ in range(ACTIVITY_STEPS):
            pull = self.cells.weights / self._blend(activity)
            counts = activity * self.bands.gather(self.densities * pull[:, None])
            counts += self.pseudo_counts
            activity = counts / counts.sum(axis=1, keepdims=True)
        return replace(self, activity=activity)

    @property
    def shares(self) -> Array:
        """(T, M, F) the probability that a cell is the source's, times the cell's weight."""
        joint = self.bands.spread(self.activity) * self.densities
        return joint * (self.cells.weights / joint.sum(axis=1))[:, None]

    @property
    def log_likelihood(self) -> float:
        each = np.log(self._blend(self.activity)) + self.log_largest
        return float(np.vdot(self.cells.weights, each))

    @property
    def log_prior(self) -> float:
        """Of the activity, relative to the prior's mode."""
        present = self.pseudo_counts[:, 0] > 0
        counts = self.pseudo_counts[present]
        return float((counts * np.log(self.activity[:, present] * counts.sum() / counts)).sum())

    def _blend(self, activity: Array) -> Array:
        return np.einsum("tmf,tmf->tf", self.bands.spread(activity), self.densities)


def _densities(cells: Cells, columns: Columns) -> tuple[Array, Array, Array]:
    distances = columns.distances(cells.directions)
    logs = -len(columns.demixing) * np.log(distances) - columns.log_determinants
    largest = logs.max(axis=1)
    return distances, np.exp(logs - largest[:, None]), largest
