"""The sources' posterior in the K cells of one block, in the notation of `cells`.

x is (R, N, K), a is (M, N) with a column in each row, v is (M, K), n is (K,) and s, the matrix S,
is (M, M, K). Results are written into arrays that the caller provides.
"""

import numpy as np

from nsica.aliases import Array
from nsica.tracking.vectors import add_scaled, compiled, dot


@compiled
def cell_noise(floor: Array, blur: Array, v: Array, mu: Array, n: Array) -> None:
    """n = floor + sum_m blur_m (v_m + mu_m^2)"""
    components, outputs, width = mu.shape
    for k in range(width):
        n[k] = floor[k]
    for m in range(outputs):
        add_scaled(n, blur[m], v[m])
        for r in range(components):
            for k in range(width):
                n[k] += blur[m] / components * mu[r, m, k] ** 2


@compiled
def invert(a: Array, v: Array, n: Array, s: Array, determinant: Array, shares: Array) -> None:
    """S by Gauss-Jordan elimination in place; det(C / n); the shares g = 1 - n S_mm / v_m."""
    outputs, width = v.shape
    for i in range(outputs):
        for j in range(outputs):
            overlap = dot(a[i], a[j])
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
def filter_block(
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
                add_scaled(left[r, i], -a[m, i], means[r, m])
        for m in range(outputs):
            for k in range(width):
                projected[m, k] = 0.0
            for i in range(sensors):
                add_scaled(projected[m], a[m, i], left[r, i])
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
                add_scaled(left[r, i], -a[m, i], change)
        for i in range(sensors):
            for k in range(width):
                misfit += left[r, i, k] ** 2 / n[k]
    return misfit


@compiled
def unexplained_power(residual: Array, shares: Array, power: Array) -> None:
    """The residual's mean square in each of the dimensions that the sources leave free."""
    components, sensors, width = residual.shape
    free = np.full(width, float(sensors))
    for m in range(len(shares)):
        add_scaled(free, -1.0, shares[m])
    for k in range(width):
        power[k] = 0.0
    for r in range(components):
        for i in range(sensors):
            for k in range(width):
                power[k] += residual[r, i, k] ** 2
    for k in range(width):
        power[k] /= components * max(free[k], 1.0)
