"""The likelihood of a frame's cells with the sources integrated out, and its derivatives.

A cell is x = A s + e with s ~ N(mu, diag(v)) and e ~ N(0, n I), so x ~ N(A mu, C) with
C = A diag(v) A' + n I. All algebra is done on the M x M matrix S = (A'A + diag(n / v))^-1:

    E[s] = mu + S A'(x - A mu)      Cov[s] = n S      C^-1 = (I - A S A') / n

A column that is uncertain, or that moves within a block, leaks its source in every direction,
so a cell's noise is n = floor + sum_m blur_m (v_m + mu_m^2).
"""

from dataclasses import dataclass, replace

import numpy as np
from numba import njit

from nsica.aliases import Array
from nsica.tracking.model import Blocks, CellPosterior, CellPrior

GATE = 0.8
"""A cell is evidence for a column only where the source's share, averaged nearby, exceeds this.
Otherwise a silent source's column would be pulled onto its neighbour."""
GATE_REACH = 3
LONE_TONE = 0.1
DOMINANCE = 0.5

compiled = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


@dataclass(frozen=True)
class Gate:
    """Which cells count as evidence. It doubts more than the likelihood does, because noise
    that is assumed but absent would draw the columns together."""

    share: float
    floor: float  # further noise
    blur: Array  # (B, M) further blur


@dataclass(frozen=True)
class Evidence:
    """What each block says of each column, to second order."""

    gradient: Array  # (B, M, N) of the log likelihood
    information: Array  # (B, M, N, N), Fisher's
    support: Array  # (B, M) cells that passed the gate


@dataclass(frozen=True)
class Inference:
    """The result of one pass over the cells."""

    sources: CellPosterior
    evidence: Evidence | None
    unexplained: Array  # (B, K) mean square of a component of x - A E[s], per free dimension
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
    unexplained, noise, determinants = np.empty((3, count, width))
    misfit = np.empty(count)
    gathered = count if gate is not None else 0
    gradient = np.empty((gathered, outputs, sensors))
    information = np.empty((gathered, outputs, sensors, sensors))
    support = np.empty((gathered, outputs))
    blur = np.ascontiguousarray(blur)
    _pass_over_blocks(
        (blocks.cells, np.ascontiguousarray(columns), blur, floor),
        np.ascontiguousarray(prior.variances),
        (gate.share, gate.floor, np.ascontiguousarray(gate.blur)) if gate else (0.0, 0.0, blur),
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


def steadied(blocks: Blocks, velocities: Array, sources: Array) -> Blocks:
    """The blocks as if the columns stood still within each: x - t A' s(t).

    `velocities` is (B, M, N), and `sources` holds (B, R, M, K) cells.
    """
    if blocks.ramp is None:
        return blocks
    cells = blocks.cells.copy()
    _subtract_motion(cells, blocks.ramp, np.ascontiguousarray(velocities), sources)
    return replace(blocks, cells=cells)


@compiled
def _subtract_motion(cells: Array, ramp: Array, velocities: Array, sources: Array) -> None:
    count, _, outputs, width = sources.shape
    timed = np.empty(width)
    for b in range(count):
        for m in range(outputs):
            for r in range(2):
                other, sign = sources[b, 1 - r, m], 1 - 2 * r
                for k in range(width):
                    timed[k] = 0.0
                for j in range(1, len(ramp) + 1):
                    _add_scaled(timed[j:], sign * ramp[j - 1], other[: width - j])
                    _add_scaled(timed[: width - j], -sign * ramp[j - 1], other[j:])
                for n in range(cells.shape[2]):
                    _add_scaled(cells[b, r, n], -velocities[b, m, n], timed)


@compiled
def _pass_over_blocks(given: tuple, variances: Array, gate: tuple, out: tuple, told: tuple) -> None:
    cells, columns, blur, floor = given
    means, shares, unexplained, noise, determinants, misfit = out
    gradient, information, support = told
    count, components, sensors, width = cells.shape
    outputs = columns.shape[1]
    inverse = np.empty((outputs, outputs, width))
    residual = np.empty((components, sensors, width))
    excess = np.empty((outputs, width))
    for b in range(count):
        a, v, n = columns[b], variances[b], noise[b]
        _cell_noise(floor[b], blur[b], v, means[b], n)
        _invert(a, v, n, inverse, determinants[b], shares[b])
        misfit[b] = _wiener(cells[b], a, v, n, inverse, means[b], residual, excess)
        _unexplained(residual, shares[b], unexplained[b])
        if not len(gradient):
            continue
        for m in range(outputs):
            for k in range(width):
                excess[m, k] = excess[m, k] / (shares[b, m, k] + 1e-6) - 1
        for m in range(outputs):
            passed = _gate(m, shares[b, m], v, n, gate[0], gate[1], gate[2][b])
            if outputs > sensors:
                _keep_dominant(m, v, passed)
            support[b, m] = passed.sum()
            _gradient(m, a, n, passed, inverse, means[b], residual, gradient[b, m])
            _discount_variances(m, a, v, n, passed, inverse, excess, components, gradient[b, m])
            _information(m, a, n, passed, inverse, means[b], information[b, m])


@compiled
def _cell_noise(floor: Array, blur: Array, v: Array, mu: Array, n: Array) -> None:
    components, outputs, width = mu.shape
    for k in range(width):
        n[k] = floor[k]
    for m in range(outputs):
        _add_scaled(n, blur[m], v[m])
        for r in range(components):
            for k in range(width):
                n[k] += blur[m] / components * mu[r, m, k] ** 2


@compiled
def _invert(a: Array, v: Array, n: Array, s: Array, determinant: Array, shares: Array) -> None:
    """S by Gauss-Jordan elimination in place; det(C / n); the shares g = 1 - n S_mm / v_m."""
    outputs, width = v.shape
    for i in range(outputs):
        for j in range(outputs):
            overlap = _dot(a[i], a[j])
            for k in range(width):
                s[i, j, k] = overlap
        for k in range(width):
            shares[i, k] = n[k] / v[i, k]
            s[i, i, k] += shares[i, k]
    factor = np.empty(width)
    for k in range(width):
        determinant[k] = 1.0
    for p in range(outputs):
        for k in range(width):
            determinant[k] *= s[p, p, k] / shares[p, k]
            factor[k] = 1.0 / s[p, p, k]
            s[p, p, k] = 1.0
        for j in range(outputs):
            for k in range(width):
                s[p, j, k] *= factor[k]
        for i in range(outputs):
            if i != p:
                for k in range(width):
                    factor[k] = s[i, p, k]
                    s[i, p, k] = 0.0
                for j in range(outputs):
                    for k in range(width):
                        s[i, j, k] -= factor[k] * s[p, j, k]
    for m in range(outputs):
        for k in range(width):
            shares[m, k] = max(1.0 - shares[m, k] * s[m, m, k], 0.0)


@compiled
def _wiener(
    x: Array, a: Array, v: Array, n: Array, s: Array, means: Array, left: Array, gain: Array
) -> float:
    """Turn `means` from the prior's into the posterior's, and return the misfit.

    `left` receives x - A E[s], and `gain` the mean of (E[s] - mu)^2 / v over the components.
    """
    components, sensors, width = x.shape
    outputs = len(a)
    projected, change = np.empty((outputs, width)), np.empty(width)
    misfit = 0.0
    for m in range(outputs):
        for k in range(width):
            gain[m, k] = 0.0
    for r in range(components):
        for i in range(sensors):
            for k in range(width):
                left[r, i, k] = x[r, i, k]
            for m in range(outputs):
                _add_scaled(left[r, i], -a[m, i], means[r, m])
        for m in range(outputs):
            for k in range(width):
                projected[m, k] = 0.0
            for i in range(sensors):
                _add_scaled(projected[m], a[m, i], left[r, i])
        for m in range(outputs):
            for k in range(width):
                change[k] = 0.0
            for j in range(outputs):
                for k in range(width):
                    change[k] += s[m, j, k] * projected[j, k]
            for k in range(width):
                means[r, m, k] += change[k]
                square = change[k] ** 2 / v[m, k]
                gain[m, k] += square / components
                misfit += square
            for i in range(sensors):
                _add_scaled(left[r, i], -a[m, i], change)
        for i in range(sensors):
            for k in range(width):
                misfit += left[r, i, k] ** 2 / n[k]
    return misfit


@compiled
def _unexplained(residual: Array, shares: Array, power: Array) -> None:
    components, sensors, width = residual.shape
    free = np.full(width, float(sensors))
    for m in range(len(shares)):
        _add_scaled(free, -1.0, shares[m])
    for k in range(width):
        power[k] = 0.0
    for r in range(components):
        for i in range(sensors):
            for k in range(width):
                power[k] += residual[r, i, k] ** 2
    for k in range(width):
        power[k] /= components * max(free[k], 1.0)


@compiled
def _gate(m: int, g: Array, v: Array, n: Array, least: float, floor: float, blur: Array) -> Array:
    """1 where source m would stand out even if the noise were `floor` plus the others' leaks."""
    width = len(g)
    doubted, passed = np.full(width, floor), np.empty(width)
    for j in range(len(v)):
        _add_scaled(doubted, blur[j] * (j != m), v[j])
    for k in range(width):
        doubted[k] = g[k] / (g[k] + (1 - g[k]) * (1 + doubted[k] / n[k]))
    smooth(doubted, GATE_REACH, passed)
    for k in range(width):
        passed[k] = (passed[k] >= least) | (doubted[k] >= 1 - (1 - least) * LONE_TONE)
    return passed


@compiled
def _keep_dominant(m: int, v: Array, passed: Array) -> None:
    """With more sources than sensors, a column can mimic any blend of the others."""
    for j in range(len(v)):
        for k in range(len(passed)):
            passed[k] *= j == m or v[m, k] > DOMINANCE * v[j, k]


@compiled
def _gradient(
    m: int, a: Array, n: Array, passed: Array, s: Array, means: Array, left: Array, out: Array
) -> None:
    """d log p / d a_m = sum over cells and components of (x - A E[s]) E[s_m] / n - A S_m."""
    components, sensors, width = left.shape
    scaled = np.empty(width)
    for i in range(sensors):
        out[i] = 0.0
    for r in range(components):
        for k in range(width):
            scaled[k] = passed[k] * means[r, m, k] / n[k]
        for i in range(sensors):
            out[i] += _dot(scaled, left[r, i])
    for j in range(len(a)):
        _add_scaled(out, -components * _dot(passed, s[m, j]), a[j])


@compiled
def _discount_variances(
    m: int,
    a: Array,
    v: Array,
    n: Array,
    passed: Array,
    s: Array,
    excess: Array,
    times: int,
    out: Array,
) -> None:
    """Take from the gradient what a change of the sources' variances would explain as well.

    `excess` is (E[s_j] - mu_j)^2 / (v_j g_j) - 1, which is zero on average if v_j is right. This
    makes the gradient the efficient score: a wrong envelope no longer biases the columns.
    """
    weights = np.empty(len(n))
    for j in range(len(a)):
        for k in range(len(n)):
            overlap = 1.0 if j == m else -n[k] * s[j, m, k] / v[j, k]
            weights[k] = passed[k] * excess[j, k] * overlap
        for q in range(len(a)):
            _add_scaled(out, -times * _dot(weights, s[j, q]), a[q])


@compiled
def _information(
    m: int, a: Array, n: Array, passed: Array, s: Array, means: Array, out: Array
) -> None:
    """Sum of E[s_m]^2 C^-1 + (A S_m)(A S_m)' over cells and components.

    Its expectation is Fisher's information. With the observed E[s_m]^2 in place of its
    expectation, a step does not overshoot on a tone that is louder than its envelope.
    """
    outputs, sensors = a.shape
    components, weights = len(means), np.zeros(len(n))
    for r in range(components):
        for k in range(len(n)):
            weights[k] += passed[k] * means[r, m, k] ** 2 / (components * n[k])
    total = weights.sum()
    for i in range(sensors):
        for j in range(sensors):
            out[i, j] = components * total * (i == j)
    row = np.empty(sensors)
    for p in range(outputs):
        for i in range(sensors):
            row[i] = 0.0
        for q in range(outputs):
            inner = 0.0
            for k in range(len(n)):
                inner += passed[k] * s[m, p, k] * s[m, q, k] - weights[k] * s[p, q, k]
            _add_scaled(row, components * inner, a[q])
        for i in range(sensors):
            _add_scaled(out[i], a[p, i], row)


@compiled
def smooth(values: Array, reach: int, out: Array) -> None:
    """The mean over the `reach` neighbours on either side, as far as there are any."""
    width = len(values)
    for k in range(width):
        out[k] = values[k]
    for shift in range(1, min(reach + 1, width)):
        _add_scaled(out[shift:], 1.0, values[: width - shift])
        _add_scaled(out[: width - shift], 1.0, values[shift:])
    for k in range(width):
        out[k] /= 1 + min(k, reach) + min(width - 1 - k, reach)


@compiled
def _dot(first: Array, second: Array) -> float:
    total = 0.0
    for k in range(len(first)):
        total += first[k] * second[k]
    return total


@compiled
def _add_scaled(target: Array, scale: float, values: Array) -> None:
    for k in range(len(target)):
        target[k] += scale * values[k]
