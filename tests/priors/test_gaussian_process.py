import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal

from nsica.priors.gaussian_process import Cases, Kernel, Regression, choose_inducing
from nsica.priors.gaussian_process_source import (
    learn_kernel,
    linear_residuals,
    past_and_present,
    span_variance,
)


def dense(kernel, left, right):
    return kernel.variance * np.exp(-kernel.sharpness / 2 * cdist(left.T, right.T, "sqeuclidean"))


def draw(kernel, count, seed, dimensions=3):
    """Cases from the model itself, each with its own noise."""
    rng = np.random.default_rng(seed)
    inputs, noise = rng.standard_normal((dimensions, count)), rng.uniform(0.01, 0.1, count)
    root = np.linalg.cholesky(dense(kernel, inputs, inputs) + np.diag(noise))
    return Cases(inputs, root @ rng.standard_normal(count), noise)


def dense_posterior(kernel, cases, new):
    covariance = dense(kernel, cases.inputs, cases.inputs) + np.diag(cases.noise)
    cross = dense(kernel, cases.inputs, new)
    gain = np.linalg.solve(covariance, cross)
    evidence = multivariate_normal(cov=covariance).logpdf(cases.targets)
    return cases.targets @ gain, kernel.variance - (cross * gain).sum(axis=0), evidence


@pytest.mark.parametrize("seed", range(3))
def test_with_every_input_inducing_it_is_the_dense_process(seed):
    kernel = Kernel(0.8, 2.0)
    cases, new = draw(kernel, 40, seed), np.random.default_rng(9).standard_normal((3, 25))
    mean, variance, evidence = dense_posterior(kernel, cases, new)
    regression = Regression(kernel, cases.inputs, cases)
    assert regression.bound == pytest.approx(evidence, abs=1e-5)
    np.testing.assert_allclose(regression.function.mean(new), mean, atol=1e-6)
    np.testing.assert_allclose(regression.function.variance(new), variance, atol=1e-6)


def test_more_inducing_points_raise_the_bound_to_the_dense_evidence():
    kernel = Kernel(0.2, 2.0)
    cases = draw(kernel, 1200, seed=0, dimensions=2)
    mean, _, evidence = dense_posterior(kernel, cases, cases.inputs)
    fits = [
        Regression(kernel, choose_inducing(kernel, cases.inputs, n), cases) for n in (8, 16, 48)
    ]
    bounds = [fit.bound for fit in fits]
    assert evidence - 0.1 < bounds[2] <= evidence
    assert bounds[0] < bounds[1] < bounds[2]
    np.testing.assert_allclose(fits[2].function.mean(cases.inputs), mean, atol=0.02)


@pytest.mark.parametrize("point", [(0.7, 1.5), (0.02, 30.0), (4.0, 0.1)])
def test_the_kernel_gradient_matches_finite_differences(point):
    cases = draw(Kernel(0.5, 1.0), 1200, seed=1)
    inducing = choose_inducing(Kernel(*point), cases.inputs, 16)

    def bound(shift):
        return Regression(Kernel(*(point * np.exp(shift))), inducing, cases).bound

    numeric = [(bound(shift) - bound(-shift)) / 2e-4 for shift in 1e-4 * np.eye(2)]
    gradient = Regression(Kernel(*point), inducing, cases).gradient()
    np.testing.assert_allclose(gradient, numeric, rtol=1e-4)


def test_the_slope_of_the_prediction_matches_finite_differences():
    kernel = Kernel(0.5, 1.0)
    cases = draw(kernel, 100, seed=2)
    function = Regression(kernel, cases.inputs[:, :20], cases).function
    mean, slope = function.mean_and_slope(cases.inputs)
    numeric = [
        (function.mean(cases.inputs + shift) - function.mean(cases.inputs - shift)) / 2e-5
        for shift in 1e-5 * np.eye(3)[:, :, None]
    ]
    np.testing.assert_allclose(mean, function.mean(cases.inputs), atol=1e-12)
    np.testing.assert_allclose(slope, numeric, atol=1e-7)


@pytest.mark.parametrize("sharpness", [0.2, 2.0])
def test_learning_finds_the_kernel_that_made_the_data(sharpness):
    cases, kernel = draw(Kernel(sharpness, 1.0), 500, seed=3, dimensions=2), Kernel(0.02, 30.0)
    for _ in range(8):
        kernel = learn_kernel(kernel, choose_inducing(kernel, cases.inputs, 96), cases, steps=5)
    assert sharpness / 1.6 < kernel.sharpness < sharpness * 1.6
    assert 0.25 < kernel.variance < 4


def test_the_past_comes_latest_first():
    inputs, targets = past_and_present(np.arange(5.0), order=2)
    assert inputs.tolist() == [[1, 2, 3], [0, 1, 2]]
    assert targets.tolist() == [2, 3, 4]


def test_the_last_span_takes_the_leftover():
    variance = span_variance(np.array([1.0, -1, 3, 0, 0]), span=2)
    np.testing.assert_allclose(variance, [1, 1, 3, 3, 3], atol=1e-6)


def test_the_linear_predictor_returns_the_innovations_of_an_autoregression():
    from scipy.signal import lfilter

    innovations = np.random.default_rng(0).standard_normal(4000)
    inputs, targets = past_and_present(lfilter([1], [1, -1.2, 0.6], innovations), order=4)
    assert np.std(linear_residuals(inputs, targets, span=160) - innovations[4:]) < 0.06
