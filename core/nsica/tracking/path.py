"""A Gaussian process on each column's path over the unit sphere, in state-space form.

Time is counted in frames. A column is exp_p(E theta(t)): p is where it stood at the frame's
start, E spans the D = N - 1 directions in which it can turn, and theta(t) is in radians. The
velocity theta' has the kernel xi exp(-lambda |t - t'|), so (theta, theta') is Markov. A frame's
path is the cubic through four knots: position and velocity at the start and at the end.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from nsica.aliases import Array

UNKNOWN = 1.0
"""The variance, in radians squared, of a direction that could be anywhere."""
KERNEL_MEMORY = 0.75  # per frame in which the column is seen
FIRST_WEIGHT = 0.1
CAUTION = 2.0  # a path loosens only if it bends this much more than its kernel expects

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(5)
_HERMITE = np.array([[1.0, 0, 0, 0], [0, 1, 0, 0], [-3, -2, 3, -1], [2, 1, -2, 1]])


def knot_weights(times: Array) -> Array:
    """(T, 4): theta(t) is this times the knots. Past the frame's end the path runs straight."""
    inside = np.minimum(times, 1.0)
    weights = np.vander(inside, 4, increasing=True) @ _HERMITE
    weights[:, 3] += times - inside
    return weights


def velocity_weights(times: Array) -> Array:
    """(T, 4): theta'(t) is this times the knots."""
    return (np.vander(np.minimum(times, 1.0), 3, increasing=True) * [1, 2, 3]) @ _HERMITE[1:]


def transition(decay: Array) -> tuple[Array, Array]:
    """(M, 2, 2) F and Q of one frame: the end's state is F start + N(0, bend Q)."""
    lags = np.append((_NODES + 1) / 2, 1.0)
    fading = -decay[:, None] * lags
    response = np.stack([-np.expm1(fading) / decay[:, None], np.exp(fading)], axis=1)
    forward = np.zeros((len(decay), 2, 2))
    forward[:, 0, 0], forward[:, :, 1] = 1.0, response[:, :, -1]
    return forward, (response[:, :, :-1] * _WEIGHTS / 2) @ response[:, :, :-1].mT


def basis_around(columns: Array) -> Array:
    """(M, N, N) orthonormal rows, of which the first is the unit column (Householder)."""
    sign = np.where(columns[:, :1] < 0, -1.0, 1.0)
    mirror = sign * columns + np.eye(columns.shape[1])[0]
    reflection = mirror[:, :, None] * mirror[:, None] / mirror[:, :1, None]
    return sign[:, :, None] * (reflection - np.eye(columns.shape[1]))


def turn(basis: Array, angles: Array) -> Array:
    """Carry (M, N, N) bases along great circles by (..., M, D) angles: (..., M, N, N)."""
    length = np.sqrt((angles**2).sum(axis=-1, keepdims=True)) + 1e-300
    unit, sine, versine = angles / length, np.sin(length), np.cos(length) - 1
    start, heading = basis[:, 0], (unit[..., None, :] @ basis[:, 1:])[..., 0, :]
    turned = np.empty((*angles.shape[:-1], *basis.shape[1:]))
    turned[..., 0, :] = start + versine * start + sine * heading
    swing = versine * heading - sine * start
    turned[..., 1:, :] = basis[:, 1:] + unit[..., None] * swing[..., None, :]
    return turned


def _each_direction(matrices: Array, directions: int) -> Array:
    """The Kronecker product of (M, I, J) matrices with the identity."""
    count, rows, columns = matrices.shape
    product = matrices[:, :, None, :, None] * np.eye(directions)[:, None]
    return product.reshape(count, rows * directions, columns * directions)


class PerColumn:
    """For dataclasses whose fields are all arrays with one row for each column."""

    def take(self, rows: Any) -> Self:
        return type(self)(**{name: value[rows] for name, value in vars(self).items()})

    def put(self, rows: Any, other: Self) -> Self:
        """A copy with `other` in place of these rows."""
        copies = {name: value.copy() for name, value in vars(self).items()}
        for name, value in copies.items():
            value[rows] = vars(other)[name]
        return type(self)(**copies)

    def join(self, other: Self) -> Self:
        both = {k: np.concatenate([value, vars(other)[k]]) for k, value in vars(self).items()}
        return type(self)(**both)


@dataclass(frozen=True)
class ColumnBelief(PerColumn):
    """Where the columns stand between two frames, and what is known of their kernels."""

    basis: Array  # (M, N, N), the column and then its directions E
    velocity: Array  # (M, D)
    covariance: Array  # (M, 2 D, 2 D) of position and velocity
    xi: Array  # (M,) variance of the velocity
    bend: Array  # (M,) 2 lambda xi: variance that the velocity gains in a frame
    weight: Array  # (M,) how many well-determined numbers `bend` rests on

    @classmethod
    def unknown(cls, columns: Array, xi: float, bend: float) -> "ColumnBelief":
        """Columns that could be anywhere, with (M, N) `columns` as a first guess."""
        count, directions = len(columns), columns.shape[1] - 1
        ones = np.ones(count)
        variances = np.diag(np.repeat([UNKNOWN, xi], directions))
        return cls(
            basis_around(columns),
            np.zeros((count, directions)),
            ones[:, None, None] * variances,
            xi * ones,
            bend * ones,
            FIRST_WEIGHT * ones,
        )

    @property
    def decay(self) -> Array:
        """(M,) lambda."""
        return np.clip(self.bend / (2 * self.xi), 1e-6, 1.0)

    def predict(self) -> "PathPrior":
        """The prior of the next frame's knots."""
        count, directions = self.velocity.shape
        forward, noise = transition(self.decay)
        start = np.stack([np.zeros_like(self.velocity), self.velocity], axis=1)
        innovation = np.concatenate([-forward, np.broadcast_to(np.eye(2), forward.shape)], axis=2)
        anchor = np.zeros((count, 4 * directions, 4 * directions))
        anchor[:, : 2 * directions, : 2 * directions] = np.linalg.inv(self.covariance)
        return PathPrior(
            self.basis,
            np.concatenate([start, forward @ start], axis=1),
            anchor,
            _each_direction(innovation.mT @ np.linalg.solve(noise, innovation), directions),
            self.xi,
            self.bend,
            self.weight,
        )


@dataclass(frozen=True)
class Path(PerColumn):
    """A Gaussian on one frame's knots."""

    basis: Array  # (M, N, N)
    knots: Array  # (M, 4, D)
    covariance: Array  # (M, 4 D, 4 D)
    bend: Array  # (M,) as this frame would have it
    weight: Array  # (M,)

    def angles(self, weights: Array) -> Array:
        """(T, M, D) theta at the times of (T, 4) `knot_weights`."""
        return (weights @ self.knots).swapaxes(0, 1)

    def columns(self, weights: Array) -> Array:
        """(T, M, N) unit columns."""
        return turn(self.basis, self.angles(weights))[:, :, 0]

    def knot_covariance(self) -> Array:
        """(M, 4, 4), averaged over the directions."""
        count, _, directions = self.knots.shape
        blocks = self.covariance.reshape(count, 4, directions, 4, directions)
        return blocks.trace(axis1=2, axis2=4) / directions

    def variance(self, weights: Array) -> Array:
        """(T, M) variance of theta, averaged over its directions."""
        return ((weights @ self.knot_covariance()) * weights).sum(axis=2).T

    def spread(self, time: float) -> Array:
        """(M, N) standard deviation of the unit columns' coefficients."""
        directions = self.knots.shape[2]
        weights = knot_weights(np.array([time]))
        picker = _each_direction(weights[None], directions)
        covariance = picker @ self.covariance @ picker.mT
        basis = turn(self.basis, self.angles(weights))[0]
        variance = ((covariance @ basis[:, 1:]) * basis[:, 1:]).sum(axis=1)
        return np.sqrt(np.clip(variance, 0, 1))


@dataclass(frozen=True)
class PathPrior(PerColumn):
    """The knots' prior has the precision `anchor + stiffness / bend`."""

    basis: Array  # (M, N, N)
    knots: Array  # (M, 4, D)
    anchor: Array  # (M, 4 D, 4 D), from the last frame's posterior
    stiffness: Array  # (M, 4 D, 4 D), from the kernel
    xi: Array  # (M,)
    bend: Array  # (M,)
    weight: Array  # (M,)

    def precision(self, bend: Array) -> Array:
        return self.anchor + self.stiffness / bend[:, None, None]

    def expected(self) -> Path:
        """The path before the frame is seen."""
        covariance = np.linalg.inv(self.precision(self.bend))
        return Path(self.basis, self.knots, covariance, self.bend, self.weight)

    def update(self, weights: Array, pull: Array, information: Array, bend: Array) -> Path:
        """Multiply by exp(pull' theta - theta' information theta / 2) at each of T times.

        `weights` is (T, 4), `pull` (T, M, D) and `information` (T, M, D, D). The result also
        carries a better `bend`: MacKay's fixed point of the marginal likelihood, which is the
        squared bending over the count of bends that the data determine.
        """
        count, _, directions = self.knots.shape
        size = 4 * directions
        pairs = (weights[:, :, None] * weights[:, None]).reshape(-1, 16)
        summed = pairs.T @ information.reshape(len(weights), count * directions**2)
        summed = summed.reshape(4, 4, count, directions, directions).transpose(2, 0, 3, 1, 4)
        summed = summed.reshape(count, size, size)
        mean = self.knots.reshape(count, size, 1)
        force = (weights.T @ pull.swapaxes(0, 1)).reshape(count, size, 1) - summed @ mean
        covariance = np.linalg.inv(self.precision(bend) + summed)
        change = covariance @ force
        bending = (change * (self.stiffness @ change)).sum(axis=(1, 2))
        determined = 2 * directions - (self.stiffness * covariance).sum(axis=(1, 2)) / bend
        weight = self.weight + np.maximum(determined, 0)
        learned = (self.weight * self.bend + bending / CAUTION) / weight
        return Path(self.basis, (mean + change).reshape(count, 4, -1), covariance, learned, weight)

    def divergence(self, path: Path) -> Array:
        """(M,) Kullback-Leibler divergence of a posterior `path` from this prior."""
        precision = self.precision(path.bend)
        change = (path.knots - self.knots).reshape(len(precision), -1, 1)
        ratio = precision @ path.covariance
        distance = (change * (precision @ change)).sum(axis=(1, 2))
        volume = np.linalg.slogdet(ratio)[1]
        return 0.5 * (distance + ratio.trace(axis1=1, axis2=2) - ratio.shape[1] - volume)

    def hand_on(self, path: Path, least_xi: float) -> ColumnBelief:
        """The belief at the frame's end, measured from where the columns then stand."""
        directions = path.knots.shape[2]
        covariance = path.covariance[:, 2 * directions :, 2 * directions :]
        covariance = (covariance + covariance.mT) / 2
        variances = covariance.diagonal(axis1=1, axis2=2)
        # However long a silence lasts, a direction is no worse than unknown.
        shrink = np.sqrt(np.minimum(1, UNKNOWN / variances))
        speed = (path.knots[:, 3] ** 2 + variances[:, directions:]).mean(axis=1)
        least = np.maximum((path.knots[:, 3] ** 2).mean(axis=1), least_xi)
        seen = 1 - np.exp(self.weight - path.weight)
        forgetting = 1 - (1 - KERNEL_MEMORY) * np.minimum(1, 4 * seen)
        return ColumnBelief(
            turn(path.basis, path.knots[:, 2]),
            path.knots[:, 3],
            shrink[:, :, None] * covariance * shrink[:, None],
            np.maximum(forgetting * self.xi + (1 - forgetting) * speed, least),
            path.bend,
            np.maximum(forgetting * path.weight, FIRST_WEIGHT),
        )
