"""Joint diagonalisation of the sources' spatial scatter, bin by bin."""

import numpy as np
from numba import njit

from nsica.aliases import Array


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _form(matrices: Array, which: int, rows: Array, left: int, right: int) -> complex:
    """rows[left] matrices[which] rows[right]^H"""
    total = 0j
    for i in range(len(rows)):
        for j in range(len(rows)):
            total += rows[left, i] * matrices[which, i, j] * rows[right, j].conjugate()
    return total


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _turn_pair(weighted: Array, rows: Array, m: int, n: int) -> None:
    """Replace rows m and n by the best two in their span: generalised eigenvectors of V_m, V_n."""
    # Make the two rows orthonormal under V_n ...
    norm_n = _form(weighted, n, rows, n, n).real
    overlap = _form(weighted, n, rows, m, n) / norm_n
    for i in range(len(rows)):
        rows[m, i] -= overlap * rows[n, i]
    scale_m, scale_n = 1 / np.sqrt(_form(weighted, n, rows, m, m).real), 1 / np.sqrt(norm_n)
    for i in range(len(rows)):
        rows[m, i] *= scale_m
        rows[n, i] *= scale_n
    # ... then rotate them until V_m is diagonal too, with its smaller value in row m.
    gap = (_form(weighted, m, rows, n, n).real - _form(weighted, m, rows, m, m).real) / 2
    cross = _form(weighted, m, rows, m, n)
    size = np.sqrt(cross.real**2 + cross.imag**2)
    far = np.sqrt(gap**2 + size**2) + abs(gap) + 1e-100
    cos, sin = (far, cross) if gap >= 0 else (size, far * (cross / size if size else 1 + 0j))
    scale = 1 / np.sqrt(far**2 + size**2)
    for i in range(len(rows)):
        first, second = scale * rows[m, i], scale * rows[n, i]
        rows[m, i] = cos * first - sin * second
        rows[n, i] = sin.conjugate() * first + cos * second


@njit(cache=True, nogil=True, fastmath=True)
def diagonalise(
    demixing: Array,
    variances: Array,
    prior_scatter: Array,
    counts: Array,
    directions: Array,
    weights: Array,
    floor: float,
) -> tuple[Array, Array]:
    """Raise sum_m [-c_m log det R_m - tr(R_m^-1 S_m)], where R_m^-1 = W^H diag(g_m)^-1 W.

    S_m is `prior_scatter` (M, K, K, F) plus the sum over windows of `weights` (T, M, F) times
    u u^H + `floor` I, for `directions` u (T, K, F). `counts` c is (M, F). Every pair of rows of
    `demixing` W (K, K, F) takes its exact step, and then the `variances` g (M, K, F) take theirs.
    Returns the new W, with rows of unit length, and g.
    """
    sources, size, bins = variances.shape
    new_demixing, new_variances = np.empty_like(demixing), np.empty_like(variances)
    rows = np.empty((size, size), np.complex128)
    scatter = np.empty((sources, size, size), np.complex128)
    weighted = np.empty((size, size, size), np.complex128)
    for f in range(bins):
        for i in range(size):
            for j in range(size):
                rows[i, j] = demixing[i, j, f]
                for m in range(sources):
                    scatter[m, i, j] = prior_scatter[m, i, j, f]
                for t in range(len(directions)):
                    outer = directions[t, i, f] * directions[t, j, f].conjugate() + floor * (i == j)
                    for m in range(sources):
                        scatter[m, i, j] += weights[t, m, f] * outer
                for n in range(size):
                    total = 0j
                    for m in range(sources):
                        total += scatter[m, i, j] * (1 / variances[m, n, f])
                    weighted[n, i, j] = total
        for m in range(size):
            for n in range(m + 1, size):
                _turn_pair(weighted, rows, m, n)
        for n in range(size):
            length = 0.0
            for i in range(size):
                length += rows[n, i].real ** 2 + rows[n, i].imag ** 2
            for m in range(sources):
                new_variances[m, n, f] = _form(scatter, m, rows, n, n).real / counts[m, f] / length
            for i in range(size):
                new_demixing[n, i, f] = rows[n, i] * (1 / np.sqrt(length))
    return new_demixing, new_variances
