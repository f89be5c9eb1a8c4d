"""The state-space path against a dense Gaussian process."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from nsica.tracking.path import (
    CAUTION,
    UNKNOWN,
    ColumnBelief,
    basis_around,
    knot_weights,
    turn,
    velocity_weights,
)

XI, DECAY = 0.02, 0.3
BEND = 2 * DECAY * XI


def dense_kernel(first, second):
    """Of the integral of a process with the kernel xi exp(-lambda |t - t'|), from a vague start."""
    t, u = first[:, None], second[None]
    ends = np.exp(-DECAY * t) + np.exp(-DECAY * u) - np.exp(-DECAY * abs(t - u))
    return UNKNOWN + XI / DECAY**2 * (2 * DECAY * np.minimum(t, u) - 1 + ends)


def observe(prior, times, angles, noise, bend):
    information = np.full((len(times), 1, 1, 1), 1 / noise)
    return prior.update(knot_weights(times), angles[:, None, None] / noise, information, bend)


@pytest.mark.parametrize(
    ("times", "tolerance"),
    [([1.0], 1e-9), ([0.2, 0.4, 0.6, 0.8, 1.0], 0.02)],
    ids=["exact at the knots", "close between them"],
)
def test_frame_by_frame_matches_the_dense_posterior(times, tolerance):
    times, noise = np.array(times), 0.03**2
    every = np.concatenate([times + frame for frame in range(5)])
    seen = 0.4 * np.sin(0.7 * every) + 0.03 * np.random.default_rng(0).standard_normal(len(every))
    belief = ColumnBelief.unknown(np.array([[1.0, 0.0]]), XI, BEND)
    sense = np.linalg.det(belief.basis[0])

    for frame, angles in enumerate(seen.reshape(5, -1), start=1):
        start = np.arctan2(*belief.basis[0, 0, ::-1])
        prior = belief.predict()
        path = observe(prior, times, sense * (angles - start), noise, prior.bend)
        belief = replace(prior.hand_on(path, 0.0), xi=prior.xi, bend=prior.bend)

        past, now = every[: frame * len(times)], np.array([float(frame)])
        gain = np.linalg.solve(
            dense_kernel(past, past) + noise * np.eye(len(past)), dense_kernel(past, now)
        )[:, 0]
        variance = dense_kernel(now, now)[0, 0] - gain @ dense_kernel(past, now)[:, 0]
        angle = np.arctan2(*belief.basis[0, 0, ::-1])
        assert angle == pytest.approx(gain @ seen[: len(past)], abs=0.1 * tolerance)
        assert belief.covariance[0, 0, 0] == pytest.approx(variance, rel=tolerance + 1e-7)


def test_the_learned_bending_maximises_the_marginal_likelihood():
    times, noise = np.linspace(0, 1, 12), 1e-5
    angles = 0.3 * times**2 - 0.25 * times**3
    prior = ColumnBelief.unknown(np.array([[1.0, 0.0]]), XI, BEND).predict()
    prior = replace(prior, weight=np.zeros(1))
    bend = prior.bend
    for _ in range(50):
        bend = CAUTION * observe(prior, times, angles, noise, bend).bend

    def evidence(bend):
        weights = knot_weights(times)
        covariance = weights @ np.linalg.inv(prior.precision(bend)[0]) @ weights.T
        return multivariate_normal(cov=covariance + noise * np.eye(12)).logpdf(angles)

    assert evidence(bend) > max(evidence(0.95 * bend), evidence(1.05 * bend))


def test_the_divergence_is_what_the_evidence_lacks_of_the_expected_likelihood():
    times, noise = np.linspace(0, 1, 6), 1e-3
    angles, weights = 0.2 * np.cos(2 * times), knot_weights(times)
    prior = ColumnBelief.unknown(np.array([[1.0, 0.0]]), XI, BEND).predict()
    path = replace(observe(prior, times, angles, noise, prior.bend), bend=prior.bend)

    squares = (angles - path.angles(weights)[:, 0, 0]) ** 2 + path.variance(weights)[:, 0]
    expected = -0.5 * (squares / noise + np.log(2 * np.pi * noise)).sum()
    covariance = weights @ prior.expected().covariance[0] @ weights.T + noise * np.eye(6)
    evidence = multivariate_normal(cov=covariance).logpdf(angles)
    assert expected - prior.divergence(path)[0] == pytest.approx(evidence)


def test_velocity_weights_are_the_derivative_of_knot_weights():
    times = np.array([0.1, 0.5, 0.9, 1.3])
    slope = (knot_weights(times + 1e-6) - knot_weights(times - 1e-6)) / 2e-6
    np.testing.assert_allclose(velocity_weights(times), slope, atol=1e-6)


@pytest.mark.parametrize("sensors", [2, 3, 8])
def test_turning_keeps_a_basis_orthonormal_and_spans_the_angle(sensors):
    rng = np.random.default_rng(sensors)
    columns = rng.standard_normal((5, sensors))
    columns /= np.linalg.norm(columns, axis=1, keepdims=True)
    angles = 0.4 * rng.standard_normal((5, sensors - 1))
    turned = turn(basis_around(columns), angles)
    np.testing.assert_allclose(turned @ turned.mT - np.eye(sensors), 0, atol=1e-12)
    cosines = (turned[:, 0] * columns).sum(axis=1)
    np.testing.assert_allclose(cosines, np.cos(np.linalg.norm(angles, axis=1)))
