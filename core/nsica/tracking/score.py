"""What the cells of one block say of column m. Arrays are as in `wiener`.

`passed` (K,) is 1 in the cells that count and 0 elsewhere.
"""

import numpy as np

from nsica.aliases import Array
from nsica.tracking.vectors import add_scaled, compiled, dot


@compiled
def column_gradient(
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
            out[i] += dot(scaled, left[r, i])
    for j in range(len(a)):
        add_scaled(out, -components * dot(passed, s[m, j]), a[j])


@compiled
def discount_variances(
    m: int,
    a: Array,
    v: Array,
    n: Array,
    passed: Array,
    s: Array,
    excess: Array,
    components: int,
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
            add_scaled(out, -components * dot(weights, s[j, q]), a[q])


@compiled
def column_information(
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
            add_scaled(row, components * inner, a[q])
        for i in range(sensors):
            add_scaled(out[i], a[p, i], row)
