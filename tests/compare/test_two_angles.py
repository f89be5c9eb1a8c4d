import numpy as np
import pytest

from nsica.compare.two_angles import two_angles


@pytest.fixture(scope="module", params=[0, 1])
def experiment(request):
    return two_angles(seed=request.param)


def degrees_from_a_solution(experiment, point):
    turns = (point - experiment.solutions + np.pi / 2) % np.pi - np.pi / 2
    return np.degrees(np.abs(turns).max(axis=1).min())


def test_one_source_is_flat_and_one_peaked(experiment):
    assert experiment.kurtosis[0] == pytest.approx(-1.2, abs=0.1)
    assert experiment.kurtosis[1] == pytest.approx(3, abs=1.5)


def test_each_surface_is_lowest_where_the_sources_come_back(experiment):
    for landscape in experiment.landscapes:
        lowest = np.unravel_index(landscape.surface.argmin(), landscape.surface.shape)
        assert degrees_from_a_solution(experiment, experiment.angles[list(lowest)]) < 4
        assert landscape.surface.min() > 0


def test_each_path_runs_down_its_own_surface_to_a_solution(experiment):
    for landscape in experiment.landscapes:
        assert landscape.path.shape == (31, 2)
        assert degrees_from_a_solution(experiment, landscape.path[-1]) < 4
        assert (np.diff(landscape.values) <= 0).all()
        assert landscape.values[-1] == pytest.approx(landscape.surface.min(), rel=0.2)


def test_a_path_begins_at_the_start_given_on_either_side_of_a_half_turn():
    found = two_angles(start=(0.0, 3.5), steps=3)
    for landscape in found.landscapes:
        assert landscape.path[0] == pytest.approx([0.0, 3.5])
        assert np.abs(np.diff(landscape.path, axis=0)).max() <= 0.1
