"""The particle filters' parts against dense or enumerated references."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import norm

from nsica.methods.particles.cloud import resample
from nsica.methods.particles.markov_sources import draw_components, draw_sources
from nsica.methods.smc_ica import kalman_update


def test_the_kalman_update_equals_the_dense_filter_on_the_stacked_matrix():
    rng = np.random.default_rng(0)
    columns, sources, block = (rng.standard_normal(shape) for shape in [(2, 2), (2, 5), (2, 5)])
    covariance, noise = np.array([[0.5, 0.2], [0.2, 0.3]]), 0.1
    mean, dense = columns.T.ravel(), np.kron(covariance, np.eye(2))
    for s, x in zip(sources.T, block.T, strict=True):
        observe = np.kron(s, np.eye(2))
        gain = dense @ observe.T @ np.linalg.inv(observe @ dense @ observe.T + noise * np.eye(2))
        mean, dense = mean + gain @ (x - observe @ mean), dense - gain @ observe @ dense

    found, narrowed = kalman_update(columns[None], covariance[None], sources[None], block, noise)
    assert found[0].T.ravel() == pytest.approx(mean)
    assert np.kron(narrowed[0], np.eye(2)) == pytest.approx(dense)


def test_components_are_drawn_from_their_enumerated_posterior():
    signal, variances = np.array([0.2, 1.0, -0.4]), np.array([0.1, 2.0])
    transitions, draws = np.array([[0.9, 0.1], [0.3, 0.7]]), 20_000
    paths = np.array(list(product(range(2), repeat=3)))
    joint = 0.5 * transitions[paths[:, :-1], paths[:, 1:]].prod(axis=1)
    joint *= norm.pdf(signal, scale=np.sqrt(variances[paths])).prod(axis=1)

    repeated = (np.repeat(part[None], draws, axis=0) for part in (signal, variances, transitions))
    components, counts, fits = draw_components(*repeated, np.random.default_rng(0))
    assert fits == pytest.approx(np.log(joint.sum()))
    assert np.bincount(components @ [4, 2, 1]) / draws == pytest.approx(
        joint / joint.sum(), abs=0.01
    )
    assert counts[:, 0, 1].sum() == (np.diff(components) == 1).sum()


def test_sources_are_drawn_from_their_gaussian_posterior():
    mixing, exact = np.array([[1.0, 0.2], [0.0, 0.98]]), np.array([1.0, -0.5])
    variances, noise, draws = np.array([1.0, 0.05]), 0.1, 20_000
    gram = mixing.T @ mixing
    covariance = np.linalg.inv(gram / noise + np.diag(1 / variances))
    exacts, priors = (np.repeat(part[None, :, None], draws, axis=2) for part in (exact, variances))
    drawn = draw_sources(exacts, gram[None], priors, noise, np.random.default_rng(0))[0]
    assert drawn.mean(axis=1) == pytest.approx(covariance @ gram @ exact / noise, abs=0.01)
    assert np.cov(drawn) == pytest.approx(covariance, abs=0.003)


@pytest.mark.parametrize("seed", range(5))
def test_resampling_copies_each_particle_in_proportion_to_its_weight(seed):
    rng = np.random.default_rng(seed)
    weights = rng.dirichlet(np.full(50, 0.5))
    copies = np.bincount(resample(np.log(weights) + 900, rng), minlength=50)
    assert np.abs(copies - 50 * weights).max() < 1
