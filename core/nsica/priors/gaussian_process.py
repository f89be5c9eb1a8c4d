"""Sparse Gaussian-process regression with the exponential-quadratic kernel.

    y_t = f(z_t) + e_t,   e_t ~ N(0, d_t),   cov(f(z), f(z')) = xi exp(-lambda |z - z'|^2 / 2)

The function is summarised by its values u at J inducing points (Titsias, 2009), so T cases cost
T J^2 and not T^3. With L L' = K_uu, the features phi(z) = L^-1 k_u(z) turn it into a linear
model f = phi' w with w ~ N(0, I).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numba import njit
from scipy.linalg.lapack import dpotrf, dpstrf, dtrtri

from nsica.aliases import Array

JITTER = 1e-10
"""Share of xi added to the diagonal of K_uu: a nearly linear f makes that matrix singular."""
CANDIDATES = 4
"""How many cases compete for each inducing point."""
BATCH = 1100
"""Cases handled at a time, so that their covariances stay in the processor's cache."""


@dataclass(frozen=True)
class Kernel:
    """Equation (18)."""

    sharpness: float  # lambda, one over the squared length scale
    variance: float  # xi

    def __call__(self, left: Array, right: Array) -> Array:
        """(A, B) covariances between points (p, A) and (p, B)."""
        exponent = _exponents(left, right, self.sharpness, np.log(self.variance))
        return np.exp(exponent, out=exponent)


@dataclass(frozen=True)
class Cases:
    """What a regression learns from."""

    inputs: Array  # (p, T)
    targets: Array  # (T,)
    noise: Array  # (T,) variances

    def at_most(self, count: int) -> "Cases":
        kept = _scattered(len(self.targets), count)
        return Cases(self.inputs[:, kept], self.targets[kept], self.noise[kept])

    def joined(self, other: "Cases") -> "Cases":
        return Cases(
            np.hstack([self.inputs, other.inputs]),
            np.hstack([self.targets, other.targets]),
            np.hstack([self.noise, other.noise]),
        )


@dataclass(frozen=True)
class Function:
    """The posterior of f, which is all that prediction needs."""

    kernel: Kernel
    inducing: Array  # (p, J)
    weights: Array  # (J,) K_uu^-1 E[u]
    whitener: Array  # (J, J) L^-1
    spread: Array  # (J, J), with cov(w) = spread' spread

    def mean(self, inputs: Array) -> Array:
        """(T,) at inputs (p, T)."""
        return self._sums(self.weights, inputs)

    def variance(self, inputs: Array) -> Array:
        """(T,) what the inducing points leave open, plus what the data leave open about them."""
        features = self.whitener @ self.kernel(self.inducing, inputs)
        unseen = np.maximum(self.kernel.variance - (features**2).sum(axis=0), 0)
        return unseen + ((self.spread @ features) ** 2).sum(axis=0)

    def mean_and_slope(self, inputs: Array) -> tuple[Array, Array]:
        """The mean (T,) and its gradient (p, T) with respect to the inputs."""
        sums = self._sums(np.vstack([self.weights, self.inducing * self.weights]), inputs)
        return sums[0], self.kernel.sharpness * (sums[1:] - inputs * sums[0])

    def _sums(self, weights: Array, inputs: Array) -> Array:
        parts = _batches(inputs.shape[1])
        return np.hstack([weights @ self.kernel(self.inducing, inputs[:, part]) for part in parts])


class Regression:
    """The posterior of f given `cases`, and the marginal likelihood of the kernel."""

    def __init__(self, kernel: Kernel, inducing: Array, cases: Cases) -> None:
        self.kernel, self.inducing, self.cases = kernel, inducing, cases
        eye = np.eye(inducing.shape[1])
        self._own = kernel(inducing, inducing)
        self._whitener = _inverse_root(self._own + JITTER * kernel.variance * eye)
        self._gram, pull = np.zeros_like(eye), np.zeros(len(eye))
        for _, targets, cross in self._standardised():
            features = self._whitener @ cross
            self._gram += features @ features.T
            pull += features @ targets
        # Rounding in the Gram matrix of very precise cases can outweigh the prior's identity.
        self._spread = _inverse_root(self._gram + (1 + 1e-15 * np.trace(self._gram)) * eye)
        self._explained = self._spread @ pull
        self._mean = self._spread.T @ self._explained

    @property
    def function(self) -> Function:
        weights = self._whitener.T @ self._mean
        return Function(self.kernel, self.inducing, weights, self._whitener, self._spread)

    @property
    def bound(self) -> float:
        """Equation (48), made sparse: log N(y | 0, Q + D) - tr(D^-1 (K - Q)) / 2.

        Q = K_fu K_uu^-1 K_uf. It is the exact value when every input is an inducing point.
        """
        targets, noise = self.cases.targets, self.cases.noise
        misfit = targets @ (targets / noise) - self._explained @ self._explained
        volume = np.log(2 * np.pi * noise).sum() - 2 * np.log(np.diag(self._spread)).sum()
        return float(-(misfit + volume + self._unseen()) / 2)

    @property
    def complexity(self) -> float:
        """Occam's factor, in nats: what the marginal likelihood charges for having fitted f."""
        return float(self._mean @ self._mean / 2 - np.log(np.diag(self._spread)).sum())

    def gradient(self) -> Array:
        """Equation (49): the slope of `bound` along log lambda and log xi."""
        mean, whitener, sharpness = self._mean, self._whitener, self.kernel.sharpness
        known = np.eye(len(mean)) - self._spread.T @ self._spread
        by_variance = (mean @ mean - np.trace(known) - self._unseen()) / 2

        # dK / d log lambda is K times its exponent, entry by entry.
        own = whitener @ (self._own * _exponents(self.inducing, self.inducing, sharpness))
        by_sharpness = -np.vdot(own @ whitener.T, np.outer(mean, mean) + self._gram - known) / 2
        for inputs, targets, cross in self._standardised():
            features = whitener @ cross
            cross *= _exponents(self.inducing, inputs, sharpness)
            by_sharpness += mean @ whitener @ (cross @ (targets - mean @ features))
            by_sharpness += np.vdot(whitener @ (cross @ features.T), known)
        return np.array([by_sharpness, by_variance])

    def _unseen(self) -> float:
        """tr(D^-1 (K - Q))"""
        return float(self.kernel.variance * (1 / self.cases.noise).sum() - np.trace(self._gram))

    def _standardised(self) -> Iterator[tuple[Array, Array, Array]]:
        """Inputs, targets and K_uf, the last two divided by the noise's deviation."""
        for part in _batches(len(self.cases.targets)):
            inputs, weight = self.cases.inputs[:, part], self.cases.noise[part] ** -0.5
            cross = self.kernel(self.inducing, inputs)
            cross *= weight
            yield inputs, self.cases.targets[part] * weight, cross


def choose_inducing(kernel: Kernel, inputs: Array, count: int) -> Array:
    """(p, count) of the inputs, each the one that those before it explain least."""
    candidates = inputs[:, _scattered(inputs.shape[1], CANDIDATES * count)]
    _, order, _, _ = dpstrf(kernel(candidates, candidates), lower=True)
    return candidates[:, order[:count] - 1]


@lru_cache(maxsize=16)
def _scattered(total: int, count: int) -> Array:
    """Up to `count` indices, one from each even stretch and irregular so that no tone aliases."""
    edges = np.linspace(0, total, min(total, count) + 1).astype(int)
    golden = np.arange(len(edges) - 1) * (np.sqrt(5) - 1) / 2 % 1
    return edges[:-1] + (golden * np.diff(edges)).astype(int)


def _batches(count: int) -> Iterator[slice]:
    return (slice(start, start + BATCH) for start in range(0, count, BATCH))


def _exponents(left: Array, right: Array, sharpness: float, offset: float = 0.0) -> Array:
    """offset - lambda |a - b|^2 / 2 for all pairs."""
    return _pairwise(np.ascontiguousarray(left), np.ascontiguousarray(right), sharpness / 2, offset)


@njit(cache=True, nogil=True, fastmath=True)
def _pairwise(left: Array, right: Array, rate: float, offset: float) -> Array:
    out = np.empty((left.shape[1], right.shape[1]))
    for j in range(left.shape[1]):
        for t in range(right.shape[1]):
            out[j, t] = offset
        for k in range(len(left)):
            centre = left[k, j]
            for t in range(right.shape[1]):
                out[j, t] -= rate * (right[k, t] - centre) ** 2
    return out


def _inverse_root(matrix: Array) -> Array:
    """L^-1, where L L' is the positive definite `matrix`."""
    return dtrtri(dpotrf(matrix, lower=True)[0], lower=True)[0]
