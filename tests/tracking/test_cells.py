"""The cells' likelihood and its derivatives against dense Gaussians and finite differences."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from nsica.shorttime import ShortTime
from nsica.tracking.cells import Gate, infer
from nsica.tracking.model import Blocks, CellPrior
from nsica.tracking.motion import steadied
from nsica.tracking.noise import NoiseFloor, is_gaussian

NOISE = 0.3
SHAPES = pytest.mark.parametrize(("sensors", "outputs"), [(2, 2), (4, 2), (2, 3), (3, 1)])


class Case:
    """One block of cells drawn from the model."""

    def __init__(self, sensors, outputs, width, has_means=True):
        rng = np.random.default_rng(sensors + 10 * outputs)
        self.columns = rng.standard_normal((outputs, sensors))
        self.variances = rng.uniform(0.5, 3, (outputs, width))
        self.means = has_means * rng.standard_normal((2, outputs, width))
        sources = self.means + np.sqrt(self.variances) * rng.standard_normal(self.means.shape)
        noise = np.sqrt(NOISE) * rng.standard_normal((2, sensors, width))
        self.blocks = Blocks((self.columns.T @ sources + noise)[None], np.zeros(1), 0.0)

    def infer(self, columns=None, variances=None):
        columns = self.columns if columns is None else columns
        variances = self.variances if variances is None else variances
        blur, floor = np.zeros((1, len(columns))), np.full((1, variances.shape[1]), NOISE)
        prior = CellPrior(variances[None], self.means[None])
        return infer(self.blocks, columns[None], blur, floor, prior, Gate(0.0, 0.0, 0.0, blur))

    def log_likelihood(self, columns=None, variances=None):
        return self.infer(columns, variances).log_likelihood(self.blocks)[0]

    def covariance(self, cell):
        spread = self.columns.T * self.variances[:, cell] @ self.columns
        return spread + NOISE * np.eye(len(spread))


def finite_differences(function, point):
    steps = 1e-6 * np.eye(point.size).reshape(-1, *point.shape)
    slopes = [(function(point + step) - function(point - step)) / 2e-6 for step in steps]
    return np.reshape(slopes, point.shape)


@SHAPES
def test_likelihood_and_posterior_match_dense_gaussians(sensors, outputs):
    case = Case(sensors, outputs, 5)
    sources, total = case.infer().sources, 0.0
    for cell in range(5):
        residual = case.blocks.cells[0, :, :, cell] - case.means[:, :, cell] @ case.columns
        total += multivariate_normal(cov=case.covariance(cell)).logpdf(residual).sum()
        gain = np.linalg.solve(case.covariance(cell), case.columns.T * case.variances[:, cell])
        expected = case.means[:, :, cell] + residual @ gain
        np.testing.assert_allclose(sources.means[0, :, :, cell], expected)
        np.testing.assert_allclose(sources.shares[0, :, cell], np.diag(case.columns @ gain))
    assert case.log_likelihood() == pytest.approx(total)


@SHAPES
def test_the_gradient_matches_finite_differences_with_the_variances_profiled(sensors, outputs):
    """From d/da_m goes each d/dv_j, times their Fisher overlap over v_j's own information."""
    case = Case(sensors, outputs, 4)
    expected = finite_differences(case.log_likelihood, case.columns)
    by_variance = finite_differences(lambda v: case.log_likelihood(variances=v), case.variances)
    for cell in range(4):
        whitened = np.linalg.solve(case.covariance(cell), case.columns.T).T
        overlaps = case.columns @ whitened.T
        for m, j in np.ndindex(outputs, outputs):
            # To first order in the noise, the overlap is weighted by 1 / v_j.
            shared = 2 * case.variances[m, cell] * overlaps[m, j] * whitened[j]
            weight = 1 / overlaps[j, j] if j == m else case.variances[j, cell]
            expected[m] -= by_variance[j, cell] * shared * weight / overlaps[j, j]
    np.testing.assert_allclose(case.infer().evidence.gradient[0], expected, atol=1e-4)


@SHAPES
def test_the_information_is_the_curvature_of_the_likelihood(sensors, outputs):
    case = Case(sensors, outputs, 40_000, has_means=False)
    information = case.infer().evidence.information[0, 0]
    for direction in np.random.default_rng(0).standard_normal((3, sensors)):
        step = np.outer(np.eye(outputs)[0], 1e-3 * direction)
        around = case.log_likelihood(case.columns + step) + case.log_likelihood(case.columns - step)
        curvature = (2 * case.log_likelihood() - around) / 1e-6
        assert direction @ information @ direction == pytest.approx(curvature, rel=0.06)


@pytest.mark.parametrize(("hop", "length"), [(8, 256), (96, 1000), (256, 4000)])
def test_the_transform_inverts_and_keeps_the_variance_of_white_noise(hop, length):
    transform = ShortTime(hop, length, ahead=2)
    margin = transform.margin
    padded = np.random.default_rng(0).standard_normal((length + 2 * margin, 8))
    spectrogram = transform.analyse(padded, margin)
    np.testing.assert_allclose(transform.synthesise(spectrogram), padded[margin:-margin])
    assert spectrogram.var() == pytest.approx(1, rel=0.05)


def test_steadying_takes_the_motion_out_of_each_window():
    transform = ShortTime(64, 1024)
    margin = transform.margin
    source = np.random.default_rng(0).standard_normal((1024 + 2 * margin, 1))
    time = (np.arange(len(source))[:, None] - margin) / 1024
    moving = Blocks.short_time(transform, np.hstack([source, time * source]), margin)
    own = transform.analyse(source, margin)
    velocities = np.tile([0.0, 1.0], (len(own), 1, 1))

    def error(blocks):
        return np.var(blocks.cells[:, :, 1] - moving.times[:, None, None] * own[:, :, 0])

    assert error(steadied(moving, velocities, own)) < 0.05 * error(moving)


@pytest.mark.parametrize("extra", ["none", "dead", "copy"])
def test_the_noise_is_found_under_a_loud_source(extra):
    rng, transform = np.random.default_rng(0), ShortTime(256, 4000)
    count = 4000 + 2 * transform.margin
    source = np.convolve(rng.standard_normal(count), np.hanning(12), "same")
    x = np.outer(source, [0.6, 0.8]) + 0.1 * rng.standard_normal((count, 2))
    x = np.hstack([x, {"none": x[:, :0], "dead": 0 * x[:, :1], "copy": x[:, :1]}[extra]])
    first = NoiseFloor(np.zeros((x.shape[1],) * 2))
    learned = first.update(transform.analyse(x, transform.margin), x)
    assert abs(10 * np.log10(learned.variance / 0.01)) < 2


def test_no_rotation_passes_two_other_densities_off_as_gaussian():
    rng = np.random.default_rng(0)
    pair = np.column_stack([rng.laplace(size=4000), rng.uniform(-2.4, 2.4, 4000)])
    assert not is_gaussian(pair @ [[1, 1], [-1, 1]])
    assert is_gaussian(rng.standard_normal((4000, 2)) @ [[1, 1], [0, 1]])
