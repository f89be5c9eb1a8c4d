"""Coordinate ascent on the bound (23) for one set of cells."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from nsica.aliases import Array
from nsica.inspection import Factor
from nsica.priors import SourcePrior
from nsica.priors.ard import ARD_FACTOR, Ard
from nsica.priors.gamma import Gamma
from nsica.variational import factors
from nsica.variational.kernels import best_shears, source_posterior

SHEAR_PASSES = 3


@dataclass(frozen=True)
class Priors:
    """What is believed before the cells are seen."""

    columns: Array  # (N, M) expected unit directions
    direction_variance: Array  # (M,) of each direction about `columns`, per axis, in rad^2
    ard: Ard
    noise: Gamma  # (N,) precisions
    sources: Any  # the source prior's own data


class Inference:
    """The factors of q, for x_t ~ N(A s_t, (w_t B)^-1). No update can lower `terms`.

    q(s_t) is joint over the sources, and q(A) is a Gaussian for each column.
    """

    def __init__(
        self,
        cells: Array,
        weights: Array,
        priors: Priors,
        source_prior: SourcePrior[Any],
        start: Array,
    ) -> None:
        self.weights, self.priors, self.source_prior = weights, priors, source_prior
        self._weighted = cells * weights
        self._energy = np.einsum("nt,nt->n", self._weighted, cells)
        self.noise = priors.noise
        sensors, outputs = priors.columns.shape
        loudness, sources = self._first_guess(cells, start)
        self.mixing = start * loudness
        self._set_covariance(np.zeros((outputs, sensors, sensors)))
        across = np.eye(sensors) - np.einsum("im,jm->mij", priors.columns, priors.columns)
        self._pull = across / (loudness**2 * priors.direction_variance)[:, None, None]
        self.ard = priors.ard.update(self._moments)
        self.belief = source_prior.update(
            priors.sources, priors.sources, sources, np.zeros_like(sources)
        )
        self.update_sources()

    def sweeps(self, most: int, tolerance: float) -> Iterator[Factor]:
        """Yield after each update, until no source's image moves by `tolerance` of the whole."""
        for _ in range(most):
            before = self.columns
            # q(A) has no width until this first update, so the bound starts here.
            self.update_mixing()
            yield factors.MIXING
            self.expand()
            yield factors.EXPANSION
            self.ard = self.priors.ard.update(self._moments, self.ard)
            yield ARD_FACTOR
            self.noise = self.priors.noise.observe(len(self.weights), self._squared_errors())
            yield factors.NOISE
            self.update_sources()
            yield factors.SOURCES
            self.update_source_model()
            yield self.source_prior.factor
            self.update_sources()
            yield factors.SOURCES
            turn = np.abs(self.columns - before).max(axis=0) * self.lengths
            if turn.max() <= tolerance * self.lengths.max():
                return

    def update_sources(self) -> None:
        scaled = self.mixing.T * self.noise.mean
        coupling = scaled @ self.mixing + np.diag(self._variances @ self.noise.mean)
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
        self.belief = self.source_prior.update(
            self.priors.sources, self.belief.posterior, self.mean, self.variance
        )
        self._sums_are_stale = True

    def update_mixing(self) -> None:
        beta, gram = self.noise.mean, self._gram
        precision = self._column_precision + gram.diagonal()[:, None, None] * np.diag(beta)
        self._set_covariance(np.linalg.inv(precision))
        mixing = self.mixing.copy()
        for m in range(len(gram)):
            mixing[:, m] = 0
            mixing[:, m] = self._covariance[m] @ (beta * (self._cross[:, m] - mixing @ gram[m]))
        self.mixing = mixing

    def expand(self) -> None:
        """Replace S by R S and A by A R^-1. Only the sums follow, until `update_sources`."""
        doubt = (self._variances @ self.noise.mean)[:, None, None] * self._gram
        rows, self.mixing = best_shears(
            self._quadratic + doubt, self._linear, self.mixing, self._column_precision, SHEAR_PASSES
        )
        self._quadratic, self._gram = rows @ self._quadratic @ rows.T, rows @ self._gram @ rows.T
        self._cross, self._linear = self._cross @ rows.T, self._linear @ rows.T

    def terms(self) -> dict[str, float]:
        """The bound in nats. Each term but the first is a log prior plus its entropy."""
        length, (sensors, outputs) = len(self.weights), self.mixing.shape
        log_2pi, moments = np.log(2 * np.pi), self._moments
        likelihood = 0.5 * (
            length * (self.noise.mean_log - log_2pi).sum()
            + sensors * np.log(self.weights).sum()
            - self.noise.mean @ self._squared_errors()
        )
        source_entropy = 0.5 * (length * outputs * (1 + log_2pi) - np.log(self._determinants).sum())
        mixing_entropy = 0.5 * (
            sensors * outputs * (1 + log_2pi) + np.linalg.slogdet(self._covariance)[1].sum()
        )
        own = dict(self.belief.terms())
        return {
            "likelihood": float(likelihood),
            "sources": float(own.pop("sources", 0) + self._source_quadratic() + source_entropy),
            "mixing": float(self.ard.expected_log_prior(moments) + mixing_entropy),
            "direction": -0.5 * float(np.vdot(self._pull, moments)),
            "ARD": -self.ard.divergence(self.priors.ard),
            "noise": -self.noise.divergence(self.priors.noise),
            **own,
        }

    @property
    def lengths(self) -> Array:
        """(M,) of the columns, which carry the loudness."""
        return np.sqrt(np.einsum("nm,nm->m", self.mixing, self.mixing))

    @property
    def columns(self) -> Array:
        """(N, M) unit columns. One that the cells say nothing about stays where it was."""
        lengths = self.lengths
        return np.divide(self.mixing, lengths, out=self.priors.columns.copy(), where=lengths > 0)

    def information(self) -> Array:
        """(M,) curvature of the likelihood in each direction, with the sources integrated out.

        The precision of q(A) takes the sources as known and is far too high. In truth a turn of
        one column is hidden by whatever else sounds in the same cell.
        """
        columns, power = self.columns, self.lengths[:, None] ** 2
        hiding = np.maximum(0, 1 - (columns.T @ columns) ** 2) @ (power / self.belief.precision)
        noise = np.mean(1 / self.noise.mean) / self.weights
        return (power * self.mean**2 / (noise + hiding)).sum(axis=1)

    def _first_guess(self, cells: Array, columns: Array) -> tuple[Array, Array]:
        """Each column's loudness, and sources of unit power, by a regularised inverse."""
        noise = np.mean(1 / self.noise.mean)
        power = np.vdot(cells, cells) / cells.shape[1] + noise
        ridge = (RIDGE + noise / power) * np.eye(columns.shape[1])
        sources = np.linalg.solve(columns.T @ columns + ridge, columns.T) @ cells
        loudness = np.sqrt(np.einsum("mt,mt->m", sources, sources) / cells.shape[1] + 1e-3 * noise)
        return loudness, sources / loudness[:, None]

    def _set_covariance(self, covariance: Array) -> None:
        self._covariance = covariance  # (M, N, N)
        self._variances = covariance.diagonal(axis1=1, axis2=2)

    @property
    def _moments(self) -> Array:
        """(M, N, N) E[a a']"""
        return self._covariance + self.mixing.T[:, :, None] * self.mixing.T[:, None, :]

    @property
    def _column_precision(self) -> Array:
        return self.ard.precision + self._pull

    def _squared_errors(self) -> Array:
        """(N,) sum_t w_t E[(x_t - A s_t)^2]"""
        explained = ((2 * self._cross - self.mixing @ self._gram) * self.mixing).sum(axis=1)
        return np.maximum(0, self._energy - explained) + self._gram.diagonal() @ self._variances

    def _source_quadratic(self) -> float:
        if self._sums_are_stale:
            squares = np.vdot(self.belief.precision, self.mean**2 + self.variance)
            return float(np.vdot(self.belief.shift, self.mean) - 0.5 * squares)
        return float(np.trace(self._linear) - 0.5 * np.einsum("mmm->", self._quadratic))


RIDGE = 1e-3
