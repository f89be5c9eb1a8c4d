"""The likelihood of a frame's cells with the sources integrated out, and its derivatives.

A cell is x = A s + e with s ~ N(mu, diag(v)) and e ~ N(0, n I), so x ~ N(A mu, C) with
C = A diag(v) A' + n I. All algebra is done on the M x M matrix S = (A'A + diag(n / v))^-1:

    E[s] = mu + S A'(x - A mu)      Cov[s] = n S      C^-1 = (I - A S A') / n

A column that is uncertain, or that moves within a block, leaks its source in every direction,
so a cell's noise is n = floor + sum_m blur_m (v_m + mu_m^2).
"""

from dataclasses import dataclass

import numpy as np

from nsica.aliases import Array
from nsica.tracking.model import Blocks, CellPosterior, CellPrior
from nsica.tracking.score import column_gradient, column_information, discount_variances
from nsica.tracking.vectors import add_scaled, compiled, smooth
from nsica.tracking.wiener import cell_noise, filter_block, invert, unexplained_power

GATE = 0.8
"""A cell is evidence for a column only where the source's share, averaged nearby, exceeds this.
Otherwise a silent source's column would be pulled onto its neighbour."""
GATE_REACH = 3  # cells on either side
LONE_TONE = 0.1  # a cell passes alone if it falls short of a whole share by this much less


@dataclass(frozen=True)
class Gate:
    """Which cells count as evidence.

    Doubt belongs here and not in the likelihood, where noise that is assumed but absent would
    draw the columns together.
    """

    share: float
    dominance: float  # the least ratio of the source's variance to any other's
    floor: float  # further noise
    blur: Array  # (B, M) further blur


@dataclass(frozen=True)
class Evidence:
    """What each block says of each column, to second order."""

    gradient: Array  # (B, M, N) of the log likelihood, with the variances profiled out
    information: Array  # (B, M, N, N), Fisher's
    support: Array  # (B, M) cells that passed the gate


@dataclass(frozen=True)
class Inference:
    """The result of one pass over the cells."""

    sources: CellPosterior
    evidence: Evidence | None
    unexplained: Array  # (B, K) mean square of a component of x - A E[s], per free dimension; N > M
    noise: Array  # (B, K)
    determinants: Array  # (B, K) of C / n
    misfit: Array  # (B,) sum of (x - A mu)' C^-1 (x - A mu)

    def log_likelihood(self, blocks: Blocks) -> Array:
        """(B,) log density of each block."""
        _, components, sensors, _ = blocks.cells.shape
        volume = sensors * np.log(2 * np.pi * self.noise) + np.log(self.determinants)
        return -0.5 * blocks.weight * (components * volume.sum(axis=1) + self.misfit)


def infer(
    blocks: Blocks,
    columns: Array,
    blur: Array,
    floor: Array,
    prior: CellPrior,
    gate: Gate | None = None,
) -> Inference:
    """One pass with (B, M, N) `columns`, (B, M) `blur` and a (B, K) noise `floor`.

    Evidence on the columns is gathered only if a `gate` is given.
    """
    count, components, sensors, width = blocks.cells.shape
    outputs = columns.shape[1]
    shape = (count, components, outputs, width)
    means = np.zeros(shape) if prior.means is None else np.array(prior.means, order="C")
    shares = np.empty((count, outputs, width))
    unexplained, noise, determinants = np.zeros((3, count, width))
    misfit = np.empty(count)
    gathered = count if gate is not None else 0
    gradient = np.empty((gathered, outputs, sensors))
    information = np.empty((gathered, outputs, sensors, sensors))
    support = np.empty((gathered, outputs))
    blur = np.ascontiguousarray(blur)
    _pass_over_blocks(
        (blocks.cells, np.ascontiguousarray(columns), blur, floor),
        np.ascontiguousarray(prior.variances),
        (gate.share, gate.dominance, gate.floor, np.ascontiguousarray(gate.blur))
        if gate
        else (0.0, 0.0, 0.0, blur),
        (means, shares, unexplained, noise, determinants, misfit),
        (gradient, information, support),
    )
    evidence = Evidence(blocks.weight * gradient, blocks.weight * information, support)
    return Inference(
        CellPosterior(prior, means, shares),
        evidence if gathered else None,
        unexplained,
        noise,
        determinants,
        misfit,
    )


@compiled
def _pass_over_blocks(given: tuple, variances: Array, gate: tuple, out: tuple, told: tuple) -> None:
    cells, columns, blur, floor = given
    means, shares, unexplained, noise, determinants, misfit = out
    least_share, dominance, gate_floor, gate_blur = gate
    gradient, information, support = told
    count, components, sensors, width = cells.shape
    outputs = columns.shape[1]
    inverse = np.empty((outputs, outputs, width))
    residual = np.empty((components, sensors, width))
    excess = np.empty((outputs, width))
    for b in range(count):
        a, v, n = columns[b], variances[b], noise[b]
        cell_noise(floor[b], blur[b], v, means[b], n)
        invert(a, v, n, inverse, determinants[b], shares[b])
        misfit[b] = filter_block(cells[b], a, v, n, inverse, means[b], residual, excess)
        if sensors > outputs:
            unexplained_power(residual, shares[b], unexplained[b])
        if not len(gradient):
            continue
        for m in range(outputs):
            for k in range(width):
                excess[m, k] = excess[m, k] / (shares[b, m, k] + 1e-6) - 1
        for m in range(outputs):
            passed = _gate(m, shares[b, m], v, n, least_share, gate_floor, gate_blur[b])
            if dominance:
                _keep_dominant(m, v, dominance, passed)
            support[b, m] = passed.sum()
            column_gradient(m, a, n, passed, inverse, means[b], residual, gradient[b, m])
            discount_variances(m, a, v, n, passed, inverse, excess, components, gradient[b, m])
            column_information(m, a, n, passed, inverse, means[b], information[b, m])


@compiled
def _gate(m: int, g: Array, v: Array, n: Array, least: float, floor: float, blur: Array) -> Array:
    """1 where source m would stand out even if the noise were `floor` plus the others' leaks."""
    width = len(g)
    doubted, passed = np.full(width, floor), np.empty(width)
    for j in range(len(v)):
        add_scaled(doubted, blur[j] * (j != m), v[j])
    for k in range(width):
        doubted[k] = g[k] / (g[k] + (1 - g[k]) * (1 + doubted[k] / n[k]))
    smooth(doubted, GATE_REACH, passed)
    for k in range(width):
        passed[k] = (passed[k] >= least) | (doubted[k] >= 1 - (1 - least) * LONE_TONE)
    return passed


@compiled
def _keep_dominant(m: int, v: Array, dominance: float, passed: Array) -> None:
    """With more sources than sensors, a column can mimic any blend of the others."""
    for j in range(len(v)):
        for k in range(len(passed)):
            passed[k] *= j == m or v[m, k] > dominance * v[j, k]
