"""The parts of room-iva against dense references and known geometry."""

import numpy as np
import pytest
from scipy.linalg import eigh

from nsica.rooms.cells import Bands, Cells
from nsica.rooms.columns import FLOOR, ColumnPrior, Columns
from nsica.rooms.mixture import Mixture
from nsica.rooms.seats import Onsets
from nsica.rooms.sensors import listening_points, most_distinct
from nsica.rooms.wiener import images

BINS = 17


def complex_normal(rng, *shape):
    return rng.standard_normal(shape) + 1j * rng.standard_normal(shape)


def as_cells(values):
    return Cells.of(np.stack([values.real, values.imag], axis=1))


def random_columns(rng, outputs, sensors):
    rows = complex_normal(rng, sensors, sensors, BINS)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return Columns(rows, rng.uniform(0.1, 1, (outputs, sensors, BINS)), np.ones((outputs, BINS)))


def random_prior(rng, outputs, sensors):
    roots = complex_normal(rng, outputs, sensors, sensors + 1, BINS)
    scatter = np.einsum("mikf,mjkf->mijf", roots, roots.conj())
    return ColumnPrior(scatter, rng.uniform(1, 5, (outputs, BINS)))


def test_bands_keep_totals_and_constants():
    bands, values = Bands(101, 7), np.random.default_rng(0).random((3, 101))
    np.testing.assert_allclose(bands.gather(values).sum(axis=1), values.sum(axis=1))
    np.testing.assert_allclose(bands.smooth(np.full(101, 3.0)), 3)
    levels = np.arange(7.0) ** 2
    np.testing.assert_allclose(values @ bands.spread(levels), bands.gather(values) @ levels)


@pytest.mark.parametrize("seed", range(3))
def test_one_step_gives_two_sources_their_generalised_eigenvectors(seed):
    rng = np.random.default_rng(seed)
    prior, cells = random_prior(rng, 2, 2), as_cells(complex_normal(rng, 3, 2, BINS))
    fitted = prior.approach(random_columns(rng, 2, 2), cells)
    np.testing.assert_allclose(fitted.covariances(), prior.scatter / prior.counts[:, None, None])
    ratios = fitted.variances[0] / fitted.variances[1] * prior.counts[0] / prior.counts[1]
    for f in range(BINS):
        expected = eigh(*prior.scatter[..., f], eigvals_only=True)
        np.testing.assert_allclose(np.sort(ratios[:, f]), expected)


def test_the_densities_match_dense_algebra():
    rng = np.random.default_rng(1)
    columns, prior = random_columns(rng, 2, 3), random_prior(rng, 2, 3)
    cells = as_cells(complex_normal(rng, 4, 3, BINS))
    weights = np.array([0.25, 0.75])
    likelihood = log_prior = 0.0
    for f in range(BINS):
        covariances = columns.covariances()[..., f]
        inverses, sizes = np.linalg.inv(covariances), np.linalg.det(covariances).real
        log_prior -= prior.counts[:, f] @ np.log(sizes)
        log_prior -= np.trace(inverses @ prior.scatter[..., f], axis1=1, axis2=2).real.sum()
        for u, weight in zip(cells.directions[..., f], cells.weights[:, f], strict=True):
            spread = np.outer(u, u.conj()) + FLOOR * np.eye(3)
            distances = np.trace(inverses @ spread, axis1=1, axis2=2).real
            likelihood += weight * np.log(weights @ (1 / (sizes * distances**3)))
    mixture = Mixture.start(cells, Bands(BINS, 3), weights, columns)
    assert mixture.log_likelihood == pytest.approx(likelihood)
    assert prior.log_density(columns) == pytest.approx(log_prior)


@pytest.mark.parametrize(("outputs", "sensors"), [(1, 2), (2, 2), (2, 4), (3, 3), (5, 5)])
def test_no_update_lowers_the_objective(outputs, sensors):
    rng = np.random.default_rng(sensors)
    columns, prior = random_columns(rng, outputs, sensors), random_prior(rng, outputs, sensors)
    cells = as_cells(complex_normal(rng, 12, sensors, BINS))
    mixture = Mixture.start(cells, Bands(BINS, 4), rng.uniform(0.01, 1, outputs), columns)
    values = []
    for update in range(16):
        if update % 2:
            columns = prior.update(columns, cells, mixture.shares, mixture.distances)
            mixture = mixture.under(columns)
        else:
            mixture = mixture.fit_activity()
        values.append(mixture.log_likelihood + mixture.log_prior + prior.log_density(columns))
    assert np.diff(values).min() > -1e-8 and values[-1] > values[0] + 1


def test_images_add_up_to_what_the_sensor_heard():
    rng = np.random.default_rng(2)
    values = complex_normal(rng, 4, 3, BINS)
    columns, presence = random_columns(rng, 2, 3), np.array([1, 0.2])
    found = images(as_cells(values), columns, presence, Bands(BINS, 3), np.array([1, 1]))
    np.testing.assert_allclose(found.sum(axis=1), values[:, 1])


@pytest.mark.parametrize("seed", range(5))
def test_a_proposal_finds_fractional_delays_and_signed_gains(seed):
    rng = np.random.default_rng(seed)
    gains = np.r_[1, rng.uniform(0.4, 0.9, 2) * [1, -1]]
    delays = np.r_[0, rng.uniform(-20, 20, 2)]
    column = gains[:, None] * np.exp(-1j * np.outer(delays, np.linspace(0, np.pi, 129)))
    values = complex_normal(rng, 12, 1, 129) * column + 0.02 * complex_normal(rng, 12, 3, 129)
    seat = Onsets(as_cells(values), 30).propose(np.zeros((11, 129)))
    np.testing.assert_allclose(seat.delays, delays, atol=0.03)
    np.testing.assert_allclose(seat.gains, gains / np.linalg.norm(gains), atol=0.01)


def test_dead_and_copied_sensors_are_passed_over():
    a, b, c = np.random.default_rng(3).standard_normal((3, 500))
    assert most_distinct(np.c_[0 * a, a, 2 * a, b, a - b / 2, c], 3)[[0, 2]].tolist() == [1, 5]


def test_a_source_is_heard_at_the_first_sensor_that_hears_it():
    gains = np.array([[0.3, 0.9], [0.0, 1.0], [0.06, 1.0], [0.06, 1.0]])
    afresh = np.array([True, False, False, True])
    assert listening_points(gains, np.zeros(4, int), afresh).tolist() == [0, 1, 0, 1]
