"""How far a joint density p lies from the product q of its marginals."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from nsica.aliases import Array
from nsica.methods.parzen.grid import LEAST_DENSITY, Grid

Measured = tuple[float | Array, Array, Array, Array]


@dataclass(frozen=True)
class Divergence:
    """`measure` takes weights, p and q at some points, and gives the value and its derivatives
    by those three. The weights make it an integral over the plane, or a mean over the samples.
    """

    measure: Callable[[Array, Array, Array], Measured]
    is_integral: bool


def _kullback_leibler(weights: Array, p: Array, q: Array) -> Measured:
    """mean log(p / q), the mutual information."""
    each = np.log(p / q)
    return weights @ each, each, weights / p, -weights / q


def _euclidean(weights: Array, p: Array, q: Array) -> Measured:
    """∫ (p - q)^2"""
    each, by_p = (p - q) ** 2, 2 * weights * (p - q)
    return weights @ each, each, by_p, -by_p


def _cauchy_schwarz(weights: Array, p: Array, q: Array) -> Measured:
    """log(∫ p^2 ∫ q^2 / (∫ p q)^2)"""
    pp, qq, pq = weights @ (p * p), weights @ (q * q), weights @ (p * q)
    return (
        np.log(pp * qq / pq**2),
        p * p / pp + q * q / qq - 2 * p * q / pq,
        2 * weights * (p / pp - q / pq),
        2 * weights * (q / qq - p / pq),
    )


def _convex(alpha: float, weights: Array, p: Array, q: Array) -> Measured:
    from scipy.special import boxcox

    # Written with (t^power - 1) / power, which is exact at both limits of alpha.
    t, power = np.stack([p, q, (p + q) / 2]), (1 + alpha) / 2
    slope = boxcox(t, power - 1)
    f = (t * slope - t + 1) / power if power > 0.5 else (boxcox(t, power) - t + 1) / (power - 1)
    each = (f[0] + f[1]) / 2 - f[2]
    by_p, by_q = weights * (slope[:2] - slope[2]) / 2
    return weights @ each, each, by_p, by_q


def convex(alpha: float) -> Divergence:
    """mean (f(p) + f(q)) / 2 - f((p + q) / 2), the gap in Jensen's inequality.

    f(t) = 4 / (1 - alpha^2) [(1 - alpha) / 2 + (1 + alpha) t / 2 - t^((1 + alpha) / 2)], which
    tends to t - 1 - log t at alpha = -1 and to t log t - t + 1 (Jensen-Shannon) at alpha = 1.
    """
    return Divergence(partial(_convex, alpha), is_integral=False)


KULLBACK_LEIBLER = Divergence(_kullback_leibler, is_integral=False)
EUCLIDEAN = Divergence(_euclidean, is_integral=True)
CAUCHY_SCHWARZ = Divergence(_cauchy_schwarz, is_integral=True)


class PairDensities:
    """The joint and marginal Parzen densities of two (T,) signals."""

    def __init__(self, grid: Grid, first: Array, second: Array) -> None:
        self._grid, self._signals = grid, (first, second)
        self._shares = shares = grid.joint_shares(first, second)
        self._marginals = grid.window @ shares.sum(axis=1), grid.window @ shares.sum(axis=0)
        self._p = grid.window @ shares @ grid.window + LEAST_DENSITY
        self._q = np.outer(*self._marginals) + LEAST_DENSITY

    def value(self, divergence: Divergence) -> float:
        return float(self._measure(divergence)[1][0])

    def value_and_slopes(self, divergence: Divergence) -> tuple[float, Array]:
        """The divergence, and its (2, T) derivative by each sample of the two signals."""
        used, (value, *derivatives) = self._measure(divergence)
        window = self._grid.window
        by_weight, by_p, by_q = on_grid = np.zeros((3, *window.shape))
        on_grid[:, used] = derivatives
        by_share = window @ by_p @ window + (0 if divergence.is_integral else by_weight)
        by_share += (window @ (by_q @ self._marginals[1]))[:, None]
        by_share += window @ (self._marginals[0] @ by_q)
        return float(value), self._grid.joint_pull_back(by_share, *self._signals)

    def _measure(self, divergence: Divergence) -> tuple[Array, Measured]:
        """Also return which nodes have any weight; the others are left out."""
        weights = self._shares
        if divergence.is_integral:
            weights = np.full_like(weights, self._grid.spacing**2)
        used = weights > 0
        return used, divergence.measure(weights[used], self._p[used], self._q[used])


@dataclass(frozen=True)
class PairwiseDivergence:
    """A divergence summed over all pairs of outputs, as an `Objective` of the demixing matrix."""

    divergence: Divergence
    grid: Grid

    def __call__(self, demixing: Array, signals: Array) -> tuple[float, Array]:
        outputs = demixing @ signals
        total, slopes = 0.0, np.zeros_like(outputs)
        for i, j in combinations(range(len(outputs)), 2):
            pair = PairDensities(self.grid, outputs[i], outputs[j])
            value, (by_first, by_second) = pair.value_and_slopes(self.divergence)
            total += value
            slopes[i] += by_first
            slopes[j] += by_second
        return total, slopes @ signals.T
