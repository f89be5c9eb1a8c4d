"""The bound (23): it only climbs, and it is the number that its definition gives."""

import itertools

import numpy as np
import pytest
from scipy import stats
from scipy.special import digamma, logsumexp, softmax

import nsica
from nsica.methods import make_settings
from nsica.priors import PriorOptions
from nsica.priors.ard import Ard
from nsica.priors.gamma import Gamma
from nsica.priors.markov import MarkovPrior, SwitchingPrior
from nsica.priors.mixture import MixturePrior
from nsica.scenes import PRESETS, render
from nsica.variational.cells import Blocks
from nsica.variational.inference import Inference, Mixing, Priors
from nsica.variational.start import unit

DRAWS = 40_000


def random_inference(seed, sensors, outputs, length, kind=MixturePrior, wishart=True, components=4):
    rng = np.random.default_rng(seed)
    cells = rng.normal(size=(sensors, outputs)) @ rng.laplace(size=(outputs, length))
    cells += 0.2 * rng.normal(size=cells.shape)
    source_prior = kind(PriorOptions(outputs, components, strength=6.0, sparse=False))
    priors = Priors(
        unit(rng.normal(size=(sensors, outputs))),
        rng.uniform(0.01, 1, outputs),
        Ard.initial(outputs, sensors, wishart, shape=2.0, rate=1.0, spare_dof=2.0),
        Gamma(np.full(sensors, 5.0), rng.uniform(0.1, 1, sensors)),
        source_prior.initial(),
        rng.uniform(0.7, 1.6, (outputs, length)),
    )
    guess = Mixing.guess(cells, priors.columns, priors.noise)
    return cells, Inference(cells, rng.uniform(0.3, 1, length), priors, source_prior, guess)


def assert_climbs(bounds):
    assert np.diff(bounds).min() > -1e-9 * np.abs(bounds).max()
    assert bounds[-1] > bounds[0]


@pytest.mark.parametrize("kind", [MixturePrior, MarkovPrior, SwitchingPrior])
@pytest.mark.parametrize("sensors, outputs", [(2, 1), (2, 2), (3, 3), (5, 3)])
@pytest.mark.parametrize("wishart", [False, True])
def test_no_update_lowers_the_bound_of_a_random_problem(kind, sensors, outputs, wishart):
    _, fit = random_inference(sensors + outputs, sensors, outputs, 300, kind, wishart)
    assert_climbs([sum(fit.terms().values()) for _ in fit.sweeps(8, 0.0)])


@pytest.mark.parametrize(
    "method, scene",
    [("nb-ica", "paper"), ("nb-ica", "spare"), ("ovb-ica", "still"), ("s-ica", "still")],
)
def test_no_update_lowers_the_bound_of_real_frames(method, scene):
    run = nsica.Run(render(PRESETS[scene]), method, make_settings(method)).finish()
    for frame in (0, 7, 10, 19):
        detail = run.inspect(frame)
        bounds = [sum(snapshot.terms.values()) for _, snapshot in detail.updates]
        assert_climbs(bounds)
        assert bounds[-1] == pytest.approx(detail.record.free_energy)


def draw_gamma(posterior, prior, rng):
    """Draws (DRAWS, ...) from the posterior, and each draw's log prior minus log posterior."""
    q, p = (stats.gamma(gamma.shape, scale=1 / gamma.rate) for gamma in (posterior, prior))
    drawn = q.rvs((DRAWS, *posterior.shape.shape), random_state=rng)
    return drawn, (p.logpdf(drawn) - q.logpdf(drawn)).reshape(DRAWS, -1).sum(axis=1)


def draw_mixing(fit, start, rng):
    """A, with its share of log p - log q and that of alpha and H."""
    prior = fit.priors
    alpha, total = draw_gamma(fit.ard.alpha, prior.ard.alpha, rng)
    columns = []
    for m, expected in enumerate(prior.columns.T):
        q = stats.multivariate_normal(fit.mixing.mean[:, m], fit.mixing.covariance[m])
        column, shape = q.rvs(DRAWS, random_state=rng), np.tile(np.eye(2), (DRAWS, 1, 1))
        if prior.ard.compensate:
            new, old = (
                stats.wishart(a.dof, np.linalg.inv(a.scatter[m])) for a in (fit.ard, prior.ard)
            )
            shape = new.rvs(DRAWS, random_state=rng)
            # scipy's density takes one matrix at a time. A ratio of two is linear in these.
            features = np.c_[np.linalg.slogdet(shape)[1], shape.reshape(DRAWS, 4), np.ones(DRAWS)]
            ratios = [old.logpdf(matrix) - new.logpdf(matrix) for matrix in shape[:20]]
            total += features @ np.linalg.lstsq(features[:20], ratios)[0]
        precision = alpha[:, m, None, None] * shape
        square = np.einsum("di,dij,dj->d", column, precision, column)
        total += 0.5 * (np.linalg.slogdet(precision / (2 * np.pi))[1] - square) - q.logpdf(column)
        across = column @ [expected[1], -expected[0]] / start.lengths[m]
        total -= 0.5 * across**2 / prior.direction_variance[m]
        columns.append(column)
    return np.stack(columns, axis=2), total


def draw_source_density(posterior, prior, shares, sources, rng):
    """log p - log q of the components, their labels and their parameters, at given sources."""
    gamma, total = draw_gamma(posterior.components.precision, prior.components.precision, rng)
    q, p = (
        stats.norm(c.centre, c.certainty**-0.5) for c in (posterior.components, prior.components)
    )
    mu = q.rvs(gamma.shape, random_state=rng)
    total += (p.logpdf(mu) - q.logpdf(mu)).sum(axis=(1, 2))
    every = np.arange(DRAWS)
    for m, counts in enumerate(posterior.weights.counts):
        pi = rng.dirichlet(counts, DRAWS)
        total += stats.dirichlet.logpdf(pi.T, prior.weights.counts[m])
        total -= stats.dirichlet.logpdf(pi.T, counts)
        for t, share in enumerate(shares[m].T):
            z = rng.choice(len(share), DRAWS, p=share)
            total += stats.norm.logpdf(
                sources[:, m, t], mu[every, m, z], gamma[every, m, z] ** -0.5
            )
            total += np.log(pi[every, z] / share[z])
    return total


def expected_log_densities(components, mean, variance):
    """(M, K, L) E[log N(s | mu, 1 / gamma)]"""
    shape, rate = components.precision.shape[..., None], components.precision.rate[..., None]
    squares = (mean[:, None] - components.centre[..., None]) ** 2
    squares += variance[:, None] + 1 / components.certainty[..., None]
    return 0.5 * (digamma(shape) - np.log(2 * np.pi * rate) - shape / rate * squares)


@pytest.mark.parametrize("wishart", [False, True])
def test_the_bound_agrees_with_a_monte_carlo_estimate(wishart):
    rng = np.random.default_rng(0)
    cells, fit = random_inference(3, 2, 2, 5, wishart=wishart)
    start = fit.mixing
    list(fit.sweeps(3, 0.0))
    before = fit.belief.posterior
    scales = fit.priors.scales
    logits = expected_log_densities(before.components, fit.mean / scales, fit.variance / scales**2)
    shares = softmax(logits + digamma(before.weights.counts)[..., None], axis=1)
    fit.update_source_model()
    fit.update_sources()

    beta, total = draw_gamma(fit.noise, fit.priors.noise, rng)
    mixing, mixing_share = draw_mixing(fit, start, rng)
    coupling = fit.mixing.mean.T @ np.diag(fit.noise.mean) @ fit.mixing.mean
    coupling += np.diag([np.diag(c) @ fit.noise.mean for c in fit.mixing.covariance])
    sources = np.empty((DRAWS, 2, 5))
    for t, weight in enumerate(fit.weights):
        covariance = np.linalg.inv(weight * coupling + np.diag(fit.belief.precision[:, t]))
        q = stats.multivariate_normal(fit.mean[:, t], covariance)
        sources[..., t] = q.rvs(DRAWS, random_state=rng)
        total -= q.logpdf(sources[..., t])
    deviations = (beta[..., None] * fit.weights) ** -0.5
    total += stats.norm.logpdf(cells, mixing @ sources, deviations).sum(axis=(1, 2)) + mixing_share
    density = fit.belief.posterior, fit.priors.sources, shares
    total += draw_source_density(*density, sources / scales, rng) - np.log(scales).sum()

    error = total.std() / np.sqrt(DRAWS)
    assert error < 0.03
    assert sum(fit.terms().values()) == pytest.approx(total.mean(), abs=4 * error)


@pytest.mark.parametrize("kind, state_of", [(MarkovPrior, [0, 1]), (SwitchingPrior, [0, 1, 1])])
def test_a_chain_sums_over_every_path(kind, state_of):
    rng = np.random.default_rng(1)
    mean, variance = 0.3 * rng.normal(size=(1, 5)), rng.uniform(0, 0.01, (1, 5))
    learner = kind(PriorOptions(1, 2, 3.0, False))
    chains = learner.update(learner.initial(), learner.initial(), mean, variance).posterior
    belief = kind(PriorOptions(1, 2, 3.0, False, learns=False)).update(
        chains, chains, mean, variance
    )

    emissions = expected_log_densities(chains.components, mean, variance)[0]
    emissions[1:] += chains.weights.mean_log[0, :, None]
    moves, state = chains.transitions.mean_log[0], np.array(state_of)
    paths = np.array(list(itertools.product(range(len(state)), repeat=5)))
    scores = emissions[paths, np.arange(5)].sum(axis=1) - np.log(2)
    scores += moves[state[paths[:, :-1]], state[paths[:, 1:]]].sum(axis=1)
    quadratic = (belief.shift * mean - belief.precision * (mean**2 + variance) / 2).sum()
    assert sum(belief.terms().values()) + quadratic == pytest.approx(logsumexp(scores))


@pytest.mark.parametrize("length, rate", [(5, 8000), (256, 100), (257, 192_000), (1103, 4410)])
def test_the_transform_is_orthonormal(length, rate):
    blocks = Blocks.of(length, rate)
    basis = blocks.analyse(np.eye(length))
    np.testing.assert_allclose(basis @ basis.T, np.eye(length), atol=1e-12)
    np.testing.assert_allclose(blocks.synthesise(basis), np.eye(length), atol=1e-12)
