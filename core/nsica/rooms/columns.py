"""The posterior on how each source reaches K sensors, in each of F frequency bins.

Source m has the spatial covariance R_m = A diag(g_m) A^H. The columns of A = W^-1 are shared:
most of g_m lies on the source's own column, and the rest is echo that outlasts the window.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nsica.aliases import Array
from nsica.rooms.cells import TINY, Bands, Cells, squared
from nsica.rooms.diagonalise import diagonalise

FLOOR = 1e-6
"""Power that every cell is given in every direction, so that no covariance is singular."""


@dataclass(frozen=True)
class Columns:
    """The mode of an inverse-Wishart posterior on each R_m, and how many cells it rests on."""

    demixing: Array  # (K, K, F) W, with rows of unit length
    variances: Array  # (M, K, F) g
    counts: Array  # (M, F)

    @classmethod
    def vague(cls, outputs: int, sensors: int, bins: int) -> "Columns":
        identity = np.repeat(np.eye(sensors, dtype=complex)[:, :, None], bins, axis=2)
        even = np.full((outputs, sensors, bins), 1 / sensors)
        return cls(identity, even, np.zeros((outputs, bins)))

    @cached_property
    def mixing(self) -> Array:
        """(K, K, F) A"""
        return np.ascontiguousarray(np.linalg.inv(self.demixing.T).T)

    @cached_property
    def log_determinants(self) -> Array:
        """(M, F) log det R_m"""
        return np.log(self.variances).sum(axis=1) - 2 * np.linalg.slogdet(self.demixing.T)[1]

    @property
    def column_power(self) -> Array:
        """(K, F) the squared length of each column of A."""
        return squared(self.mixing).sum(axis=0)

    def covariances(self) -> Array:
        """(M, K, K, F) R_m"""
        outer = self.mixing[:, None] * self.mixing.conj()
        return np.einsum("mnf,ijnf->mijf", self.variances, outer)

    def demix(self, directions: Array) -> Array:
        """(T, K, F) W u"""
        return np.einsum("nkf,tkf->tnf", self.demixing, directions)

    def distances(self, directions: Array) -> Array:
        """(T, M, F) tr(R_m^-1 (u u^H + FLOOR I))"""
        power = squared(self.demix(directions)) + FLOOR
        return np.einsum("tnf,mnf->tmf", power, 1 / self.variances)

    def packed(self) -> "Columns":
        """To hand on: in single precision, and with unit traces, since loudness is the cells'."""
        traces = (self.variances * self.column_power).sum(axis=1, keepdims=True)
        return Columns(
            self.demixing.astype(np.complex64),
            (self.variances / traces).astype(np.float32),
            self.counts.astype(np.float32),
        )

    def unpacked(self) -> "Columns":
        return Columns(
            self.demixing.astype(complex), self.variances.astype(float), self.counts.astype(float)
        )


def seat_covariances(direct: Array, echoes: Array, cells: Cells, bands: Bands) -> Array:
    """(M, K, K, F) what the prior expects of sources with these (M, K, F) direct columns.

    The (M,) shares of `echoes` are taken to arrive as the frame's sound does on average. That needs
    no geometry, and knows that close sensors hear nearly the same at low frequencies.
    """
    identity = np.eye(direct.shape[1])[:, :, None]
    weighted = cells.directions * cells.weights[:, None]
    field = bands.smooth(np.einsum("tif,tjf->ijf", weighted, cells.directions.conj()))
    field += TINY * identity
    field /= np.einsum("iif->f", field).real
    outer = direct[:, :, None] * direct[:, None].conj()
    return outer + echoes[:, None, None, None] * (field - outer) + FLOOR * identity


@dataclass(frozen=True)
class ColumnPrior:
    """log p(R_m) = -c_m log det R_m - tr(R_m^-1 S_m), up to a constant."""

    scatter: Array  # (M, K, K, F) S
    counts: Array  # (M, F) c

    @classmethod
    def after(cls, last: Columns, keep: Array, expected: Array, weight: float) -> "ColumnPrior":
        """Keep an (M,) share of `last`, and forget towards `weight` cells of `expected`."""
        kept, added = keep[:, None] * last.counts, weight * (1 - keep[:, None])
        scatter = kept[:, None, None] * last.covariances() + added[:, None, None] * expected
        return cls(scatter, kept + added)

    def log_density(self, columns: Columns) -> float:
        rows = columns.demixing
        along = np.einsum("nif,mijf,njf->mnf", rows, self.scatter, rows.conj()).real
        size = np.vdot(self.counts, columns.log_determinants)
        return -float(size + (along / columns.variances).sum())

    def update(self, current: Columns, cells: Cells, shares: Array, distances: Array) -> Columns:
        """One step from `current`, given each source's (T, M, F) weighted share of each cell."""
        counts = self.counts + shares.sum(axis=0)
        weights = len(current.demixing) * shares / distances
        start = current.demixing, current.variances
        fitted = diagonalise(*start, self.scatter, counts, cells.directions, weights, FLOOR)
        return Columns(*fitted, counts)

    def approach(self, current: Columns, cells: Cells) -> Columns:
        """One step from `current` towards this prior's own mode."""
        nothing = np.zeros((len(cells.weights), *self.counts.shape))
        return self.update(current, cells, nothing, nothing + 1)
