"""Binned Parzen sums against the sums written out in full."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import norm

from nsica.methods.parzen.descent import unit_rows
from nsica.methods.parzen.divergences import (
    CAUCHY_SCHWARZ,
    EUCLIDEAN,
    KULLBACK_LEIBLER,
    PairwiseDivergence,
    convex,
)
from nsica.methods.parzen.grid import Grid
from nsica.methods.parzen.likelihood_ratio import LikelihoodRatio

WIDTH = 0.4
FINE = Grid(WIDTH, nodes_per_width=8)
SIGNALS = np.random.default_rng(0).laplace(size=(3, 300)) / 1.5
DEMIXING = unit_rows(np.array([0.3, 1.2]))
DIVERGENCES = [KULLBACK_LEIBLER, EUCLIDEAN, CAUCHY_SCHWARZ, convex(-1), convex(-0.3), convex(1)]


def windows(signals, width=WIDTH):
    """(K, T, T)"""
    return norm.pdf(signals[:, :, None] - signals[:, None, :], scale=width)


def measured(divergence):
    return PairwiseDivergence(divergence, FINE)(DEMIXING, SIGNALS[:2])[0]


def test_sums_over_samples_match_the_tutorials_formulas():
    kernels = windows(DEMIXING @ SIGNALS[:2])
    p, q = kernels.prod(axis=0).mean(axis=1), kernels.mean(axis=2).prod(axis=0)
    m = (p + q) / 2
    assert measured(KULLBACK_LEIBLER) == pytest.approx(np.log(p / q).mean(), rel=0.02)
    assert measured(convex(-1)) == pytest.approx(np.log(m / np.sqrt(p * q)).mean(), rel=0.02)
    jensen_shannon = (p * np.log(p) + q * np.log(q)) / 2 - m * np.log(m)
    assert measured(convex(1)) == pytest.approx(jensen_shannon.mean(), rel=0.02)
    for alpha in (-0.5, 0.6):
        power = (1 + alpha) / 2
        gap = 2 / (1 - alpha**2) * (2 * m**power - p**power - q**power)
        assert measured(convex(alpha)) == pytest.approx(gap.mean(), rel=0.02)


def test_integrals_match_their_closed_forms():
    # The integral of two Gaussian windows' product is one window of twice the variance.
    kernels = windows(DEMIXING @ SIGNALS[:2], WIDTH * np.sqrt(2))
    pp, qq = kernels.prod(axis=0).mean(), kernels.mean(axis=(1, 2)).prod()
    pq = kernels.mean(axis=2).prod(axis=0).mean()
    assert measured(EUCLIDEAN) == pytest.approx(pp + qq - 2 * pq, rel=0.02)
    assert measured(CAUCHY_SCHWARZ) == pytest.approx(np.log(pp * qq / pq**2), rel=0.02)


def test_the_likelihood_ratio_matches_the_full_sums_up_to_its_constant():
    marginal = np.log(windows(DEMIXING @ SIGNALS[:2]).mean(axis=2)).sum(axis=0).mean()
    value, _ = LikelihoodRatio(FINE)(DEMIXING, SIGNALS[:2])
    assert value == pytest.approx(-np.log(np.sin(0.9)) - marginal, abs=0.005)


@pytest.mark.parametrize(
    "objective",
    [LikelihoodRatio(Grid(WIDTH)), *(PairwiseDivergence(d, Grid(WIDTH)) for d in DIVERGENCES)],
)
def test_gradients_match_finite_differences(objective):
    demixing = np.eye(3) + 0.3 * np.random.default_rng(1).standard_normal((3, 3))
    numeric = approx_fprime(demixing.ravel(), lambda w: objective(w.reshape(3, 3), SIGNALS)[0])
    assert objective(demixing, SIGNALS)[1].ravel() == pytest.approx(numeric, rel=1e-3, abs=1e-6)
