"""Q particles of a mixing matrix, and the coordinates that they are kept in.

The coordinates whiten the recent signal. There the matrix is square and its columns lie well
apart, so that one column cannot serve two sources by hopping between them.
"""

from dataclasses import dataclass, fields, replace
from typing import Generic, Self, TypeVar

import numpy as np

from nsica.aliases import Array
from nsica.methods.fixed_mixing import EMPTY_AXIS

WEAKEST_AXIS = 0.004
"""Added to each axis's share of the strongest one's power, lest whitening blow up mere noise."""


@dataclass(frozen=True)
class Coordinates:
    """x = axes @ shape @ z, where z has been about white of late."""

    covariance: Array  # (N, N) of the recent signal
    axes: Array  # (N, M) orthonormal, spanning its strongest directions
    shape: Array  # (M, M) symmetric
    empty: Array  # (M, E) orthonormal directions of z that hold no signal at all

    @property
    def basis(self) -> Array:
        return self.axes @ self.shape

    @classmethod
    def unknown(cls, sensors: int, outputs: int) -> "Coordinates":
        nothing = np.zeros((sensors, sensors))
        return cls(nothing, np.eye(sensors, outputs), np.eye(outputs), np.zeros((outputs, 0)))

    def following(self, covariance: Array) -> "Coordinates":
        """Those for a new covariance, turned to lie as near to these as they can."""
        powers, axes = (part[..., -len(self.shape) :] for part in np.linalg.eigh(covariance))
        left, _, right = np.linalg.svd(axes.T @ self.axes)
        turn, deviations = left @ right, np.sqrt(powers / powers[-1] + WEAKEST_AXIS)
        empty = turn[powers < EMPTY_AXIS * powers[-1]].T
        return Coordinates(covariance, axes @ turn, turn.T * deviations @ turn, empty)

    def whiten(self, samples: Array) -> Array:
        return samples @ self.axes @ np.linalg.inv(self.shape)

    def filler(self, length: int, rng: np.random.Generator) -> Array:
        """(M, length) independent noises of random loudness along the empty directions.

        A dead or copied channel leaves a column with nothing to do, and it would wander onto a
        true source. Noise of its own keeps it in the empty direction.
        """
        count = self.empty.shape[1]
        return self.empty * rng.random(count) ** 2 @ rng.standard_normal((count, length))


@dataclass(frozen=True)
class Cloud:
    """Equally weighted particles. Every field has the particles along its first axis."""

    columns: Array  # (Q, M, M) of unit length

    @property
    def doubt(self) -> Array:
        """(Q, M) variance of each column's coefficients that a particle itself holds."""
        return np.zeros(self.columns.shape[:2])

    def select(self, chosen: Array) -> Self:
        return replace(self, **{f.name: getattr(self, f.name)[chosen] for f in fields(self)})


C = TypeVar("C", bound=Cloud)


@dataclass(frozen=True)
class Belief(Generic[C]):
    cloud: C
    coordinates: Coordinates

    @property
    def mean(self) -> Array:
        """(N, M) the cloud's mean columns at the sensors, at unit length."""
        return unit_columns(self.coordinates.basis @ self.cloud.columns.mean(axis=0))

    def draw(self, rng: np.random.Generator, walked: float = 0.0) -> Array:
        """(Q, N, M) unit columns at the sensors, after a further walk of this variance."""
        deviations = np.sqrt(self.cloud.doubt + walked)[:, None]
        columns = self.cloud.columns + deviations * rng.standard_normal(self.cloud.columns.shape)
        return unit_columns(self.coordinates.basis @ columns)

    def moved_to(self, coordinates: Coordinates) -> "Belief[C]":
        change = np.linalg.solve(coordinates.shape, self.coordinates.shape)
        columns = unit_columns(change @ self.cloud.columns)
        return Belief(replace(self.cloud, columns=columns), coordinates)


def unit_columns(columns: Array) -> Array:
    return columns / np.linalg.norm(columns, axis=-2, keepdims=True)


def resample(log_weights: Array, rng: np.random.Generator) -> Array:
    """Systematic resampling: each index appears Q times its weight, rounded up or down."""
    edges = np.cumsum(np.exp(log_weights - log_weights.max()))
    return np.searchsorted(edges, (rng.random() + np.arange(len(edges))) * edges[-1] / len(edges))
