"""The compiled loops."""

import numpy as np
from numba import njit

from nsica.aliases import Array

CHUNK = 256  # cells whose matrices are inverted side by side, which lets the loops vectorise


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def source_posterior(
    projected: Array, weights: Array, coupling: Array, precision: Array, shift: Array
) -> tuple[Array, Array, Array, Array]:
    """q(s_t), of precision w_t coupling + diag(precision_t) and shift projected_t + shift_t.

    Returns the means and variances (M, L), the determinants of the precisions (L,), and
    (M + 1, M, M) sums of E[s s'] weighted by each source's `precision` and last by `weights`.
    """
    count, length = precision.shape
    mean, variance = np.zeros((count, length)), np.empty((count, length))
    determinant, sums = np.ones(length), np.zeros((count + 1, count, count))
    matrix, work = np.empty((count, count, CHUNK)), np.empty(CHUNK)
    for start in range(0, length, CHUNK):
        size = min(CHUNK, length - start)
        weight, product = weights[start : start + size], determinant[start : start + size]
        for i in range(count):
            for j in range(count):
                entry, value = matrix[i, j], coupling[i, j]
                for t in range(size):
                    entry[t] = weight[t] * value
            entry, own = matrix[i, i], precision[i, start : start + size]
            for t in range(size):
                entry[t] += own[t]
        _invert(matrix, product, work)
        for i in range(count):
            found = mean[i, start : start + size]
            for j in range(count):
                entry = matrix[i, j]
                seen, expected = projected[j, start : start + size], shift[j, start : start + size]
                for t in range(size):
                    found[t] += entry[t] * (seen[t] + expected[t])
            entry, found = matrix[i, i], variance[i, start : start + size]
            for t in range(size):
                found[t] = entry[t]
        for i in range(count):
            for j in range(i + 1):
                entry = matrix[i, j]
                left, right = mean[i, start : start + size], mean[j, start : start + size]
                for t in range(size):
                    work[t] = entry[t] + left[t] * right[t]
                for m in range(count + 1):
                    scale = precision[m, start : start + size] if m < count else weight
                    total = 0.0
                    for t in range(size):
                        total += scale[t] * work[t]
                    sums[m, i, j] += total
                    sums[m, j, i] = sums[m, i, j]
    return mean, variance, determinant, sums


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _invert(matrix: Array, determinant: Array, work: Array) -> None:
    """Gauss-Jordan in place on (M, M, cells); positive definite matrices need no pivoting."""
    count, size = len(matrix), len(determinant)
    for k in range(count):
        pivot = matrix[k, k]
        for t in range(size):
            determinant[t] *= pivot[t]
            work[t] = 1 / pivot[t]
            pivot[t] = 1.0
        for j in range(count):
            entry = matrix[k, j]
            for t in range(size):
                entry[t] *= work[t]
        for i in range(count):
            if i == k:
                continue
            entry = matrix[i, k]
            for t in range(size):
                work[t] = entry[t]
                entry[t] = 0.0
            for j in range(count):
                entry, above = matrix[i, j], matrix[k, j]
                for t in range(size):
                    entry[t] -= work[t] * above[t]


@njit(cache=True, nogil=True, error_model="numpy")
def best_shears(
    quadratic: Array, linear: Array, columns: Array, column_precision: Array, passes: int
) -> tuple[Array, Array]:
    """Find R of determinant 1 that raises the bound under S -> R S, A -> A R^-1.

    The terms that change are, over rows r_m of R and columns a_m of A R^-1,
    sum_m linear_m' r_m - r_m' quadratic_m r_m / 2 - a_m' column_precision_m a_m / 2.
    A shear, s_j += c s_m with a_m -= c a_j, leaves them quadratic in c, so each step is exact.
    Returns R and the new columns.
    """
    sensors, count = columns.shape
    rows, columns = np.eye(count), columns.copy()
    for _ in range(passes):
        for j in range(count):
            for m in range(count):
                if m == j:
                    continue
                slope, curvature = 0.0, 0.0
                for p in range(count):
                    slope += linear[j, p] * rows[m, p]
                    for q in range(count):
                        slope -= rows[m, p] * quadratic[j, p, q] * rows[j, q]
                        curvature += rows[m, p] * quadratic[j, p, q] * rows[m, q]
                for p in range(sensors):
                    for q in range(sensors):
                        slope += columns[p, j] * column_precision[m, p, q] * columns[q, m]
                        curvature += columns[p, j] * column_precision[m, p, q] * columns[q, j]
                step = slope / curvature
                for p in range(count):
                    rows[j, p] += step * rows[m, p]
                for p in range(sensors):
                    columns[p, m] -= step * columns[p, j]
    return rows, columns
