"""Coordinate ascent on the bound (23) for one set of cells."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nsica.aliases import Array
from nsica.inspection import Factor
from nsica.priors import Belief, SourcePrior
from nsica.priors.ard import ARD_FACTOR, Ard
from nsica.priors.gamma import Gamma
from nsica.variational import factors
from nsica.variational.kernels import best_shears, source_posterior

SHEAR_PASSES = 3
CHECK_EVERY = 3  # so that runs with slightly different priors nearly always stop at the same sweep
RIDGE = 1e-3
FAINTEST = 1e-3  # of the noise, the least power that a source starts with
SHORTEST = 1e-100


@dataclass(frozen=True)
class Priors:
    """What is believed before the cells are seen."""

    columns: Array  # (N, M) expected unit directions
    direction_variance: Array  # (M,) of each direction about `columns`, per axis, in rad^2
    ard: Ard
    noise: Gamma  # (N,) precisions
    sources: Any  # the source prior's own data
    scales: Array | float = 1.0  # (M, L) the source prior is one of each cell over its scale


@dataclass(frozen=True)
class Mixing:
    """q(A), a Gaussian for each column. The columns carry the loudness."""

    mean: Array  # (N, M)
    covariance: Array  # (M, N, N)

    @classmethod
    def guess(cls, cells: Array, columns: Array, noise: Gamma) -> "Mixing":
        """Stretch unit `columns` so that their sources have unit power."""
        sensors, outputs = columns.shape
        sources, variance = _demix(cells, columns, noise), np.mean(1 / noise.mean)
        power = np.einsum("mt,mt->m", sources, sources) / cells.shape[1] + FAINTEST * variance
        # An arbitrary narrow start, which the first update replaces.
        covariance = np.tile(
            variance / cells.shape[1] * FAINTEST * np.eye(sensors), (outputs, 1, 1)
        )
        return cls(columns * np.sqrt(power), covariance)

    @cached_property
    def lengths(self) -> Array:
        return np.sqrt(np.einsum("nm,nm->m", self.mean, self.mean))

    @cached_property
    def moments(self) -> Array:
        """(M, N, N) E[a a']"""
        return self.covariance + self.mean.T[:, :, None] * self.mean.T[:, None, :]

    @property
    def variances(self) -> Array:
        """(M, N)"""
        return self.covariance.diagonal(axis1=1, axis2=2)


def _demix(cells: Array, columns: Array, noise: Gamma) -> Array:
    """Sources by a regularised inverse of unit `columns`, which stays finite where two meet."""
    variance = np.mean(1 / noise.mean)
    ridge = RIDGE + variance / (np.vdot(cells, cells) / cells.shape[1] + variance)
    gram = columns.T @ columns + ridge * np.eye(columns.shape[1])
    return np.linalg.solve(gram, columns.T) @ cells


class Inference:
    """The factors of q, for x_t ~ N(A s_t, (w_t B)^-1). No update can lower `terms`.

    q(s_t) is joint over the sources. The weights w_t are given, and stay as they are.
    """

    UPDATES_PER_SWEEP = 7

    def __init__(
        self,
        cells: Array,
        weights: Array,
        priors: Priors,
        source_prior: SourcePrior[Any],
        start: Mixing,
    ) -> None:
        self.weights, self.priors, self.source_prior = weights, priors, source_prior
        self._weighted = cells * weights
        self._energy = np.einsum("nt,nt->n", self._weighted, cells)
        self._whitening = 1 / priors.scales, 1 / priors.scales**2
        self.noise, self.mixing = priors.noise, start
        # The prior on a direction is a Gaussian across it, as wide as the column is long.
        lengths = np.maximum(start.lengths, SHORTEST)
        across = np.eye(len(cells)) - priors.columns.T[:, :, None] * priors.columns.T[:, None, :]
        self._pull = across / (lengths**2 * priors.direction_variance)[:, None, None]
        self.ard = priors.ard.update(start.moments)
        sources = _demix(cells, self.columns, priors.noise) / lengths[:, None]
        self.belief = self._believe(priors.sources, sources, np.zeros_like(sources))
        self.update_sources()

    def sweeps(self, most: int, tolerance: float) -> Iterator[Factor]:
        """Yield after each update, until no column turns by `tolerance`. Faint ones count less."""
        for done in range(1, most + 1):
            before = self.columns
            self.update_mixing()
            yield factors.MIXING
            self.expand()
            yield factors.EXPANSION
            self.ard = self.priors.ard.update(self.mixing.moments, self.ard)
            yield ARD_FACTOR if self.ard.compensate else factors.PLAIN_ARD
            self.noise = self.priors.noise.observe(len(self.weights), self._squared_errors())
            yield factors.NOISE
            self.update_sources()
            yield factors.SOURCES
            self.update_source_model()
            yield self.source_prior.factor
            self.update_sources()
            yield factors.SOURCES
            if done % CHECK_EVERY == 0:
                turns = np.abs(self.columns - before).max(axis=0) * self.mixing.lengths
                if (turns * self.stands_out()).max() <= tolerance * self.mixing.lengths.max():
                    return

    def update_sources(self) -> None:
        scaled = self.mixing.mean.T * self.noise.mean
        coupling = scaled @ self.mixing.mean + np.diag(self.mixing.variances @ self.noise.mean)
        self.mean, self.variance, self._determinants, sums = source_posterior(
            scaled @ self._weighted,
            self.weights,
            coupling,
            self.belief.precision,
            self.belief.shift,
        )
        self._quadratic, self._gram = sums[:-1], sums[-1]
        self._cross = self._weighted @ self.mean.T
        self._linear = self.belief.shift @ self.mean.T
        self._sums_are_stale = False

    def update_source_model(self) -> None:
        self.belief = self._believe(self.belief.posterior, self.mean, self.variance)
        self._sums_are_stale = True

    def update_mixing(self) -> None:
        beta, gram = self.noise.mean, self._gram
        precision = self._column_precision + gram.diagonal()[:, None, None] * np.diag(beta)
        covariance = np.linalg.inv(precision)
        mixing = self.mixing.mean.copy()
        for m in range(len(gram)):
            mixing[:, m] = 0
            mixing[:, m] = covariance[m] @ (beta * (self._cross[:, m] - mixing @ gram[m]))
        self.mixing = Mixing(mixing, covariance)

    def expand(self) -> None:
        """Replace S by R S and A by A R^-1. Only the sums follow, until `update_sources`."""
        doubt = (self.mixing.variances @ self.noise.mean)[:, None, None] * self._gram
        rows, columns = best_shears(
            self._quadratic + doubt,
            self._linear,
            self.mixing.mean,
            self._column_precision,
            SHEAR_PASSES,
        )
        self.mixing = Mixing(columns, self.mixing.covariance)
        self._quadratic, self._gram = rows @ self._quadratic @ rows.T, rows @ self._gram @ rows.T
        self._cross, self._linear = self._cross @ rows.T, self._linear @ rows.T

    def terms(self) -> dict[str, float]:
        """The bound in nats. Each term but the first is a log prior plus its entropy."""
        length, (sensors, outputs) = len(self.weights), self.mixing.mean.shape
        log_2pi, moments = np.log(2 * np.pi), self.mixing.moments
        likelihood = 0.5 * (
            length * (self.noise.mean_log - log_2pi).sum()
            + sensors * np.log(self.weights).sum()
            - self.noise.mean @ self._squared_errors()
        )
        source_entropy = 0.5 * (length * outputs * (1 + log_2pi) - np.log(self._determinants).sum())
        mixing_entropy = 0.5 * (
            sensors * outputs * (1 + log_2pi) + np.linalg.slogdet(self.mixing.covariance)[1].sum()
        )
        own = dict(self.belief.terms())
        source_prior = own.pop("sources", 0) + self._source_quadratic()
        return {
            "likelihood": float(likelihood),
            "sources": float(source_prior - np.log(self.priors.scales).sum() + source_entropy),
            "mixing": float(self.ard.expected_log_prior(moments) + mixing_entropy),
            "direction": -0.5 * float(np.vdot(self._pull, moments)),
            "ARD": -self.ard.divergence(self.priors.ard),
            "noise": -self.noise.divergence(self.priors.noise),
            **own,
        }

    @property
    def columns(self) -> Array:
        """(N, M) unit columns. One that the cells say nothing about stays where it was."""
        lengths = self.mixing.lengths
        return np.divide(
            self.mixing.mean, lengths, out=self.priors.columns.copy(), where=lengths > SHORTEST
        )

    @property
    def sources(self) -> Array:
        """(M, L) posterior means, with the loudness that unit columns leave to them."""
        return self.mean * self.mixing.lengths[:, None]

    def stands_out(self) -> Array:
        """(M,) whether most of a source's energy is in cells three deviations away from zero."""
        squares = self.mean**2
        clear = np.einsum("mt,mt->m", squares, squares / (squares + 9 * self.variance))
        return clear > 0.5 * squares.sum(axis=1)

    def information(self) -> Array:
        """(M,) curvature of the likelihood in each direction, with the sources integrated out.

        The precision of q(A) takes the sources as known and is far too high. In truth a turn of
        one column is hidden by whatever else sounds in the same cell.
        """
        columns, power = self.columns, self.mixing.lengths[:, None] ** 2
        hiding = np.maximum(0, 1 - (columns.T @ columns) ** 2) @ (power / self.belief.precision)
        noise = np.mean(1 / self.noise.mean) / self.weights
        return (power * self.mean**2 / (noise + hiding)).sum(axis=1)

    @property
    def _column_precision(self) -> Array:
        return self.ard.precision + self._pull

    def _believe(self, current: Any, mean: Array, variance: Array) -> Belief[Any]:
        factor, squared = self._whitening
        found = self.source_prior.update(
            self.priors.sources, current, mean * factor, variance * squared
        )
        return Belief(found.precision * squared, found.shift * factor, found.terms, found.posterior)

    def _squared_errors(self) -> Array:
        """(N,) sum_t w_t E[(x_t - A s_t)^2]"""
        explained = ((2 * self._cross - self.mixing.mean @ self._gram) * self.mixing.mean).sum(
            axis=1
        )
        return (
            np.maximum(0, self._energy - explained) + self._gram.diagonal() @ self.mixing.variances
        )

    def _source_quadratic(self) -> float:
        if self._sums_are_stale:
            squares = np.vdot(self.belief.precision, self.mean**2 + self.variance)
            return float(np.vdot(self.belief.shift, self.mean) - 0.5 * squares)
        return float(np.trace(self._linear) - 0.5 * np.einsum("mmm->", self._quadratic))
