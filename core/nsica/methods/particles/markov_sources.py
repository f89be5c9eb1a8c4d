"""Compiled loops that draw each particle's sources from a mixture with Markov components."""

import math

import numpy as np
from numba import njit

from nsica.aliases import Array

GIBBS_SWEEPS = 2


@njit(cache=True, nogil=True)
def draw_components(
    signals: Array, variances: Array, transitions: Array, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """Filter forwards and sample backwards along R independent chains of K zero-mean Gaussians.

    `signals` is (R, T), `variances` (R, K) and `transitions` (R, K, K), from row to column.
    Returns the (R, T) components, their (R, K, K) transition counts, and the (R,) log
    likelihoods with the components summed out.
    """
    chains, length = signals.shape
    size = variances.shape[1]
    components = np.empty((chains, length), np.int64)
    counts = np.zeros((chains, size, size))
    log_likelihoods = np.zeros(chains)
    beliefs, odds = np.empty((length, size)), np.empty(size)
    heights, decays = np.empty(size), np.empty(size)
    for r in range(chains):
        for k in range(size):
            heights[k] = 1 / math.sqrt(2 * math.pi * variances[r, k])
            decays[k] = 0.5 / variances[r, k]
            odds[k] = 1 / size
        for t in range(length):
            total = 0.0
            for k in range(size):
                exponent = min(decays[k] * signals[r, t] ** 2, 50.0)
                odds[k] *= heights[k] * math.exp(-exponent)
                total += odds[k]
            log_likelihoods[r] += math.log(total)
            for k in range(size):
                beliefs[t, k] = odds[k] / total
            for k in range(size):
                odds[k] = 0.0
                for j in range(size):
                    odds[k] += beliefs[t, j] * transitions[r, j, k]

        after = -1
        for t in range(length - 1, -1, -1):
            total = 0.0
            for k in range(size):
                total += beliefs[t, k] * (transitions[r, k, after] if after >= 0 else 1.0)
                odds[k] = total
            mark, drawn = rng.random() * total, 0
            for k in range(size - 1):
                drawn += odds[k] < mark
            if after >= 0:
                counts[r, drawn, after] += 1
            components[r, t] = after = drawn
    return components, counts, log_likelihoods


@njit(cache=True, nogil=True)
def draw_sources(
    exact: Array, gram: Array, variances: Array, noise: float, rng: np.random.Generator
) -> Array:
    """Draw s from its Gaussian posterior under x = A s + noise, by Gibbs sweeps over the sources.

    `exact` is A^-1 x, (Q, M, T); `gram` is A'A, (Q, M, M); `variances` is the prior's, (Q, M, T).
    """
    particles, outputs, length = exact.shape
    sources = exact.copy()
    for q in range(particles):
        for _ in range(GIBBS_SWEEPS):
            for m in range(outputs):
                for t in range(length):
                    pull = gram[q, m, m] * sources[q, m, t]
                    for j in range(outputs):
                        pull += gram[q, m, j] * (exact[q, j, t] - sources[q, j, t])
                    gain = 1 / (gram[q, m, m] + noise / variances[q, m, t])
                    sources[q, m, t] = gain * pull + math.sqrt(gain * noise) * rng.standard_normal()
    return sources
